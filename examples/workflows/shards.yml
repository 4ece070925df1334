# Splits the benchmarks between four runners, and ends in one comment and one check.
name: Benchmarks

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read
  actions: read
  checks: write
  pull-requests: write

jobs:
  bench:
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: org/fathom-bench@main
        with:
          shard: ${{ matrix.shard }}/4

  # Optional: one job to require, which also reports a runner that died.
  verdict:
    needs: bench
    if: always() # a skipped job would count as passed
    runs-on: ubuntu-latest
    steps:
      - uses: org/fathom-bench@main
        with:
          collect: bench
