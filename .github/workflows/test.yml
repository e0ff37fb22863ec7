name: test
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
        with:
          cache-directories: ~/.cache/troop
      - run: scripts/test
      - run: target/debug/troop regress --seed "$((GITHUB_RUN_NUMBER * 10))" --junit regress.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: regress
          path: |
            regress.xml
            failures
