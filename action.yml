name: fathom-bench
description: Fail a pull request that makes a benchmark more than 10% slower, and say why in one comment.
branding:
  icon: activity
  color: blue

inputs:
  name:
    description: Separates this step's baselines, comment and check from those of other steps (by default the workflow and job)
  working-directory:
    description: The project's directory in the workspace
  comment:
    description: "When to post a comment: always, changes or never (default always)"
  part:
    description: Join the jobs of a matrix in one comment and check (true or false; a shard always does)
  collect:
    description: Measure nothing, and join the parts of the job with this id in one comment and check
  pull-request:
    description: On workflow_dispatch, the number of a pull request from this repository to judge
  github-token:
    description: Token for fetching the base, reading baselines, and posting the comment and check
    default: ${{ github.token }}
  modules-token:
    description: Token for private Go modules and submodules on this GitHub (by default github-token)
  matrix:
    description: The job's matrix values; leave it as it is
    default: ${{ toJSON(matrix) }}
  strategy:
    description: The job's index in its matrix; leave it as it is
    default: ${{ toJSON(strategy) }}

  # The rest is written by "go test ./internal/actions -run TestOptionsAreInputs -update".
  # It declares no defaults, which would override fathom.toml.
  go:
    description: "Go packages whose benchmarks to run, such as ./codec/... (all, if nothing is selected)"
  tags:
    description: "Build tags for the Go benchmarks"
  scenario:
    description: "Tool-executor scenarios to run: all, none, or a list"
  executor:
    description: "Run the scenarios on this program, which speaks the protocol of fathom exec"
  command:
    description: "Time this shell command whole"
  run:
    description: "Run this shell command and read the results that it prints; {name} stands for one benchmark"
  results:
    description: "Read results from this file, which the run command writes if there is one"
  setup:
    description: "Shell command to run once in each side's copy of the code"
  before:
    description: "Shell command to run, untimed, before each run of a command"
  filter:
    description: "Take only the benchmarks whose NAME or SUITE/NAME matches"
  config:
    description: "Read suites, rules and settings from this file (default fathom.toml)"
  iterations:
    description: "Runs of each workload, and fewest samples of anything else (default 10)"
  warmup:
    description: "Samples that each process discards first (default 2)"
  budget:
    description: "Time for all measuring (default 10m)"
  timeout:
    description: "Time for one sample, set-up included (default 2m)"
  shard:
    description: "Measure part I of N, such as 2/4"
  tolerance:
    description: "How much slower is a regression (default 10)"
  fail-on:
    description: "What exits with 1: regression, inconclusive or never (default regression)"
  check-regression:
    description: "Judge this code against a saved baseline or, in the Action, a tag"
  workload:
    description: "Agent workloads to run: all, or a list of names and files"
  harness:
    description: "Also run the workloads on the agent frameworks that this file lists"
  provider:
    description: "Who serves the model: gemini, openai, anthropic, or scripted, which is free (default gemini)"
  model:
    description: "The model to call (gemini-3.5-flash-lite, or a small one of the provider chosen)"
  max-cost-usd:
    description: "Refuse a higher estimate, and stop before spending more (default 1.00)"
  prices:
    description: "Prices that override the built-in ones: TOML, or LiteLLM's JSON"
  concurrency:
    description: "Measure throughput with this many agents at once (default 1)"
  sweep:
    description: "Measure throughput with 1, 2, 4, ... 64 agents at once"
  stream:
    description: "Have the model's replies streamed"
  scripted-latency:
    description: "How long the scripted provider takes over a reply (no time)"
  tool-latency:
    description: "How long every tool takes, instead of what its workload declares"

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
  using: docker
  image: Dockerfile
