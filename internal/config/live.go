package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench/live"
	"github.com/org/fathom-bench/internal/suites"
)

// Live holds the settings of agent workloads.
type Live struct {
	// Config's MaxCostUSD is for all shards together. Its Options, Prices and Env are not set.
	live.Config
	// PriceFile, if set, overrides the built-in prices.
	PriceFile string
	// ToolLatency, if set, replaces the tool latencies that the workloads declare.
	ToolLatency              *time.Duration
	DryRun, ConfirmCost, EBP bool

	agentCount int
	sweep      bool
}

func listLiveOptions() []Option {
	defaults := live.DefaultConfig()
	return []Option{
		{"workload", "NAMES", "", "agent workloads to run: all, or a list of names and files", Everywhere, parseWorkloads},
		{"harness", "FILE", "", "also run the workloads on the agent frameworks that this file lists", Everywhere, parseHarness},
		{"provider", "NAME", defaults.Provider, "who serves the model: gemini, openai, anthropic, or scripted, which is free", PerRun, parseProvider},
		{"model", "NAME", "", "the model to call (" + defaults.ModelName() + ", or a small one of the provider chosen)", PerRun,
			func(c *Config, v string) error { c.Live.Model = v; return nil }},
		{"max-cost-usd", "USD", fmt.Sprintf("%.2f", defaults.MaxCostUSD), "refuse a higher estimate, and stop before spending more", PerRun, parseCostLimit},
		{"prices", "FILE", "", "prices that override the built-in ones: TOML, or LiteLLM's JSON", PerRun,
			func(c *Config, v string) error { c.Live.PriceFile = v; return nil }},
		{"dry-run", "", "", "check the workloads and print the estimated cost; call nothing", Bench | Compare,
			func(c *Config, v string) error { return parseBool(&c.Live.DryRun, v) }},
		{"confirm-cost", "", "", "show the estimated cost and ask before spending", Bench | Compare,
			func(c *Config, v string) error { return parseBool(&c.Live.ConfirmCost, v) }},
		{"ebp", "", "", "print the workloads' results in the External Benchmark Protocol's JSON", Bench,
			func(c *Config, v string) error { return parseBool(&c.Live.EBP, v) }},
		{"concurrency", "N", "1", "measure throughput with this many agents at once", Everywhere, parseConcurrency},
		{"sweep", "", "", "measure throughput with 1, 2, 4, ... 64 agents at once", Everywhere,
			func(c *Config, v string) error { return parseBool(&c.Live.sweep, v) }},
		{"stream", "", "", "have the model's replies streamed", Everywhere,
			func(c *Config, v string) error { return parseBool(&c.Live.Stream, v) }},
		{"scripted-latency", "DURATION", "", "how long the scripted provider takes over a reply (no time)", Everywhere,
			func(c *Config, v string) error { return parseLatency(&c.Live.ScriptedLatency, v) }},
		{"tool-latency", "DURATION", "", "how long every tool takes, instead of what its workload declares", Everywhere,
			func(c *Config, v string) error {
				c.Live.ToolLatency = new(time.Duration)
				return parseLatency(c.Live.ToolLatency, v)
			}},
	}
}

// parseWorkloads splits list at commas and line breaks, and at spaces except in a path.
func parseWorkloads(c *Config, list string) error {
	s := c.ensureSpec(suites.Workload)
	for _, item := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == '\n' }) {
		if item = strings.TrimSpace(item); suites.IsWorkloadFile(item) {
			s.Workloads = append(s.Workloads, item)
		} else {
			s.Workloads = append(s.Workloads, suites.SplitList(item)...)
		}
	}
	return nil
}

// parseHarness appends file as a new line, because the flag may be repeated.
func parseHarness(c *Config, file string) error {
	s := c.ensureSpec(suites.Workload)
	s.Harness = strings.TrimSpace(s.Harness + "\n" + file)
	return nil
}

func parseProvider(c *Config, name string) error {
	if c.Live.Provider = strings.ToLower(name); !slices.Contains(live.Providers(), c.Live.Provider) {
		return fmt.Errorf("there is no provider %q; write one of %s", name, strings.Join(live.Providers(), ", "))
	}
	return nil
}

func parseCostLimit(c *Config, text string) error {
	usd, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	if err != nil || !(usd >= 0) || math.IsInf(usd, 0) {
		return fmt.Errorf("%q is not an amount of dollars; write one such as 0.50", text)
	}
	c.Live.MaxCostUSD = usd
	return nil
}

func parseConcurrency(c *Config, text string) error {
	if parseCount(&c.Live.agentCount, text, 1) != nil || c.Live.agentCount > live.MaxConcurrency {
		return fmt.Errorf("%q is not a whole number from 1 to %d", text, live.MaxConcurrency)
	}
	return nil
}

func parseLatency(target *time.Duration, text string) error {
	d, err := time.ParseDuration(strings.ToLower(text))
	if err != nil || d < 0 || d > time.Minute {
		return fmt.Errorf("%q is not a length of time from 0 to 1m; write one such as 200ms", text)
	}
	*target = d
	return nil
}

func isLiveOption(name string) bool {
	return slices.ContainsFunc(listLiveOptions(), func(o Option) bool { return o.Name == name })
}

// expandConcurrency sets Live.Concurrency from the concurrency and sweep options.
func (c *Config) expandConcurrency() {
	if c.Live.sweep {
		c.Live.Concurrency = []int{1, 2, 4, 8, 16, 32, 64}
	}
	if c.IsSet("concurrency") && !slices.Contains(c.Live.Concurrency, c.Live.agentCount) {
		c.Live.Concurrency = append(c.Live.Concurrency, c.Live.agentCount)
	}
}

// IsAgainstCommit reports whether these are the settings of fathom compare.
func (c Config) IsAgainstCommit() bool { return c.entryPoint == Compare }

// DefaultToScripted selects the scripted provider, which is free, unless a flag or an input names a provider.
func (c *Config) DefaultToScripted() {
	if !c.HasKind(suites.Workload) || c.IsGiven("provider") || !c.Live.Paid() {
		return
	}
	options := listLiveOptions()
	provider := options[slices.IndexFunc(options, func(o Option) bool { return o.Name == "provider" })]
	c.Live.Provider, c.given = live.Scripted, append(slices.Clone(c.given), setting{Option: provider, value: live.Scripted})
}

// checkLive returns an error if workload options contradict each other.
func (c *Config) checkLive() error {
	switch l := c.Live; {
	case l.EBP && (c.IsGiven("output") || c.CheckRegression != ""):
		return errors.New("--ebp is a form of output for workloads' results, so it cannot go with --output or --check-regression")
	case l.EBP && !c.HasKind(suites.Workload):
		return errors.New("--ebp prints the results of workloads, and none is selected; add --workload")
	case c.entryPoint != Action && c.IsGiven("scripted-latency") && l.Paid():
		return errors.New("--scripted-latency needs --provider scripted")
	}
	return nil
}
