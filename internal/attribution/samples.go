package attribution

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/org/fathom-bench/bench"
)

// A sample is a stack and what it costs an operation.
type sample struct {
	// stack starts at the innermost call.
	stack []frame
	cost  float64
	// variance is that of cost, from sampling.
	variance float64
	raw      *profile.Sample
}

type frame struct {
	*function
	line int
	// changed is the hunk that holds the line, in an edited function.
	changed *hunk
}

func (f *function) newFrame(side, line int) frame {
	at := frame{function: f, line: line}
	if i := slices.IndexFunc(f.hunks, func(h *hunk) bool { return slices.Contains(h.lines[side], line) }); i >= 0 && f.isEdited() {
		at.changed = f.hunks[i]
	}
	return at
}

// A sampleSet holds one side's samples, and the profile that they came from.
type sampleSet struct {
	all     []sample
	profile *profile.Profile
}

func (s sampleSet) totalCost() (sum float64) {
	for _, one := range s.all {
		sum += one.cost
	}
	return sum
}

// mergeProfiles sums the parts of r, subtracts r.Before, and drops the recorder's own samples.
func mergeProfiles(r Recording, values int) (*profile.Profile, error) {
	if len(r.Parts) == 0 || !(r.Ops > 0) {
		return nil, errors.New("a profile is empty")
	}
	var parts []*profile.Profile
	for i, data := range append([][]byte{r.Before}, r.Parts...) {
		if i == 0 && data == nil {
			continue
		}
		part, err := profile.ParseData(data)
		if err != nil {
			return nil, err
		}
		if len(part.SampleType) < values || part.PeriodType == nil {
			return nil, errors.New("a profile is not of the kind that was asked for")
		}
		if i == 0 {
			part.Scale(-1)
		}
		parts = append(parts, part)
	}
	p, err := profile.Merge(parts)
	if err != nil {
		return nil, fmt.Errorf("merging profiles: %w", err)
	}
	p.Sample = slices.DeleteFunc(p.Sample, func(s *profile.Sample) bool {
		return s.Value[0] <= 0 || stackContains(s, "fathomRecorder", "/executor/profiler.", "runtime/pprof.profileWriter")
	})
	return p, nil
}

// stackContains reports whether a function on the stack has one of the parts in its name.
func stackContains(s *profile.Sample, parts ...string) bool {
	for _, location := range s.Location {
		for _, line := range location.Line {
			if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(line.Function.Name, part) }) {
				return true
			}
		}
	}
	return false
}

// weighSamples resolves the stacks of p and gives each the cost from costOf. Samples with zero cost
// are dropped.
func (c *Change) weighSamples(side int, p *profile.Profile, costOf func(*profile.Sample) (cost, variance float64)) sampleSet {
	resolved := map[*profile.Location][]frame{}
	for _, location := range p.Location {
		for _, line := range location.Line {
			resolved[location] = append(resolved[location], c.resolveFunction(side, line).newFrame(side, int(line.Line)))
		}
	}
	found := sampleSet{profile: p}
	for _, raw := range p.Sample {
		s := sample{raw: raw}
		if s.cost, s.variance = costOf(raw); s.cost > 0 {
			for _, location := range raw.Location {
				s.stack = append(s.stack, resolved[location]...)
			}
			found.all = append(found.all, s)
		}
	}
	return found
}

func (c *Change) resolveFunction(side int, line profile.Line) *function {
	if file := c.sources[side].resolveFile(line.Function.Filename); file != "" {
		if d := c.sources[side].findDeclaration(file, int(line.Line)); d != nil {
			return c.getDeclaredFunction(side, d)
		}
	}
	if line.Function.Name == "runtime.mcall" { // the root of the scheduler's stacks
		return c.getExternalFunction("goroutine scheduling")
	}
	return c.getExternalFunction(path.Base(trimTypeArguments(line.Function.Name)))
}

func trimTypeArguments(name string) string {
	if first, last := strings.Index(name, "["), strings.LastIndex(name, "]"); 0 <= first && first < last {
		return name[:first] + name[last+1:]
	}
	return name
}

