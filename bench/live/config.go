package live

import (
	"cmp"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/bench/live/provider"
)

// The providers.
const (
	Gemini    = string(provider.Gemini)
	OpenAI    = string(provider.OpenAI) // or any server with a compatible chat completions API
	Anthropic = string(provider.Anthropic)
	Scripted  = "scripted" // a free loopback server that replies from the workload
)

// Providers lists the providers, the default first.
func Providers() []string { return []string{Gemini, OpenAI, Anthropic, Scripted} }

// MaxConcurrency is the maximum number of concurrent agents.
const MaxConcurrency = 256

// Config selects the provider, the model and the cost ceiling. Start from [DefaultConfig].
type Config struct {
	// Options holds Iterations and Warmup, which count launches of each agent.
	bench.Options
	Provider string
	// Model is the model name, or empty for the provider's default. Workload.Model is ignored.
	Model string
	// MaxCostUSD is a hard limit on the total cost of all requests.
	MaxCostUSD float64
	// Prices is the price table, or nil for the built-in prices.
	Prices *cost.Table
	// Concurrency lists the numbers of concurrent agents at which to measure throughput.
	Concurrency []int
	Stream      bool
	// ScriptedLatency is the response time of the scripted provider.
	ScriptedLatency time.Duration
	// Harnesses are the other frameworks that [RunAll] runs.
	Harnesses []ebp.Harness
	// Env holds the provider's API key and base URL. Nil means the environment of this
	// process.
	Env []string
}

// DefaultConfig returns a configuration for 10 iterations on Gemini with a cost ceiling of $1.
func DefaultConfig() Config {
	return Config{Options: bench.DefaultOptions(), Provider: Gemini, MaxCostUSD: 1}
}

// Paid reports whether c.Provider is not the scripted provider.
func (c Config) Paid() bool { return c.Provider != Scripted }

// ModelName returns the model, or the provider's default.
func (c Config) ModelName() string {
	defaults := map[string]string{Gemini: "gemini-3.5-flash-lite", OpenAI: "gpt-6-luna", Anthropic: "claude-haiku-4-5", Scripted: Scripted}
	return cmp.Or(c.Model, defaults[c.Provider])
}

// selectWire returns the protocol of c.Provider. For the scripted provider it is the protocol
// of c.Model's vendor.
func (c Config) selectWire() provider.Wire {
	switch {
	case c.Paid():
		return provider.Wire(c.Provider)
	case strings.HasPrefix(c.Model, "gemini"):
		return provider.Gemini
	case strings.HasPrefix(c.Model, "claude"):
		return provider.Anthropic
	}
	return provider.OpenAI
}
