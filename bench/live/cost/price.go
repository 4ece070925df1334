// Package cost computes the cost of model requests and enforces a ceiling on the total.
//
// A [Table] maps models to prices, and returns an error for an unknown model. A [Ledger]
// reserves the maximum cost of a request before it is sent, and settles the reservation from
// the reported token usage, so a failed request cannot exceed the ceiling either.
package cost

import (
	"cmp"
	"errors"
	"math"
)

// Usage counts the tokens of one request, or of several.
type Usage struct {
	// Input counts all prompt tokens. The three cache counts are disjoint subsets of it.
	Input          int64 `json:"input"`
	Cached         int64 `json:"cached,omitempty"`
	CacheWrite     int64 `json:"cache_write,omitempty"`
	CacheWriteHour int64 `json:"cache_write_hour,omitempty"`
	// Output counts all generated tokens, including Thinking.
	Output   int64 `json:"output"`
	Thinking int64 `json:"thinking,omitempty"`
}

// Add returns the sum of u and v.
func (u Usage) Add(v Usage) Usage {
	return Usage{
		Input:          u.Input + v.Input,
		Cached:         u.Cached + v.Cached,
		CacheWrite:     u.CacheWrite + v.CacheWrite,
		CacheWriteHour: u.CacheWriteHour + v.CacheWriteHour,
		Output:         u.Output + v.Output,
		Thinking:       u.Thinking + v.Thinking,
	}
}

// IsPlausible reports whether u is a valid count for a request: Input is positive, and no
// subtotal exceeds its total. Some servers send zeros when usage is unknown.
func (u Usage) IsPlausible() bool {
	const maxTokenCount = 1 << 40
	counts := []int64{u.Input, u.Cached, u.CacheWrite, u.CacheWriteHour, u.Output, u.Thinking}
	for _, n := range counts {
		if n < 0 || n > maxTokenCount {
			return false
		}
	}
	return u.Input > 0 && u.countUncachedTokens() >= 0 && u.Thinking <= u.Output
}

func (u Usage) countUncachedTokens() int64 {
	return u.Input - u.Cached - u.CacheWrite - u.CacheWriteHour
}

// A Price is in US dollars per million tokens. A zero rate after Output has a conservative
// default: Input for Cached, 1.25 times Input for CacheWrite, 2 times Input for
// CacheWriteHour, and Output for Thinking.
type Price struct {
	Input, Output                      float64
	Cached, CacheWrite, CacheWriteHour float64
	Thinking                           float64
	// Above, if set, is the price of a request whose prompt has more than UpTo tokens.
	UpTo  int64
	Above *Price
}

// ComputeCost returns what one request with usage u costs, in dollars.
func (p Price) ComputeCost(u Usage) float64 {
	if p.Above != nil && u.Input > p.UpTo {
		return p.Above.ComputeCost(u)
	}
	p = p.applyDefaults()
	return (float64(u.countUncachedTokens())*p.Input +
		float64(u.Cached)*p.Cached +
		float64(u.CacheWrite)*p.CacheWrite +
		float64(u.CacheWriteHour)*p.CacheWriteHour +
		float64(u.Output-u.Thinking)*p.Output +
		float64(u.Thinking)*p.Thinking) / 1e6
}

// computeMaxCost returns the maximum cost in dollars of a request with at most input prompt
// tokens and output generated tokens.
func (p Price) computeMaxCost(input, output int64) float64 {
	p = p.applyDefaults()
	usd := (float64(input)*max(p.Input, p.Cached, p.CacheWrite, p.CacheWriteHour) +
		float64(output)*max(p.Output, p.Thinking)) / 1e6
	if p.Above != nil && input > p.UpTo {
		return max(usd, p.Above.computeMaxCost(input, output))
	}
	return usd
}

func (p Price) applyDefaults() Price {
	p.Cached = cmp.Or(p.Cached, p.Input)
	p.CacheWrite = cmp.Or(p.CacheWrite, 1.25*p.Input)
	p.CacheWriteHour = cmp.Or(p.CacheWriteHour, 2*p.Input)
	p.Thinking = cmp.Or(p.Thinking, p.Output)
	return p
}

func (p Price) validateRates() error {
	for _, rate := range []float64{p.Input, p.Output, p.Cached, p.CacheWrite, p.CacheWriteHour, p.Thinking} {
		if rate < 0 || math.IsNaN(rate) || math.IsInf(rate, 0) {
			return errors.New("a rate must be a number, zero or more")
		}
	}
	if p.Above != nil {
		return p.Above.validateRates()
	}
	return nil
}
