package suites

import (
	"context"

	"github.com/org/fathom-bench/internal/suites/command"
	"github.com/org/fathom-bench/internal/tomltable"
)

const (
	// Command is the kind that times a whole shell command.
	Command Kind = "command"
	// Run is the kind that runs a benchmark harness, and reads the results that it prints or writes.
	Run Kind = "run"
)

type commandFactory struct{}

func (commandFactory) Describe() Descriptor {
	return Descriptor{Kind: Command, SelectingKeys: []Key{newCommandKey("command")}, OptionalKeys: []Key{newBeforeKey()}}
}

func (commandFactory) CreateSuites(_ context.Context, r Request) ([]Suite, error) {
	return []Suite{{Name: r.Spec.Name, Benchmarks: command.NewTimedSuite(getCommandOptions(r))}}, nil
}

type runFactory struct{}

func (runFactory) Describe() Descriptor {
	return Descriptor{Kind: Run, SelectingKeys: []Key{newCommandKey("run")}, OptionalKeys: []Key{newBeforeKey(), newResultsKey()}}
}

func (runFactory) CreateSuites(_ context.Context, r Request) ([]Suite, error) {
	results := command.Results{File: r.redirectPaths(r.Spec.Results), Suite: r.Spec.Name, Rules: r.Sampling.Rules, Filter: r.getCaseFilter()}
	return []Suite{{Name: r.Spec.Name, Benchmarks: command.NewHarnessSuite(getCommandOptions(r), results)}}, nil
}

func newBeforeKey() Key {
	return Key{"before", func(table tomltable.Table, key string, spec *Spec) { spec.Before = table.ReadString(key) }}
}

func getCommandOptions(r Request) command.Options {
	env := r.Environment
	return command.Options{Command: r.Spec.Command, Before: r.Spec.Before, Dir: env.Dir, Env: env.Variables, Temp: env.Temp}
}
