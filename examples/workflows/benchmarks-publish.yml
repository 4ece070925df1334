# Posts the comment and check for pull requests whose own token is read-only, such as forks'.
# It checks nothing out, and runs nothing from the pull request.
name: Publish benchmarks

on:
  workflow_run:
    workflows: [Benchmarks]
    types: [completed]

permissions:
  actions: read
  checks: write
  pull-requests: write

jobs:
  publish:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      (github.event.workflow_run.head_repository.full_name != github.repository ||
      github.event.workflow_run.actor.login == 'dependabot[bot]')
    runs-on: ubuntu-latest
    steps:
      - uses: org/fathom-bench@main
