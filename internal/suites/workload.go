package suites

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live"
	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/isolation"
	"github.com/org/fathom-bench/internal/tomltable"
)

// Workload is the kind that runs agent workloads on fathom's agent loop and on external harnesses.
const Workload Kind = "workload"

type workloadFactory struct{}

var _ interface {
	FileLister
	CostEstimator
} = workloadFactory{}

func (workloadFactory) Describe() Descriptor {
	return Descriptor{Kind: Workload, NamesOwnSuites: true, SelectingKeys: []Key{
		{"workload", func(table tomltable.Table, key string, spec *Spec) { spec.Workloads = readList(table, key) }},
		{"harness", func(table tomltable.Table, key string, spec *Spec) { spec.Harness = table.ReadString(key) }},
	}}
}

func (workloadFactory) ListSpecFiles(spec Spec) []string {
	return append(spec.ListHarnessFiles(), slices.DeleteFunc(slices.Clone(spec.Workloads), func(item string) bool { return !IsWorkloadFile(item) })...)
}

// An isolatedHarness is a harness whose paths lead into one side's copy.
type isolatedHarness struct {
	live.Subject
	// sharedErr, if not nil, is why base would not run its own version of the harness.
	sharedErr error
}

// CreateSuites returns a suite for each workload, which runs it on fathom's loop and on every harness.
func (workloadFactory) CreateSuites(_ context.Context, r Request) (suites []Suite, err error) {
	locate := func(name string) (string, bool) { return locateSpecFile(r, name) }
	workloads, err := loadWorkloads(r.Spec, r.ToolLatency, locate)
	if err != nil {
		return nil, err
	}
	loaded, err := loadHarnesses(r.Spec, r.Environment.Dir, locate)
	if err != nil {
		return nil, err
	}
	var harnesses []isolatedHarness
	for _, harness := range loaded {
		harnesses = append(harnesses, isolateHarness(r, harness))
	}
	for _, w := range workloads {
		subjects, err := selectSubjects(r, w, harnesses)
		if err != nil {
			return nil, err
		}
		if len(subjects) == 0 {
			continue
		}
		sampler, err := r.ModelRunner.NewSuite(w.Workload, subjects...)
		if err != nil {
			return nil, err
		}
		suites = append(suites, Suite{Name: w.Name, Benchmarks: sampler, Unpairable: checkBaselineRerun(r, w, harnesses)})
	}
	return suites, nil
}

func (workloadFactory) EstimateCost(r EstimateRequest) (items []bench.CostItem, err error) {
	locate := func(name string) (string, bool) { return fspath.MakeAbsolute(r.Dir, name), false }
	workloads, err := loadWorkloads(r.Spec, r.ToolLatency, locate)
	if err != nil {
		return nil, err
	}
	harnesses, err := loadHarnesses(r.Spec, r.Dir, locate)
	if err != nil {
		return nil, err
	}
	builtInLoop, err := live.NewBuiltinHarness("")
	if err != nil {
		return nil, err
	}
	subjects := []live.Subject{{Harness: builtInLoop}}
	for _, harness := range harnesses {
		subjects = append(subjects, live.Subject{Harness: harness})
	}
	for _, w := range workloads {
		suite, err := r.ModelRunner.NewSuite(w.Workload, subjects...)
		if err != nil {
			return nil, err
		}
		for _, item := range suite.EstimateCost(r.EarlierResults) {
			runsOnBase := r.IsAgainstCommit() && (w.file != "" || item.Framework != live.BuiltinFramework)
			if runsOnBase || r.RunsHeadTwice {
				item.Runs, item.USD = 2*item.Runs, 2*item.USD
			}
			items = append(items, item)
		}
	}
	return items, nil
}

