package host

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite action.yml")

const (
	head = `# Written by "go generate ./host" from ../action.yml.
name: fathom-bench on the runner
description: Fail a pull request that makes a benchmark more than 10% slower, with the job's own toolchain, on Linux, macOS or Windows.

inputs:
`
	tail = `
runs:
  using: node24
  main: main.mjs
`
)

func TestInputsAndOutputsAreTheContainerActions(t *testing.T) {
	_, rest, hasInputs := strings.Cut(readFile(t, "../action.yml"), "\ninputs:\n")
	shared, _, hasRuns := strings.Cut(rest, "\nruns:\n")
	if !hasInputs || !hasRuns {
		t.Fatal("../action.yml must have inputs first and runs last")
	}
	expected := head + shared + tail
	if *update {
		if err := os.WriteFile("action.yml", []byte(expected), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if readFile(t, "action.yml") != expected {
		t.Error("host/action.yml is out of date; run go generate ./host")
	}
}

func readFile(t *testing.T, name string) string {
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}
