package cost

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/org/fathom-bench/internal/textfile"
)

const maxFileBytes = 32 << 20

// Load overrides prices from a file: either LiteLLM's
// model_prices_and_context_window.json, or TOML in dollars per million tokens.
//
//	[models."llama3.2"]
//	input = 0
//	output = 0
//
// On error, t is unchanged.
func (t *Table) Load(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("reading prices: %w", err)
	}
	defer f.Close()
	data, err := textfile.Read(f, maxFileBytes)
	if err != nil {
		return fmt.Errorf("reading prices: %w", err)
	}
	return t.Parse(path, data)
}

// Parse is like [Table.Load], but reads data. name identifies the file in errors.
func (t *Table) Parse(name string, data []byte) error {
	if len(data) > maxFileBytes {
		return fmt.Errorf("%s: a price file may be at most %d MiB", name, maxFileBytes>>20)
	}
	parse := parseTOML
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		parse = parseLiteLLM
	}
	prices, err := parse(name, data)
	if err != nil {
		return err
	}
	if len(prices) == 0 {
		return fmt.Errorf(`%s: holds no prices; write [models."NAME"] with input and output in dollars per million tokens, or use LiteLLM's file`, name)
	}
	for _, model := range slices.Sorted(maps.Keys(prices)) {
		if err := prices[model].validateRates(); err != nil {
			return fmt.Errorf("%s: model %q: %w", name, model, err)
		}
	}
	for model, price := range prices {
		t.Set(model, price)
	}
	return nil
}

func parseLiteLLM(name string, data []byte) (map[string]Price, error) {
	var file map[string]any
	if err := json.Unmarshal(data, &file); err != nil {
		if line := textfile.FindJSONErrorLine(data, err); line > 0 {
			return nil, fmt.Errorf("%s:%d: %w", name, line, err)
		}
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	delete(file, "sample_spec")
	prices := map[string]Price{}
	for model, entry := range file {
		fields, _ := entry.(map[string]any)
		_, hasInput := fields["input_cost_per_token"].(float64)
		_, hasOutput := fields["output_cost_per_token"].(float64)
		if hasInput && hasOutput {
			prices[model] = parseTieredPrice(fields)
		}
	}
	return prices, nil
}

// parseTieredPrice converts the fields of a LiteLLM entry, including its long-prompt tiers.
func parseTieredPrice(fields map[string]any) Price {
	var thresholds []int64
	for key := range fields {
		_, rest, _ := strings.Cut(key, "_above_")
		digits, ok := strings.CutSuffix(rest, "k_tokens")
		if thousands, err := strconv.ParseInt(digits, 10, 32); ok && err == nil && thousands > 0 {
			thresholds = append(thresholds, thousands)
		}
	}
	slices.Sort(thresholds)
	price := parseRates(fields, "", Price{})
	tier := &price
	for _, thousands := range slices.Compact(thresholds) {
		above := parseRates(fields, fmt.Sprintf("_above_%dk_tokens", thousands), Price{Input: tier.Input, Output: tier.Output})
		tier.UpTo, tier.Above = thousands*1000, &above
		tier = &above
	}
	return price
}

// parseRates returns p updated with the rates in fields whose names end in suffix.
func parseRates(fields map[string]any, suffix string, p Price) Price {
	for key, rate := range map[string]*float64{
		"input_cost_per_token":                      &p.Input,
		"output_cost_per_token":                     &p.Output,
		"output_cost_per_reasoning_token":           &p.Thinking,
		"cache_read_input_token_cost":               &p.Cached,
		"cache_creation_input_token_cost":           &p.CacheWrite,
		"cache_creation_input_token_cost_above_1hr": &p.CacheWriteHour,
	} {
		if perToken, ok := fields[key+suffix].(float64); ok {
			*rate = perToken * 1e6
		}
	}
	return p
}
