package bench

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Live records a run's use of a model provider, warm-ups and both sides included.
type Live struct {
	Provider string `json:"provider"`
	Model    string `json:"model"`
	// Temperature and Seed are nil where the model does not take them.
	Temperature *float64 `json:"temperature"`
	Seed        *int64   `json:"seed"`
	// ReasoningEffort is empty if requests omit it.
	ReasoningEffort string  `json:"reasoning_effort,omitempty"`
	Requests        int     `json:"requests"`
	Retries         int     `json:"retries"`
	SpentUSD        float64 `json:"spent_usd"`
	CeilingUSD      float64 `json:"ceiling_usd"`
}

// An Estimate is what a run of workloads is likely to cost.
type Estimate struct {
	Schema   int    `json:"schema"`
	Provider string `json:"provider"`
	Model    string `json:"model"`
	// InputPrice and OutputPrice are in dollars a million tokens, and Prices specifies where they are from.
	InputPrice  float64    `json:"input_price"`
	OutputPrice float64    `json:"output_price"`
	Prices      string     `json:"prices"`
	Items       []CostItem `json:"workloads"`
	USD         float64    `json:"estimated_usd"`
	CeilingUSD  float64    `json:"ceiling_usd"`
}

// A CostItem is the estimate for one framework on one workload.
type CostItem struct {
	Workload  string `json:"workload"`
	Framework string `json:"framework"`
	// Runs includes warm-ups and both sides. The tokens are those of one run.
	Runs         int   `json:"runs"`
	InputTokens  int64 `json:"input_tokens"`
	OutputTokens int64 `json:"output_tokens"`
	// Measured is set if the token counts come from an earlier run and not from an estimate.
	Measured bool    `json:"measured"`
	USD      float64 `json:"estimated_usd"`
}

// Check returns an error if e.USD exceeds e.CeilingUSD.
func (e *Estimate) Check() error {
	if e.USD > e.CeilingUSD {
		return fmt.Errorf("the estimated cost of %s is above the ceiling of %s, so nothing was sent", FormatDollars(e.USD), FormatDollars(e.CeilingUSD))
	}
	return nil
}

// FormatDollars formats usd with two decimals, or with three significant digits if that is more precise.
func FormatDollars(usd float64) string {
	decimals := 2
	if usd > 0 {
		decimals = max(decimals, 2-int(math.Floor(math.Log10(usd))))
	}
	text := strconv.FormatFloat(usd, 'f', decimals, 64)
	cents := len(text) - decimals + 2
	return "$" + text[:cents] + strings.TrimRight(text[cents:], "0")
}
