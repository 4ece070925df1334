package live

import (
	"reflect"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/bench/live/workload"
)

// SumCostItems returns the total of items, which come from [Suite.EstimateCost].
func (r *Runner) SumCostItems(items []bench.CostItem) *bench.Estimate {
	c := r.config
	e := &bench.Estimate{
		Schema: bench.Schema, Provider: c.Provider, Model: c.Model,
		InputPrice: r.price.Input, OutputPrice: r.price.Output, Items: items, CeilingUSD: c.MaxCostUSD,
	}
	if c.Paid() {
		e.Prices = "the prices given"
		if listPrice, err := cost.Builtin().Lookup(c.Provider, c.Model); err == nil && reflect.DeepEqual(listPrice, r.price) {
			e.Prices = "the list of " + c.Prices.Date
		}
	}
	for _, item := range items {
		e.USD += item.USD
	}
	return e
}

// EstimateCost returns the expected cost of measuring s once, with one item per framework. earlier
// holds previous results for the same provider and model, whose token counts replace the
// heuristic estimate.
func (s *Suite) EstimateCost(earlier []bench.Result) (e []bench.CostItem) {
	c := s.runner.config
	previousResults := GroupResults(earlier)
	for _, spec := range s.cases {
		if c.Filter != nil && !c.Filter(s.workload.Name, spec.name) {
			continue
		}
		if len(e) == 0 || e[len(e)-1].Framework != spec.Name {
			e = append(e, s.buildCostItem(spec.Name, previousResults))
		}
		item := &e[len(e)-1]
		item.Runs += spec.runs * (c.Warmup + c.Iterations)
		// The price tier depends on the prompt length of each request.
		turns := int64(s.workload.ExpectedTurns)
		turn := cost.Usage{Input: (item.InputTokens + turns - 1) / turns, Output: (item.OutputTokens + turns - 1) / turns}
		item.USD = float64(item.Runs) * float64(turns) * s.runner.price.ComputeCost(turn)
	}
	return e
}

func (s *Suite) buildCostItem(framework string, previousResults []Result) bench.CostItem {
	item := bench.CostItem{Workload: s.workload.Name, Framework: framework}
	i := slices.IndexFunc(previousResults, func(r Result) bool {
		return r.Workload == item.Workload && r.Framework == framework && r.Metrics[InputTokens].Value > 0
	})
	if item.Measured = i >= 0; item.Measured {
		item.InputTokens, item.OutputTokens = int64(previousResults[i].Metrics[InputTokens].Value), int64(previousResults[i].Metrics[OutputTokens].Value)
	} else {
		item.InputTokens, item.OutputTokens = estimateTokens(s.workload)
	}
	return item
}

// estimateTokens estimates the token counts of one run of w. The input of each turn includes
// all earlier turns.
func estimateTokens(w workload.Workload) (input, output int64) {
	// framingTokens is the provider's overhead per message. extraOutputTokens allows for
	// additional text and thinking in each reply.
	const framingTokens, extraOutputTokens = 10, 100
	history := estimateUserTokens(w) + 2*framingTokens + estimateTokenCount(len(w.OutputSchema))
	for _, tool := range w.Agent.Tools {
		history += framingTokens + estimateTokenCount(len(tool.Name)+len(tool.Description)+len(tool.Parameters))
	}
	script := BuildScript(w)
	for _, calls := range script.Turns {
		input, output = input+history, output+extraOutputTokens
		for _, call := range calls {
			tool, _ := w.Agent.Tools.Find(call.Name)
			callTokens := framingTokens + estimateTokenCount(len(call.Name)+len(call.Arguments))
			output, history = output+callTokens, history+callTokens+framingTokens+estimateTokenCount(len(tool.FixedResponse))
		}
	}
	return input + history, output + extraOutputTokens + estimateTokenCount(len(script.Answer))
}
