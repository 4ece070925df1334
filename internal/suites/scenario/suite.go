package scenario

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/executor/protocol"
)

type suite struct {
	scenario
	opts     Options
	fixtures *fixtureDirectory
	cases    []workloadCase
	// serial counts the batches of all sessions, which share the fixtures.
	serial int
}

// A workloadCase is one workload in one mode.
type workloadCase struct {
	*workload
	mode protocol.Mode
}

func (t workloadCase) getMetric() bench.Metric {
	metric := bench.Metric{Name: t.name, Unit: bench.Nanoseconds, Better: bench.Lower, Kind: bench.Noisy}
	if t.measuresSpeedup {
		metric.Name, metric.Mode = t.name+"/"+string(t.mode), bench.Mode(t.mode)
	}
	return metric
}

// writeFixtures writes the fixtures, once.
func (s *suite) writeFixtures() error {
	if s.fixtures != nil {
		return s.fixtures.err
	}
	root, err := os.MkdirTemp(s.opts.Temp, "fathom-"+s.name+"-")
	if err != nil {
		return fmt.Errorf("creating the fixture directory: %w", err)
	}
	s.fixtures = &fixtureDirectory{root: root}
	if root, s.fixtures.err = filepath.Abs(root); s.fixtures.err != nil {
		return s.fixtures.err
	}
	s.fixtures.root = root
	for _, w := range s.createWorkloads(s.fixtures) {
		if w.measuresSpeedup {
			s.cases = append(s.cases, workloadCase{w, protocol.Sequential}, workloadCase{w, protocol.Concurrent})
		}
		s.cases = append(s.cases, workloadCase{w, protocol.Parallel})
	}
	return s.fixtures.err
}

func (s *suite) startExecutor(ctx context.Context) (*client, error) {
	if err := s.writeFixtures(); err != nil {
		return nil, err
	}
	var r runner
	var err error
	if len(s.opts.Command) > 0 {
		r, err = startProgram(s.opts, s.fixtures.root)
	} else {
		r, err = startBuiltIn(ctx, s.fixtures.root)
	}
	if err != nil {
		return nil, err
	}
	c, err := newClient(ctx, r)
	if err != nil {
		r.stop()
	}
	return c, err
}

func (s *suite) Cases(ctx context.Context, timeout time.Duration) ([]bench.Case, error) {
	ctx, cancel := bench.WithTimeout(ctx, timeout)
	defer cancel()
	c, err := s.startExecutor(ctx)
	if err != nil {
		return nil, err
	}
	defer c.stop()
	present := map[string]bool{}
	var cases []bench.Case
	for _, t := range s.cases {
		found := bench.Case{Name: t.getMetric().Name, Source: s.computeFingerprint(t, c.Version)}
		if t.mode == protocol.Concurrent && !c.supportsMode(t.mode) {
			found.Err = fmt.Errorf("%w: the executor has no concurrent mode", bench.ErrSkipped)
		}
		for _, step := range t.listSteps() {
			if _, isKnown := present[step.Name]; !isKnown {
				if present[step.Name], err = c.hasTool(ctx, step); err != nil {
					return nil, err
				}
			}
			if !present[step.Name] {
				found.Err = fmt.Errorf("%w: the executor has no tool %s", bench.ErrSkipped, step.Name)
				break
			}
		}
		cases = append(cases, found)
	}
	return cases, nil
}

// computeFingerprint hashes the calls of t and the protocol version. The version matters because only the extended
// form includes scheduling in a batch's time.
func (s *suite) computeFingerprint(t workloadCase, version int) string {
	root, _ := json.Marshal(s.fixtures.root) // escaped as in the JSON arguments
	hash := sha256.New()
	fmt.Fprintln(hash, version, t.inputBytes)
	for _, step := range t.batch(0) {
		fmt.Fprintln(hash, step.Name, strings.ReplaceAll(string(step.Arguments), strings.Trim(string(root), `"`), ""))
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// Open returns a session. Its first sample starts the executor, so that the sample's timeout applies.
func (s *suite) Open(context.Context) (bench.Session, error) {
	if err := s.writeFixtures(); err != nil {
		return nil, err
	}
	return &session{suite: s, completedSetup: map[*setupBatch]bool{}}, nil
}

func (s *suite) Close() error {
	if s.fixtures == nil {
		return nil
	}
	root := s.fixtures.root
	s.fixtures, s.cases = nil, nil
	return os.RemoveAll(root)
}
