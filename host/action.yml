# Written by "go generate ./host" from ../action.yml.
name: fathom-bench on the runner
description: Fail a pull request that makes a benchmark more than 10% slower, with the job's own toolchain, on Linux, macOS or Windows.

inputs:
  go:
    description: Go packages whose benchmarks to run, such as ./codec/... (all, if nothing is selected)
  tags:
    description: Build tags for the Go benchmarks
  scenario:
    description: "Tool-executor scenarios to run: all, none, or a list"
  executor:
    description: Run the scenarios on this program, which speaks the protocol of fathom exec
  setup:
    description: Shell command to run once in each side's copy of the code
  filter:
    description: Measure only the benchmarks whose NAME or SUITE/NAME matches
  iterations:
    description: Fewest samples of each benchmark
    default: "10"
  warmup:
    description: Samples that each process discards first
    default: "2"
  budget:
    description: Time for all measuring
    default: 10m
  timeout:
    description: Time for one sample, set-up included
    default: 2m
  tolerance:
    description: How much slower is a regression
    default: "10"
  fail-on:
    description: "What exits with 1: regression, inconclusive or never"
    default: regression

  name:
    description: Keeps this use's baselines, comment and check apart from others (by default the workflow, job and matrix values)
  github-token:
    description: Token for fetching the base, reading baselines, and posting the comment and check
    default: ${{ github.token }}
  modules-token:
    description: Token for downloading private Go modules from this GitHub (by default github-token)
  matrix:
    description: The job's matrix values, for the default name; leave it as it is
    default: ${{ toJSON(matrix) }}

outputs:
  verdict:
    description: pass, neutral, fail or error; where there is only a commit to measure, measured or error
  regressed:
    description: How many rows regressed
  improved:
    description: How many rows improved
  inconclusive:
    description: How many rows are inconclusive
  failed:
    description: How many rows could not be measured
  base:
    description: The commit that the change was compared with
  json-file:
    description: The full report as JSON, as a path relative to runner.temp
  artifact:
    description: The name of the artifact that this step uploaded, if it did

runs:
  using: node24
  main: main.mjs
