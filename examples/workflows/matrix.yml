# Measures on three systems, each with its own baselines, and ends in one comment and one check.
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
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - uses: org/fathom-bench/host@main
        with:
          part: true

  # Optional: one job to require, which also reports a runner that died.
  verdict:
    needs: bench
    if: always() # a skipped job would count as passed
    runs-on: ubuntu-latest
    steps:
      - uses: org/fathom-bench@main
        with:
          collect: bench
