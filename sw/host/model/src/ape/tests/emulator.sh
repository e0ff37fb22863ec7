#!/bin/sh
# Stands in for the C compiler. Its library keeps the Z-CPU's half on this host, and runs the kernels as NEON.
set -e
emulator=$(dirname "$0")/emulator.c
slots=$(sed -n 's/^ *BOUT(\([0-9]*\));/\1,/p' source.c | tr -d '\n')
for option; do
  case $option in -O* | -f* | -w) options="$options $option" ;; esac
done
# shellcheck disable=SC2086 # one word an option
aarch64-linux-gnu-gcc $options -static -I. -DSLOTS="$slots" "$emulator" -o guest
cc -O0 -w -mavx2 -mfma -fPIC -shared -I. -DSLOTS="$slots" -DGUEST="\"$PWD/guest\"" "$emulator" -o part
