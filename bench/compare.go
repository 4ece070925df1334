package bench

import "context"

// A Pair is the two sides of one suite. A side that lacks the suite is nil.
type Pair struct {
	Name       string
	Base, Head Suite
}

// Compare samples pairs with [CollectSamples] and returns the result of [Evaluate].
//
// A failure of measured code becomes a row. The error is for a run that could
// not continue. The caller closes the suites.
func Compare(ctx context.Context, pairs []Pair, opts Options) (*Comparison, error) {
	samples, err := CollectSamples(ctx, pairs, opts)
	if err != nil {
		return nil, err
	}
	return Evaluate(Evidence{Samples: samples}, opts), nil
}

// CompareStored is [Evaluate] for one [StoredResults]. It is for a base that
// cannot be run again, and has far less statistical power than [Compare].
func CompareStored(before, after *Results, history func(Key) []float64, opts Options) *Comparison {
	c := Evaluate(Evidence{Stored: []StoredResults{{Base: before, Head: after, History: history}}}, opts)
	c.copyMetadata(before, after)
	return c
}

// CompareFiles is [Evaluate] for one [FileResults].
func CompareFiles(before, after *Results, history func(Key) []float64, opts Options) *Comparison {
	c := Evaluate(Evidence{Files: []FileResults{{Base: before, Head: after, History: history}}}, opts)
	c.copyMetadata(before, after)
	return c
}

func (c *Comparison) copyMetadata(before, after *Results) {
	c.Base, c.Head, c.Host, c.Timing, c.Live, c.Shard = before.Commit, after.Commit, after.Host, after.Timing, after.Live, after.Shard
}
