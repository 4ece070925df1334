// Package ebp implements adk-bench's External Benchmark Protocol, which runs a workload on any
// agent framework.
//
// A harness is a program that receives a workload file as its last argument, runs the
// workload, prints one [Result] and exits with status 0.
package ebp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/montanaflynn/stats"

	"github.com/org/fathom-bench/internal/jsonerror"
)

// The environment variables that configure a harness. The protocol defines only StartVariable.
// The others are extensions, which a harness may ignore.
const (
	// StartVariable holds the Unix time of the launch, in nanoseconds.
	StartVariable = "BENCH_START_EPOCH_NS"
	// RunsVariable holds the total number of workload runs.
	RunsVariable = "BENCH_RUNS"
	// ConcurrencyVariable holds the number of concurrent runs.
	ConcurrencyVariable = "BENCH_CONCURRENCY"
	// ProviderVariable names the API that serves the model: gemini, openai or anthropic.
	ProviderVariable = "BENCH_PROVIDER"
	// StreamVariable is 1 to request streamed replies, and otherwise 0.
	StreamVariable = "BENCH_STREAM"
	// TemperatureVariable and SeedVariable hold the sampling parameters. Each is empty if the
	// model rejects that parameter.
	TemperatureVariable = "BENCH_TEMPERATURE"
	SeedVariable        = "BENCH_SEED"
	// ReasoningEffortVariable holds the reasoning_effort to send on OpenAI's API. If it is empty, omit the field.
	ReasoningEffortVariable = "BENCH_REASONING_EFFORT"
)

// A Result is the JSON object that a harness prints.
type Result struct {
	Framework string `json:"framework"`
	// Workload is an extension of the protocol that distinguishes the results of several
	// workloads.
	Workload            string         `json:"workload,omitempty"`
	ColdStartUS         uint64         `json:"cold_start_us"`
	FirstLLMCallEpochNS uint64         `json:"first_llm_call_epoch_ns"`
	LoopOverhead        Durations      `json:"loop_overhead"`
	PeakRSSBytes        *uint64        `json:"peak_rss_bytes"`
	Throughput          *float64       `json:"throughput_agents_per_sec"`
	TokenOverhead       *TokenOverhead `json:"token_overhead"`
}

// Durations holds summary statistics, in microseconds.
type Durations struct {
	MinUS    uint64 `json:"min_us"`
	MaxUS    uint64 `json:"max_us"`
	MeanUS   uint64 `json:"mean_us"`
	MedianUS uint64 `json:"median_us"`
	P95US    uint64 `json:"p95_us"`
	P99US    uint64 `json:"p99_us"`
	Count    uint64 `json:"count"`
}

// TokenOverhead divides a run's token count into user content and overhead.
type TokenOverhead struct {
	Total       uint64 `json:"total_tokens"`
	UserContent uint64 `json:"user_content_tokens"`
	Overhead    uint64 `json:"overhead_tokens"`
}

// Summarize returns the summary statistics of nanoseconds. Percentiles use the nearest-rank
// method.
func Summarize(nanoseconds []float64) Durations {
	if len(nanoseconds) == 0 {
		return Durations{}
	}
	// These functions fail only on empty input.
	mean, _ := stats.Mean(nanoseconds)
	median, _ := stats.Median(nanoseconds)
	p95, _ := stats.PercentileNearestRank(nanoseconds, 95)
	p99, _ := stats.PercentileNearestRank(nanoseconds, 99)
	return Durations{
		MinUS: RoundToMicroseconds(slices.Min(nanoseconds)), MaxUS: RoundToMicroseconds(slices.Max(nanoseconds)), MeanUS: RoundToMicroseconds(mean),
		MedianUS: RoundToMicroseconds(median), P95US: RoundToMicroseconds(p95), P99US: RoundToMicroseconds(p99), Count: uint64(len(nanoseconds)),
	}
}

// RoundToMicroseconds converts nanoseconds to the protocol's unsigned unit. Negative values
// become 0.
func RoundToMicroseconds(nanoseconds float64) uint64 {
	return uint64(max(0, nanoseconds)/float64(time.Microsecond) + 0.5)
}

// Parse decodes the result in output, which may have log lines before and after it.
func Parse(output []byte) (Result, error) {
	// Limit the number of candidate lines, because each attempt may scan the rest of output.
	const maxAttempts = 32
	output = bytes.TrimPrefix(output, []byte("\uFEFF"))
	invalidErr, attemptCount := errors.New("there is no JSON object with a framework"), 0
	for end := len(output); end > 0 && attemptCount < maxAttempts; {
		start := bytes.LastIndexByte(output[:end-1], '\n') + 1
		line := bytes.TrimSpace(output[start:end])
		if end = start; !bytes.HasPrefix(line, []byte("{")) {
			continue
		}
		attemptCount++
		var fields map[string]json.RawMessage
		if err := json.NewDecoder(bytes.NewReader(output[start:])).Decode(&fields); err != nil {
			invalidErr = fmt.Errorf("it is not valid JSON: %w", err)
		} else if fields["framework"] != nil {
			return decodeResult(output[start:], fields)
		}
	}
	return Result{}, invalidErr
}

func decodeResult(text []byte, fields map[string]json.RawMessage) (r Result, err error) {
	for _, name := range []string{"cold_start_us", "first_llm_call_epoch_ns", "loop_overhead"} {
		if value := fields[name]; value == nil || string(value) == "null" {
			return r, fmt.Errorf("%s is missing", name)
		}
	}
	err = jsonerror.Explain(json.NewDecoder(bytes.NewReader(text)).Decode(&r), "")
	if err == nil && r.Framework == "" {
		err = errors.New("framework is empty")
	}
	return r, err
}
