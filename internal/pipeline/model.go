package pipeline

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/live"
	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/suites"
)

// ModelCalls holds the state that all runs of one command share for calls to a model provider, including the cost limit.
type ModelCalls struct {
	// Earlier, if not nil, holds results whose token counts may improve the estimate.
	Earlier    *bench.Results
	runner     *live.Runner
	isAdmitted bool
}

// GetFirstRequestTime returns when an agent first called the provider.
func (a *ModelCalls) GetFirstRequestTime() time.Time { return a.runner.FirstRequest() }

// GetSpentUSD returns the cost of the calls so far. a may be nil.
func (a *ModelCalls) GetSpentUSD() float64 {
	if a == nil || a.runner == nil {
		return 0
	}
	return a.runner.GetUsageSummary().SpentUSD
}

// openAgents creates r.Agents and its runner, unless they exist.
func (r *Run) openAgents() (err error) {
	if r.ModelCalls = cmp.Or(r.ModelCalls, new(ModelCalls)); r.ModelCalls.runner != nil {
		return nil
	}
	c := r.Config.Live.Config
	c.Options, c.Env, c.Prices = r.Config.GetSamplingOptions(), append([]string{}, r.Env...), cost.Builtin()
	c.MaxCostUSD /= float64(max(1, c.Shard.Count))
	if file := r.Config.Live.PriceFile; file != "" {
		if err := c.Prices.Load(fspath.MakeAbsolute(r.Dir, file)); err != nil {
			return err
		}
	}
	r.ModelCalls.runner, err = live.New(c)
	return err
}

// EstimateCost validates the specs that call a model, and prices all shards of the run
// without calling the provider. againstCommit adds the cost of base.
func (r *Run) EstimateCost(againstCommit bool) (*bench.Estimate, error) {
	mode := suites.Mode{HasBase: againstCommit}
	if !r.buildPlan(mode).callsModel() {
		return &bench.Estimate{Schema: bench.Schema, CeilingUSD: r.Config.Live.MaxCostUSD}, nil
	}
	if err := r.openAgents(); err != nil {
		return nil, err
	}
	p := r.buildPlan(mode)
	request := suites.EstimateRequest{
		Settings: p.getSuiteSettings(), EarlierResults: r.GetBaselineStore().LoadTokens(getModelKey(r.Config)),
		RunsHeadTwice: r.Config.CheckRegression != "" && r.Config.SaveBaseline != "",
	}
	if earlier := r.ModelCalls.Earlier; earlier != nil && isSameModel(r.Config, earlier.Live) {
		request.EarlierResults = append(request.EarlierResults, earlier.Results...)
	}
	var items []bench.CostItem
	for _, sel := range p.selections {
		if estimator, ok := sel.factory.(suites.CostEstimator); ok {
			request.Spec, request.Dir = sel.Spec, filepath.Join(r.Dir, sel.Dir)
			specItems, err := estimator.EstimateCost(request)
			if err != nil {
				return nil, err
			}
			items = append(items, specItems...)
		}
	}
	estimate := r.ModelCalls.runner.SumCostItems(items)
	estimate.CeilingUSD = r.Config.Live.MaxCostUSD
	return estimate, nil
}

// CheckModelCost returns an error if the run would call a paid provider without a key, or if its
// estimate exceeds the cost limit. Every entry point calls it before it runs anything.
func (r *Run) CheckModelCost(againstCommit bool) error {
	if !r.buildPlan(suites.Mode{}).callsModel() {
		return nil
	}
	if err := r.openAgents(); err != nil || r.ModelCalls.isAdmitted || !r.Config.Live.Paid() {
		return err
	}
	estimate, err := r.EstimateCost(againstCommit)
	if err != nil {
		return err
	}
	if err := estimate.Check(); err != nil {
		return fmt.Errorf("%w; raise max-cost-usd, or lower iterations", err)
	}
	err = r.ModelCalls.runner.CheckEndpoint()
	r.ModelCalls.isAdmitted = err == nil
	return err
}

func (p *plan) addModelNote(sentence string) {
	if !slices.Contains(p.modelNotes, sentence) {
		p.modelNotes = append(p.modelNotes, sentence)
	}
}

// getModelUsage returns the run's use of a provider, or nil, and notes followed by the notes about that use.
func (p *plan) getModelUsage(notes []string) (*bench.Live, []string) {
	if p.ModelCalls == nil || p.ModelCalls.runner == nil {
		return nil, notes
	}
	return p.ModelCalls.runner.GetUsageSummary(), slices.Concat(notes, p.modelNotes, p.ModelCalls.runner.ListCostWarnings())
}

// recordModelUsage adds the run's use of a provider to results. For a paid run it stores the token
// counts for later estimates: the medians, or those of a warm-up if the run got no further.
func (p *plan) recordModelUsage(results *bench.Results) {
	results.Live, results.Notes = p.getModelUsage(results.Notes)
	if results.Live == nil || !p.Config.Live.Paid() || !p.MeasuresFathom {
		return
	}
	var tokenCounts []bench.Result
	for _, result := range live.GroupResults(append(p.ModelCalls.runner.ListTokenCounts(), results.Results...)) {
		if input, ok := result.Metrics[live.InputTokens]; ok {
			tokenCounts = append(tokenCounts, input, result.Metrics[live.OutputTokens])
		}
	}
	if len(tokenCounts) == 0 {
		return
	}
	if err := p.GetBaselineStore().SaveTokens(getModelKey(p.Config), tokenCounts); err != nil {
		results.Notes = append(results.Notes, fmt.Sprintf("The tokens were not kept for later estimates: %v.", err))
	}
}
