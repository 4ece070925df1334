package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"golang.org/x/sync/errgroup"
)

// sessions holds at most one open session a side, so at most two processes are resident.
type sessions struct {
	*sampler
	suites [2]Suite
	open   [2]Session
}

func (s *sampler) sessions(sub *subject) *sessions { return &sessions{sampler: s, suites: sub.suites} }

// A slice is a sample and how long it took to get.
type slice struct {
	Sample
	wall time.Duration
}

// sample takes one slice, opening the side's session if need be.
func (ss *sessions) sample(ctx context.Context, t *trial, s side, ops int64) (slice, error) {
	var got slice
	start := ss.Clock()
	err := ss.call(ctx, t, s, func(ctx context.Context, session Session) (err error) {
		if got.Sample, err = session.Sample(ctx, t.name, ops); err != nil {
			return err
		}
		t.recordCompleteness(s, got.Sample)
		switch {
		case got.Void != "" && !t.cases[s].Exact:
			return errors.New(got.Void)
		case got.Void == "" && len(got.Measurements) == 0:
			return errors.New("measured nothing")
		}
		return normalize(t.name, got.Measurements)
	})
	got.wall = ss.since(start)
	for i := range got.Measurements {
		// A wait may have fallen in the part of the call that was not timed.
		if m, wall := &got.Measurements[i], float64(got.wall); m.Stalled > 0 {
			const mostOfASlice = 0.9
			if m.StalledWithin {
				wall = m.Total
			}
			m.surelyStalled = max(0, min(m.Stalled-max(0, wall-m.Total), mostOfASlice*m.Total))
			m.Stalled = min(m.Stalled*min(1, m.Total/wall), m.Total)
		}
	}
	return got, err
}

// finish ends the case on one side.
func (ss *sessions) finish(ctx context.Context, t *trial, s side) (closing []Measurement, err error) {
	finisher, ok := ss.open[s].(Finisher)
	if !ok {
		return nil, nil
	}
	err = ss.call(ctx, t, s, func(ctx context.Context, _ Session) (err error) {
		if closing, err = finisher.Finish(ctx); err != nil {
			return err
		}
		return normalize(t.name, closing)
	})
	return closing, err
}

func (ss *sessions) call(ctx context.Context, t *trial, s side, do func(context.Context, Session) error) (err error) {
	if ss.open[s] == nil {
		if ss.open[s], err = ss.suites[s].Open(ctx); err != nil {
			ss.open[s] = nil
			return err
		}
	}
	timeout := ss.Timeout
	if startup := t.cases[s].Startup; startup > 0 && ss.open[1-s] != nil {
		// The paused side may hold a lock. Giving up only means trying again alone.
		timeout = min(timeout, 3*time.Second+4*(startup+t.plan.wall))
	}
	ctx, cancel := WithTimeout(ctx, timeout)
	defer cancel()
	if err = do(ctx, ss.open[s]); err != nil {
		ss.close()
	}
	if _, hung := errors.AsType[timedOut](context.Cause(ctx)); hung {
		ss.excused += timeout
	}
	return err
}

func (ss *sessions) close() {
	for s, session := range ss.open {
		if session != nil {
			_ = session.Close() // its samples are taken, and checked
			ss.open[s] = nil
		}
	}
}

// WithTimeout is [context.WithTimeout] with a cause that can stand as a row's reason.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, timedOut(timeout))
}

type timedOut time.Duration

func (t timedOut) Error() string { return fmt.Sprintf("timed out after %v", time.Duration(t)) }

// normalize fills in defaults and refuses what statistics cannot use.
func normalize(name string, measurements []Measurement) error {
	for i := range measurements {
		m := &measurements[i]
		if m.Name == "" {
			m.Name = name
		}
		if m.Better == "" {
			m.Better = Lower
		}
		if m.Kind == "" {
			m.Kind = Noisy
		}
		if !(m.Ops > 0) || math.IsNaN(m.Total) || math.IsInf(m.Total, 0) {
			return fmt.Errorf("reported %v %s over %v operations", m.Total, m.Unit, m.Ops)
		}
	}
	return nil
}

// shuffle gives both sides another code layout.
func (sub *subject) shuffle(ctx context.Context, layout int) error {
	if layout == 0 {
		return nil
	}
	var builds errgroup.Group
	for s, suite := range sub.suites {
		if shuffler, ok := suite.(Shuffler); ok && sub.errs[s] == nil {
			builds.Go(func() error { return shuffler.Shuffle(ctx, layout) })
		}
	}
	if err := builds.Wait(); err != nil {
		return fmt.Errorf("%s: changing the code layout: %w", sub.name, err)
	}
	return nil
}
