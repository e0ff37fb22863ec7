#!/usr/bin/env bash
# How the other files here were made from the sources beside them, with the `troop` and the `libtroop` of commit
# 129fae4 installed. They stand for what users have stored, so no later version is to make them again.

set -euo pipefail
cd "$(dirname "$0")"

cut_short() { ! troop run "$@" --on model >/dev/null; }

troop build draws.tao --mesh 3x2x1 -o draws.zex
troop run draws.zex --on model --seed 7 >draws.txt
cut_short draws.zex --seed 7 --max-cycles 3000 --checkpoint handler.tck
troop run draws.zex --on model --resume handler.tck >handler.txt

troop build field.tao -o field.zex
troop run field.zex --on model --seed 3 --out u=field.npy --stats field.json >field.txt
cut_short field.tao --seed 3 --max-cycles 2500 --checkpoint field.tck
troop run field.tao --on model --resume field.tck >resumed.txt

cut_short ising --set n=4 --set sweeps=50 --max-cycles 5000 --checkpoint ising.tck
troop run ising --on model --resume ising.tck >ising.txt

troop build main.tao -o main.iar
troop build library.tao -o library.iar
troop link main.iar library.iar -o linked.zex
troop run linked.zex --on model --seed 5 >linked.txt
rm linked.zex

troop sweep points.tao --on model --over n=1:2 --over g=0.5,1.5 --seed 9 --journal seeded.tnj --table seeded.csv
troop sweep points.tao --on model --over n=1:3 --journal unseeded.tnj --table unseeded.csv
rm sweep.svg

# shellcheck disable=SC2046 # one word an option
cc squares.c $(pkg-config --cflags --libs troop) -o squares
./squares -- --workers 1 --journal squares.tnj >squares.txt
rm squares
