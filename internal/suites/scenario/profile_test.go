package scenario_test

import (
	"errors"
	"path"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/suites/scenario"
)

// profileAllocations records the allocations of one sample of the named executor.
func profileAllocations(t *testing.T, program string) (bench.Profile, error) {
	suite := mustSucceed(scenario.New("dispatch", createHelperOptions(t, program)))
	defer suite.Close()
	session := mustSucceed(suite.Open(t.Context()))
	defer session.Close()
	mustSucceed(session.Sample(t.Context(), "one-call", 1))
	profiler := session.(bench.Profiler)
	if err := profiler.StartProfile(t.Context(), bench.ProfileAllocations); err != nil {
		return bench.Profile{}, err
	}
	mustSucceed(session.Sample(t.Context(), "one-call", 1))
	return profiler.StopProfile(t.Context())
}

func TestProfileOfGoExecutorExcludesProtocol(t *testing.T) {
	got := mustSucceed(profileAllocations(t, "complete"))
	after, before := mustSucceed(profile.ParseData(got.Parts[0])), mustSucceed(profile.ParseData(got.Before))
	before.Scale(-1)
	objects := map[string]int64{}
	for _, sample := range mustSucceed(profile.Merge([]*profile.Profile{after, before})).Sample {
		for _, location := range sample.Location {
			for _, line := range location.Line {
				objects[strings.TrimPrefix(path.Ext(line.Function.Name), ".")] += sample.Value[0]
			}
		}
	}
	// The runtime records a thread's first allocation after a change of rate, whatever the rate.
	if objects["runFileRead"] < 10 || objects["parseRequest"] > 2 {
		t.Errorf("%d objects in the tool, and %d in the protocol", objects["runFileRead"], objects["parseRequest"])
	}
}

func TestStartProfileFailsWithoutExecutorSupport(t *testing.T) {
	if _, err := profileAllocations(t, "basic"); !errors.Is(err, bench.ErrNoProfile) {
		t.Errorf("got %v", err)
	}
}