// readCPUSamples distributes r.TimedCPU over the samples of r.
func (c *Change) readCPUSamples(side int, r Recording) (sampleSet, error) {
	p, err := mergeProfiles(r, 1)
	if err != nil {
		return sampleSet{}, err
	}
	// The goroutine that controls the benchmark timer labels its samples. Unlabelled samples, such as the
	// garbage collector's or a worker pool's, share the remaining timed CPU time.
	const untimed, timed, unknown = 0, 1, 2
	class := func(s *profile.Sample) int {
		switch {
		case s.HasLabel("fathom", "timed"):
			return timed
		case s.HasLabel("fathom", "untimed") && stackContains(s, "testing.(*B).runN", "testing.(*fathomDriver)", "executor.(*Executor).Serve"):
			return untimed
		}
		return unknown
	}
	var counts [3]float64
	for _, s := range p.Sample {
		counts[class(s)] += float64(s.Value[0])
	}
	left := (counts[untimed]+counts[timed]+counts[unknown])*float64(r.TimedCPU)/float64(max(r.CPU, 1)) - counts[timed]
	weights := [3]float64{timed: 1, unknown: max(0, min(1, left/max(counts[unknown], 1)))}
	each := r.cpuPerOperation() / max(counts[timed]+weights[unknown]*counts[unknown], 1)
	return c.weighSamples(side, p, func(s *profile.Sample) (cost, variance float64) {
		count, one := float64(s.Value[0]), each*weights[class(s)]
		return count * one, count * one * one
	}), nil
}

// readAllocationSamples weights the samples of r by bytes if inBytes is set, and otherwise by object
// count.
func (c *Change) readAllocationSamples(side int, r Recording, inBytes bool) (sampleSet, error) {
	p, err := mergeProfiles(r, 2)
	if err != nil {
		return sampleSet{}, err
	}
	return c.weighSamples(side, p, func(s *profile.Sample) (cost, variance float64) {
		objects, size := float64(s.Value[0]), float64(s.Value[1])/float64(s.Value[0])
		one := 1 / r.Ops
		if inBytes {
			one *= size
		}
		if p.Period <= 1 {
			return objects * one, 0
		}
		chance := -math.Expm1(-size / float64(p.Period)) // that an object is sampled
		return objects * one, objects * one * one * (1 - chance) / chance
	}), nil
}

// readWaitingSamples weighs each stack by the mean number of goroutines that wait in it.
func (c *Change) readWaitingSamples(side int, r Recording) (sampleSet, error) {
	p, err := mergeProfiles(r, 1)
	if err != nil {
		return sampleSet{}, err
	}
	snapshotCount := float64(len(r.Parts))
	found := c.weighSamples(side, p, func(s *profile.Sample) (cost, variance float64) {
		if !stackContains(s, "runtime.gopark", "syscall.Syscall", "syscall.syscall", "runtime.cgocall") {
			return 0, 0
		}
		waiting := float64(s.Value[0]) / snapshotCount
		// Binomial variance, with a lower bound for a goroutine that was waiting in every snapshot.
		part := waiting - math.Floor(waiting)
		return waiting, (part*(1-part) + math.Floor(waiting)/snapshotCount) / snapshotCount
	})
	// Goroutines with no frame in the repository are idle, or are waiting for the benchmark.
	found.all = slices.DeleteFunc(found.all, func(s sample) bool {
		return !slices.ContainsFunc(s.stack, func(f frame) bool { return f.sides[side] != nil })
	})
	return found, nil
}

// scaleCosts multiplies every cost.
func (s sampleSet) scaleCosts(factor float64) sampleSet {
	s.all = slices.Clone(s.all)
	for i := range s.all {
		s.all[i].cost *= factor
		s.all[i].variance *= factor * factor
	}
	return s
}

// encodeProfile returns s as a pprof file, with costs scaled to ops operations and paths independent
// of the build directory. It modifies s.profile.
func (c *Change) encodeProfile(side int, s sampleSet, unit string, ops float64) []byte {
	kind := map[string]profile.ValueType{
		bench.Nanoseconds: {Type: "time", Unit: "nanoseconds"},
		bytesUnit:         {Type: "alloc_space", Unit: "bytes"},
		allocsUnit:        {Type: "alloc_objects", Unit: "count"},
	}[unit]
	p := s.profile
	p.SampleType, p.DefaultSampleType, p.Sample, p.DurationNanos = []*profile.ValueType{&kind}, "", nil, 0
	for _, one := range s.all {
		p.Sample = append(p.Sample, &profile.Sample{Location: one.raw.Location, Value: []int64{int64(math.Round(one.cost * ops))}})
	}
	p = p.Compact()
	for _, m := range p.Mapping {
		m.File = ""
	}
	for _, f := range p.Function {
		name := strings.ReplaceAll(f.Filename, `\`, "/")
		if file := c.sources[side].resolveFile(name); file != "" {
			f.Filename = file
		} else if path.IsAbs(name) || strings.Contains(name, ":/") {
			f.Filename = path.Join(getPackagePath(f.Name), path.Base(name))
		}
	}
	var data bytes.Buffer
	_ = p.Write(&data) // a buffer accepts every write
	return data.Bytes()
}

func getPackagePath(function string) string {
	directory, rest := path.Split(trimTypeArguments(function))
	pkg, _, _ := strings.Cut(rest, ".")
	return directory + pkg
}
