package config

import (
	"slices"

	"github.com/org/fathom-bench/bench/live"
	"github.com/org/fathom-bench/internal/suites"
)

// selectSuites completes c.Suites, which holds the suites that flags or inputs
// selected, and chooses the provider. Only a flag that selects a suite replaces
// fileSuites; a flag that configures workloads never removes one.
func (c *Config) selectSuites(fileSuites []suites.Spec) {
	allowsPaidProvider := c.hasProviderFlag() || c.hasCostFlag() || c.IsGiven("workload") || c.IsGiven("harness") ||
		(c.hasMeasurementFlag() && len(fileSuites) == 0)
	if !allowsPaidProvider {
		c.Live.Provider = live.Scripted
	}
	if len(c.Suites) > 0 {
		return
	}
	selectsScenarios := c.IsGiven("scenario") && len(c.Scenarios) > 0
	// In fathom bench, --scenario selects suites.
	c.Suites = slices.DeleteFunc(fileSuites, func(s suites.Spec) bool {
		return c.entryPoint == Bench && selectsScenarios && s.Kind != suites.Executor
	})
	if selectsScenarios || !c.impliesWorkloads() {
		return
	}
	if c.entryPoint == Compare && len(c.Suites) == 0 {
		c.ensureSpec(suites.Go) // the default suite must still be judged
	}
	c.ensureSpec(suites.Workload)
}

// impliesWorkloads reports whether the built-in workloads run if c.Suites has no workload.
func (c Config) impliesWorkloads() bool {
	hasWorkloadFlag := c.hasProviderFlag() || c.hasMeasurementFlag()
	switch {
	case c.entryPoint == Action:
		return false
	case len(c.Suites) == 0:
		return hasWorkloadFlag || c.hasCostFlag()
	}
	// Built-in workloads never affect the verdict of fathom compare, and a cost limit must not add spending.
	return c.entryPoint == Bench && hasWorkloadFlag
}

// hasProviderFlag reports whether a flag or an input names the model to call, or requests its price.
func (c Config) hasProviderFlag() bool {
	return c.IsGiven("provider") || c.IsGiven("model") || c.Live.DryRun
}

// hasCostFlag reports whether a flag or an input limits spending.
func (c Config) hasCostFlag() bool { return c.IsGiven("max-cost-usd") || c.Live.ConfirmCost }

// hasMeasurementFlag reports whether a flag or an input requests a measurement that only workloads produce.
func (c Config) hasMeasurementFlag() bool {
	return c.Live.EBP || c.IsGiven("concurrency") || (c.Live.sweep && c.IsGiven("sweep"))
}
