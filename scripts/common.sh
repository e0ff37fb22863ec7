# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the top of the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

target=${CARGO_TARGET_DIR:-target}
[[ $target = /* ]] || target=$PWD/$target
# A new rustup is not on PATH until the next login.
PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH

step() { printf '\n== %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# Builds every program and test with one set of features, so that no crate is compiled twice.
build_all() { cargo build --workspace --all-features --all-targets --locked; }

cargo_test() { cargo test --workspace --all-features --locked "$@"; }

troop() { "$target/debug/troop" "$@"; }

# Prints a line "NAME REASON" for each test that is marked #[ignore = "REASON"].
ignored_tests() {
  local names
  names=$(cargo_test --tests --quiet -- --list --ignored | sed -n 's/: test$//p')
  # shellcheck disable=SC2086 # one word a name
  cargo_test --tests -- --exact $names 2>/dev/null |
    sed -n 's/^test \(\S*\) \.\.\. ignored,\{0,1\}/\1/p'
}

# Runs the ignored tests whose line in that list is chosen by `grep "$@"`.
run_ignored() {
  local names
  names=$(ignored_tests | grep "$@" | cut -d' ' -f1) || fail "no ignored test matches: $*"
  # shellcheck disable=SC2086
  cargo_test --tests --no-fail-fast -- --ignored --nocapture --exact $names
}
