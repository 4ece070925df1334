name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: "1.27"
      # Both stay on the PATH: runners start the host action with 24.
      - uses: actions/setup-node@v7
        with:
          node-version: "24"
      - uses: actions/setup-node@v7
        with:
          node-version: "26"
      # Building and running the image without a Docker engine takes root.
      - run: sudo env "PATH=$PATH" bash .ci/run