// selectSubjects returns the agent loops that run w on r's side. Against a commit, only the
// project's own code and files are judged. The rest runs on head only, for display.
func selectSubjects(r Request, w loadedWorkload, harnesses []isolatedHarness) (subjects []live.Subject, err error) {
	builtInLoop, executable := live.Subject{InheritedEnv: r.Environment.Variables}, ""
	if !r.Environment.IsHead {
		executable = r.SavedExecutable
	}
	if builtInLoop.Harness, err = live.NewBuiltinHarness(executable); err != nil {
		return nil, err
	}
	if !r.MeasuresFathom {
		builtInLoop.Judged = live.JudgeNone
		if w.isInProject || (!r.HasBase && w.file != "") {
			builtInLoop.Judged = live.JudgeTokensAndTurns
		}
	}
	subjects = append(subjects, builtInLoop)
	for _, harness := range harnesses {
		if r.IsAgainstCommit() && harness.sharedErr != nil {
			harness.Judged = live.JudgeNone
			r.AddNote(fmt.Sprintf("%s is shown but not judged: base %v.", harness.Name, harness.sharedErr))
		}
		subjects = append(subjects, harness.Subject)
	}
	for i := range subjects {
		subjects[i].Adaptive = r.HasBase && !r.HasFixedIterations
	}
	return slices.DeleteFunc(subjects, func(s live.Subject) bool { return !r.Environment.IsHead && s.Judged == live.JudgeNone }), nil
}

// checkBaselineRerun returns an error if base is a saved baseline that cannot run w again, so that its stored results must be used.
func checkBaselineRerun(r Request, w loadedWorkload, harnesses []isolatedHarness) error {
	switch {
	case !r.HasBase || r.IsAgainstCommit():
		return nil
	case r.IsPaid:
		return &bench.RunError{Reason: "would cost money to run again"}
	case !r.Environment.IsHead && r.SavedExecutable == "":
		return &bench.RunError{Reason: "has no kept executable that runs here"}
	case w.file != "" && !w.isInProject:
		return &bench.RunError{Reason: "has no copy of " + w.file}
	}
	for _, harness := range harnesses {
		if harness.sharedErr != nil {
			return harness.sharedErr
		}
	}
	return nil
}

// isolateHarness redirects the paths of harness into the copy of r's side.
func isolateHarness(r Request, harness ebp.Harness) isolatedHarness {
	harness.Dir, harness.Command = r.redirectPaths(harness.Dir), r.redirectPaths(harness.Command)
	for i, arg := range harness.Args {
		harness.Args[i] = r.redirectPaths(arg)
	}
	env := new(*r.Environment)
	env.Dir = harness.Dir
	env.Setenv("PWD", harness.Dir)
	for _, variable := range harness.Env {
		name, value, _ := strings.Cut(r.redirectPaths(variable), "=")
		env.Setenv(name, value)
	}
	command := harness.Command + " " + strings.Join(harness.Args, " ")
	sharedErr := cmp.Or(r.Guard.IsolateCommand(env, command), r.Guard.CheckCommandText(env, command))
	if sharedErr == nil && !env.HasFile(harness.Dir) && (env.Root == "" || !strings.Contains(command, env.Root)) {
		sharedErr = isolation.NewSameProgramError("the harness lies outside the project")
	}
	if program := env.FindProgram(harness.Command); program != "" && filepath.Base(harness.Command) == harness.Command {
		harness.Command = program
	}
	harness.Env = nil
	return isolatedHarness{live.Subject{Harness: harness, InheritedEnv: env.Variables}, sharedErr}
}

// locateSpecFile is the [fileLocator] of r's side. It prefers the side's own version of the file.
func locateSpecFile(r Request, name string) (path string, isInProject bool) {
	env := r.Environment
	originalPath, sidePath := name, r.redirectPaths(name)
	if !filepath.IsAbs(name) {
		originalPath, sidePath = filepath.Join(r.Workspace.Dir, r.Spec.Dir, name), filepath.Join(env.Dir, name)
	}
	switch {
	case env.HasFile(sidePath):
		return sidePath, true
	case env.IsHead || !fspath.IsWithin(env.Root, sidePath):
		return originalPath, false
	case r.MeasuresFathom:
		return sidePath, true // reading it fails, so the saved baseline's stored results are used
	}
	return "", false // the file is new since the base commit
}
