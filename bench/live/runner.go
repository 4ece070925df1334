package live

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/bench/live/internal/meter"
	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/internal/process"
)

// A Runner creates suites that share one provider and one cost ceiling. Its suites must not be
// sampled concurrently.
type Runner struct {
	config Config
	price  cost.Price
	// ledger is nil for the scripted provider.
	ledger            *cost.Ledger
	requests, retries int
	firstRequest      time.Time
	// tokens holds the token counts of each agent's latest run of each workload, including
	// warm-up runs.
	tokens []bench.Result
	// haltErr, if not nil, is the error after which no more requests are sent.
	haltErr error
}

// New validates cfg and returns a Runner. It needs no API key and sends no request.
func New(cfg Config) (*Runner, error) {
	switch {
	case !slices.Contains(Providers(), cfg.Provider):
		return nil, fmt.Errorf("there is no provider %q; the providers are %s", cfg.Provider, strings.Join(Providers(), ", "))
	case !(cfg.MaxCostUSD >= 0):
		return nil, fmt.Errorf("the cost ceiling is %v; it must be 0 or more", cfg.MaxCostUSD)
	case slices.ContainsFunc(cfg.Concurrency, func(n int) bool { return n < 1 || n > MaxConcurrency }):
		return nil, fmt.Errorf("concurrency is %v; each value must be from 1 to %d", cfg.Concurrency, MaxConcurrency)
	}
	if cfg.Env == nil {
		cfg.Env = os.Environ()
	}
	cfg.Model, cfg.Prices = cfg.ModelName(), cmp.Or(cfg.Prices, cost.Builtin())
	r := &Runner{config: cfg}
	if !cfg.Paid() {
		return r, nil
	}
	var err error
	if r.price, err = cfg.Prices.Lookup(cfg.Provider, cfg.Model); err != nil {
		return nil, err
	}
	r.ledger = cost.NewLedger(cfg.MaxCostUSD, cfg.Prices)
	return r, nil
}

// CheckEndpoint returns an error if the provider's API key is missing or its base URL is invalid.
func (r *Runner) CheckEndpoint() error {
	if !r.config.Paid() {
		return nil
	}
	_, err := r.resolveEndpoint()
	return err
}

func (r *Runner) resolveEndpoint() (provider.Endpoint, error) {
	return provider.FromEnv(r.config.selectWire(), func(name string) string { return process.Getenv(r.config.Env, name) })
}

func (r *Runner) countRequests(exchanges []meter.Exchange) {
	for _, e := range exchanges {
		if r.firstRequest.IsZero() {
			r.firstRequest = e.Received
		}
		r.requests, r.retries = r.requests+1+e.Reply.Retries, r.retries+e.Reply.Retries
	}
}

func (r *Runner) recordTokens(workload string, sample []bench.Measurement) {
	for _, m := range sample {
		if name := strings.TrimPrefix(m.Name, formatMetricPrefix(m.Framework)); name == InputTokens || name == OutputTokens {
			latest := bench.Result{Suite: workload, Metric: m.Metric, Value: m.Total}
			r.tokens = append(slices.DeleteFunc(r.tokens, func(old bench.Result) bool { return old.Key() == latest.Key() }), latest)
		}
	}
}

// ListTokenCounts returns the input and output tokens of each agent's latest run of each
// workload. They can inform an estimate even if the run stopped in its warm-up.
func (r *Runner) ListTokenCounts() []bench.Result { return slices.Clone(r.tokens) }

// FirstRequest returns the time of the first provider request.
func (r *Runner) FirstRequest() time.Time { return r.firstRequest }

// GetUsageSummary returns the provider settings, request counts and cost so far.
func (r *Runner) GetUsageSummary() *bench.Live {
	c := r.config
	sampling, totals := provider.SelectSampling(c.selectWire(), c.Model), r.ledger.Totals()
	if !c.Paid() {
		totals.Requests, totals.Retries, c.MaxCostUSD = r.requests, r.retries, 0 // the scripted provider has no cost ceiling
	}
	return &bench.Live{
		Provider: c.Provider, Model: c.Model, Temperature: sampling.Temperature, Seed: sampling.Seed, ReasoningEffort: sampling.ReasoningEffort,
		Requests: totals.Requests, Retries: totals.Retries, SpentUSD: totals.SpentUSD, CeilingUSD: c.MaxCostUSD,
	}
}

// ListCostWarnings returns warnings about the accuracy of the reported cost.
func (r *Runner) ListCostWarnings() []string {
	if assumed := r.ledger.Totals().AssumedUSD; assumed > 0 {
		return []string{fmt.Sprintf("Some replies did not report their tokens, so %s of the total is their maximum possible cost.", bench.FormatDollars(assumed))}
	}
	return nil
}
