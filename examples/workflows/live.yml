# Runs agent workloads on a paid model, by hand. On the target branch it saves a baseline for that
# provider, model and workload. Given a pull request, it judges that head and comments there.
name: Live benchmarks

on:
  workflow_dispatch:
    inputs:
      workload:
        description: all, a workload's name, or a file
        default: all
      model:
        description: Model
        default: gemini-3.5-flash-lite
      max-cost-usd:
        description: Most to spend, in dollars
        default: "1.00"
      pull-request:
        description: Number of a pull request from this repository (optional)

permissions:
  contents: read
  actions: read
  checks: write
  pull-requests: write

jobs:
  live:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ inputs.pull-request && format('refs/pull/{0}/head', inputs.pull-request) || '' }}
          persist-credentials: false
      - uses: org/fathom-bench@main
        with:
          provider: gemini
          workload: ${{ inputs.workload }}
          model: ${{ inputs.model }}
          max-cost-usd: ${{ inputs.max-cost-usd }}
          pull-request: ${{ inputs.pull-request }}
        env:
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
