package live

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live/internal/agentloop"
	"github.com/org/fathom-bench/bench/live/workload"
)

// A Subject is one agent loop to measure.
type Subject struct {
	ebp.Harness
	// InheritedEnv is the base environment for Harness.Env. Provider API keys are removed from
	// it.
	InheritedEnv []string
	Judged       Scope
	// Adaptive enables sequential sampling on the scripted provider, instead of a fixed number
	// of launches.
	Adaptive bool
}

// Scope selects the metrics of a subject that receive a verdict. The others are informational.
type Scope int

// The scopes.
const (
	JudgeAll Scope = iota
	JudgeTokensAndTurns
	JudgeNone
)

// A Suite measures one workload. For each subject it has one latency case, and one throughput
// case per concurrency level.
type Suite struct {
	runner   *Runner
	workload workload.Workload
	cases    []caseSpec
}

// A caseSpec configures the launches of one benchmark case.
type caseSpec struct {
	Subject
	name string
	// concurrency is the number of concurrent runs, or 0 for a latency case.
	concurrency int
	runs        int
}

// NewSuite returns the suite that runs w on subjects. The suite holds no resources.
func (r *Runner) NewSuite(w workload.Workload, subjects ...Subject) (*Suite, error) {
	w.Model = r.config.Model
	s := &Suite{runner: r, workload: w}
	for _, subject := range subjects {
		if slices.ContainsFunc(s.cases, func(spec caseSpec) bool { return spec.name == subject.Name }) {
			return nil, fmt.Errorf("two agent loops are named %q; give the harness another name", subject.Name)
		}
		s.cases = append(s.cases, caseSpec{Subject: subject, name: subject.Name, runs: s.countRunsPerAgent(subject)})
		for _, concurrency := range r.config.Concurrency {
			// Five runs reach a steady state and keep a concurrency sweep short.
			const maxRunsPerAgent = 5
			runs := concurrency * min(s.countRunsPerAgent(subject), maxRunsPerAgent)
			s.cases = append(s.cases, caseSpec{Subject: subject, name: subject.Name + "/" + FormatThroughputName(concurrency), concurrency: concurrency, runs: runs})
		}
	}
	return s, nil
}

// countRunsPerAgent returns the number of workload runs per agent in one launch: one on a paid
// provider, and otherwise one warm-up run plus enough runs to fill a target duration.
func (s *Suite) countRunsPerAgent(subject Subject) int {
	if s.runner.config.Paid() {
		return 1
	}
	run := time.Duration(s.workload.ExpectedTurns) * (s.runner.config.ScriptedLatency + time.Millisecond)
	for _, names := range s.workload.Plan() {
		run += agentloop.GetMaxToolLatency(s.workload, names)
	}
	targetDuration := 160 * time.Millisecond
	if subject.Name != BuiltinFramework {
		targetDuration *= 3 // other frameworks start more slowly and may need JIT warm-up
	}
	const maxRuns = 30
	return 1 + int(max(1, min(targetDuration/run, maxRuns)))
}

// Cases implements [bench.Suite].
func (s *Suite) Cases(context.Context, time.Duration) (cases []bench.Case, _ error) {
	c := s.runner.config
	for _, spec := range s.cases {
		// A workload edit changes a harness's source hash, so it is not reported as a
		// regression of the harness. The built-in loop's hash excludes the workload, because
		// its purpose is to measure such edits.
		source := fmt.Sprint(c.Stream, c.ScriptedLatency)
		if spec.Name != BuiltinFramework {
			source = fmt.Sprint(source, s.workload.Agent, s.workload.Plan(), string(s.workload.OutputSchema))
		}
		cases = append(cases, bench.Case{
			Name: spec.name, Fresh: true, Exact: c.Paid() || !spec.Adaptive || spec.Judged != JudgeAll,
			Source: fmt.Sprintf("%.8x", sha256.Sum256([]byte(source))),
		})
	}
	return cases, nil
}

// Open implements [bench.Suite]. Each sample starts a new process, so sessions are stateless.
func (s *Suite) Open(context.Context) (bench.Session, error) { return session{s}, nil }

// Close implements [bench.Suite].
func (*Suite) Close() error { return nil }

type session struct{ *Suite }

func (s session) Sample(ctx context.Context, name string, _ int64) (bench.Sample, error) {
	i := slices.IndexFunc(s.cases, func(spec caseSpec) bool { return spec.name == name })
	if i < 0 {
		return bench.Sample{}, fmt.Errorf("there is no case %q", name)
	}
	if s.runner.haltErr != nil {
		return bench.Sample{}, s.runner.haltErr
	}
	measurements, err := s.measureCase(ctx, s.cases[i])
	if errors.Is(err, bench.ErrHalted) {
		s.runner.haltErr = err
	}
	// The scripted provider is deterministic, so there a modelError is a failure of the agent.
	if invalid, ok := errors.AsType[modelError](err); ok && s.runner.config.Paid() {
		return bench.Sample{Void: string(invalid)}, nil
	}
	return bench.Sample{Measurements: measurements}, err
}

func (s *Suite) measureCase(ctx context.Context, spec caseSpec) ([]bench.Measurement, error) {
	l, err := s.runLaunch(ctx, spec)
	if err != nil {
		return nil, err
	}
	s.runner.countRequests(l.exchanges)
	runs := splitRuns(l.exchanges)
	if err := s.validateLaunch(ctx, l, runs); err != nil {
		return nil, err
	}
	if spec.concurrency > 0 {
		return s.computeThroughput(spec, runs)
	}
	sample := s.computeLatencySample(spec, l, runs)
	s.runner.recordTokens(s.workload.Name, sample)
	return sample, nil
}
