package isolation

import (
	"context"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/workspace"
)

// An ObservedSuite is one side of a suite whose cases have been listed. It returns that listing
// from Cases, and counts the accesses to the working tree that its sessions make.
type ObservedSuite struct {
	bench.Suite
	env         *workspace.Environment
	cases       []bench.Case
	listingErr  error
	observation observation
	// findAccess is WorkingTreeWatcher.FindAccess. Both sides call it, so that they are timed alike.
	findAccess func(run func()) string

	// accesses holds a count for each case that has been sampled.
	accesses map[string]*accessCount
}

// An accessCount counts the sessions that sampled one case, and those in which the working tree was opened meanwhile.
type accessCount struct {
	sessionCount, accessingSessionCount int
	lastFile                            string
}

// Cases returns the result of the probe's listing.
func (s *ObservedSuite) Cases(context.Context, time.Duration) ([]bench.Case, error) {
	return s.cases, s.listingErr
}

// Shuffle forwards to the underlying suite if it is a [bench.Shuffler].
func (s *ObservedSuite) Shuffle(ctx context.Context, seed int) error {
	if shuffler, ok := s.Suite.(bench.Shuffler); ok {
		return shuffler.Shuffle(ctx, seed)
	}
	return nil
}

// Open returns a session whose samples are observed.
func (s *ObservedSuite) Open(ctx context.Context) (bench.Session, error) {
	session, err := s.Suite.Open(ctx)
	if err != nil {
		return nil, err
	}
	return &observedSession{Session: session, suite: s, accessed: map[string]bool{}}, nil
}

// GetRecurringFault returns a fault if most of the sessions of some case opened the working
// tree. An editor or a shell prompt opens files there too, but not each time that base runs.
func (s *ObservedSuite) GetRecurringFault() *Fault {
	for _, c := range s.cases {
		if count := s.accesses[c.Name]; count != nil && 2*count.accessingSessionCount > count.sessionCount {
			return NewWorkingTreeFault("opens", count.lastFile)
		}
	}
	return nil
}

// listWorkingCases returns the names of the cases that neither failed nor were skipped.
func (s *ObservedSuite) listWorkingCases() map[string]bool {
	names := map[string]bool{}
	for _, c := range s.cases {
		if c.Err == nil {
			names[c.Name] = true
		}
	}
	return names
}

// hasFailure reports whether the listing, or any of its cases, failed or was skipped.
func (s *ObservedSuite) hasFailure() bool {
	return s.listingErr != nil || slices.ContainsFunc(s.cases, func(c bench.Case) bool { return c.Err != nil })
}

type observedSession struct {
	bench.Session
	suite *ObservedSuite
	// accessed has an entry for each case sampled in this session, true if the working tree was opened meanwhile.
	accessed map[string]bool
}

func (s *observedSession) Sample(ctx context.Context, name string, ops int64) (sample bench.Sample, err error) {
	file := s.suite.findAccess(func() { sample, err = s.Session.Sample(ctx, name, ops) })
	count := s.suite.accesses[name]
	if count == nil {
		count = new(accessCount)
		s.suite.accesses[name] = count
	}
	accessed, sampled := s.accessed[name]
	if !sampled {
		count.sessionCount++
	}
	if file != "" && !accessed {
		count.accessingSessionCount++
		count.lastFile = file
	}
	s.accessed[name] = accessed || file != ""
	return sample, err
}

func (s *observedSession) Finish(ctx context.Context) ([]bench.Measurement, error) {
	if finisher, ok := s.Session.(bench.Finisher); ok {
		return finisher.Finish(ctx)
	}
	return nil, nil
}
