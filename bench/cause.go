package bench

import (
	"context"
	"errors"
	"time"
)

// A Cause is what profiles of both sides say about a regression.
type Cause struct {
	// Summary is one sentence of plain text. It is the only field set if the cause is waiting or lost parallelism, or
	// if the profiles are inconclusive.
	Summary string `json:"summary"`
	// Unit is that of the costs below, which are for one operation.
	Unit string `json:"unit,omitempty"`
	// Functions are the few whose cost grew most: edited ones first, then worst first.
	Functions []Function `json:"functions,omitempty"`
	// Lines are the changed lines that lead to them.
	Lines []Line `json:"lines,omitempty"`
	// Flame is the root of both sides' call tree.
	Flame *Frame `json:"flame,omitempty"`
	// Profiles holds the pprof files by name.
	Profiles map[string][]byte `json:"-"`
}

// A Function is one function's cost on each side.
type Function struct {
	Name string  `json:"name"`
	Base float64 `json:"base"`
	Head float64 `json:"head"`
}

// A Line is a source position in head, relative to the repository root, and its annotation.
type Line struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// A Frame is a node of the call tree, with its cumulative cost.
type Frame struct {
	Function
	Calls []Frame `json:"calls,omitempty"`
}

// A Profiler is a [Session] that can profile the timed part of its samples.
// A case must have been sampled once before, and stays the same meanwhile.
type Profiler interface {
	StartProfile(ctx context.Context, kind ProfileKind) error
	StopProfile(ctx context.Context) (Profile, error)
}

// ErrNoProfile is wrapped, with the reason, by a [Profiler] whose code cannot be profiled.
var ErrNoProfile = errors.New("not profiled")

// A ProfileKind specifies what a profile holds.
type ProfileKind string

// The kinds of profile.
const (
	ProfileCPU         ProfileKind = "cpu"
	ProfileAllocations ProfileKind = "allocations" // every allocation
	ProfileGarbage     ProfileKind = "garbage"     // a sample of the allocations
	ProfileWaiting     ProfileKind = "waiting"     // all goroutines, at many moments
)

// A Profile is what a process recorded of itself.
type Profile struct {
	// Parts are in pprof's format, and add up to the profile.
	Parts [][]byte `json:"profiles"`
	// Before, if set, is the profile at the start, to be subtracted from Parts.
	Before []byte `json:"before"`
	// TimedCPU is the part of CPU, the process's CPU time, that was timed.
	TimedCPU time.Duration `json:"timed_cpu_ns"`
	CPU      time.Duration `json:"cpu_ns"`
}
