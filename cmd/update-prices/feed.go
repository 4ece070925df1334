package main

import (
	"crypto/sha256"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench/live/cost"
)

// A feed is the part of genai-prices' v3 data that a price file needs.
type feed struct {
	Providers []struct {
		ID     string      `json:"id"`
		Models []feedModel `json:"models"`
	} `json:"providers"`
}

type feedModel struct {
	ID     string        `json:"id"`
	Match  nameMatcher   `json:"match"`
	Prices priceSchedule `json:"prices"`
}

// A nameMatcher omits the feed's prefix and pattern rules, which could give a
// new, more expensive model the price of an older one.
type nameMatcher struct {
	Equals string        `json:"equals"`
	Or     []nameMatcher `json:"or"`
}

// A priceSchedule lists a model's prices. The last entry whose constraint holds applies.
type priceSchedule []scheduledPrice

type scheduledPrice struct {
	Constraint struct {
		StartDate string `json:"start_date"`
		StartTime string `json:"start_time"`
	} `json:"constraint"`
	Rates map[string]tieredRate `json:"prices"`
}

// UnmarshalJSON accepts a list of entries, or the rates of one unconstrained entry.
func (s *priceSchedule) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]scheduledPrice)(s))
	}
	*s = make(priceSchedule, 1)
	return json.Unmarshal(data, &(*s)[0].Rates)
}

// A tieredRate is Base, or the Price of the tier with the highest Start that the prompt's token count exceeds.
type tieredRate struct {
	Base  float64 `json:"base"`
	Tiers []struct {
		Start int64   `json:"start"`
		Price float64 `json:"price"`
	} `json:"tiers"`
}

// UnmarshalJSON accepts an object with tiers, or a number.
func (r *tieredRate) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		type withoutMethods tieredRate
		return json.Unmarshal(data, (*withoutMethods)(r))
	}
	return json.Unmarshal(data, &r.Base)
}

// isPositive reports whether r is above zero for every prompt length.
func (r tieredRate) isPositive() bool {
	minRate := r.Base
	for _, tier := range r.Tiers {
		minRate = min(minRate, tier.Price)
	}
	return minRate > 0
}

// getRateAbove returns the rate for a prompt of threshold+1 tokens.
func (r tieredRate) getRateAbove(threshold int64) float64 {
	rate, highestStart := r.Base, int64(0)
	for _, tier := range r.Tiers {
		if tier.Start <= threshold && tier.Start >= highestStart {
			rate, highestStart = tier.Price, tier.Start
		}
	}
	return rate
}

// convertFeed returns the standard-tier prices in data that apply from date, which has the form YYYY-MM-DD.
func convertFeed(data []byte, date string) (cost.File, error) {
	var source feed
	if err := json.Unmarshal(data, &source); err != nil {
		return cost.File{}, fmt.Errorf("not genai-prices' v3 data: %w", err)
	}
	file := cost.File{
		Schema: cost.FileSchema,
		Source: cost.FileSource{
			Name: "pydantic/genai-prices", URL: "https://github.com/pydantic/genai-prices", License: "MIT, Copyright (c) Pydantic Services Inc.",
			Version: fmt.Sprintf("v3, sha256:%.8x", sha256.Sum256(data)), Date: date,
		},
		Models: map[string]cost.FileModel{},
	}

	for _, provider := range source.Providers {
		for _, model := range provider.Models {
			if err := model.Prices.checkDates(); err != nil {
				return cost.File{}, fmt.Errorf("model %q: %w", model.ID, err)
			}
			// Google also lists other vendors' models on Vertex AI, and OpenAI open models that only other servers host.
			isSupported := provider.ID == "anthropic" ||
				(provider.ID == "google" && strings.HasPrefix(model.ID, "gemini-")) ||
				(provider.ID == "openai" && !strings.HasPrefix(model.ID, "gpt-oss"))
			if schedule := model.Prices.dropExpired(date); isSupported && schedule.isBoundedByTextTokens() {
				file.Models[model.ID] = schedule.buildEntry(model.listAliases())
			}
		}
	}
	return file, nil
}

func (m feedModel) listAliases() (aliases []string) {
	for _, matcher := range append(m.Match.Or, m.Match) {
		if matcher.Equals != "" && matcher.Equals != m.ID {
			aliases = append(aliases, matcher.Equals)
		}
	}
	return aliases
}

// checkDates requires the format in which dates sort as strings.
func (s priceSchedule) checkDates() error {
	for _, entry := range s {
		startDate := entry.Constraint.StartDate
		if _, err := time.Parse(time.DateOnly, startDate); err != nil && startDate != "" {
			return fmt.Errorf("start_date %q is not in the format YYYY-MM-DD", startDate)
		}
	}
	return nil
}

// dropExpired returns the entries that can apply on or after date.
func (s priceSchedule) dropExpired(date string) priceSchedule {
	for i, entry := range slices.Backward(s) {
		if entry.Constraint.StartTime == "" && entry.Constraint.StartDate <= date {
			return s[i:]
		}
	}
	return s
}

// isBoundedByTextTokens reports whether text token counts determine the cost of
// every request that the meter forwards. Otherwise the cost ceiling could not hold.
func (s priceSchedule) isBoundedByTextTokens() bool {
	knownRates := []string{
		"input_mtok", "output_mtok", "output_reasoning_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok",
		// The meter refuses media input and server-side tools.
		"input_audio_mtok", "input_image_mtok", "input_video_mtok", "cache_audio_read_mtok", "cache_image_read_mtok", "cache_video_read_mtok",
		"web_searches_kcount", "storage_searches_kcount",
	}
	for _, entry := range s {
		if !entry.Rates["input_mtok"].isPositive() || !entry.Rates["output_mtok"].isPositive() {
			return false
		}
		for name := range entry.Rates {
			if !slices.Contains(knownRates, name) {
				return false
			}
		}
	}
	return len(s) > 0
}

func (s priceSchedule) buildEntry(aliases []string) cost.FileModel {
	var thresholds []int64
	for _, entry := range s {
		for _, rate := range entry.Rates {
			for _, tier := range rate.Tiers {
				thresholds = append(thresholds, tier.Start)
			}
		}
	}
	slices.Sort(thresholds)
	model := cost.FileModel{FileRates: s.getMaxRatesAbove(0), Aliases: aliases}
	for _, threshold := range slices.Compact(thresholds) {
		model.Tiers = append(model.Tiers, cost.FileTier{Above: threshold, FileRates: s.getMaxRatesAbove(threshold)})
	}
	return model
}

// getMaxRatesAbove returns each rate's maximum over s for a prompt of
// threshold+1 tokens, so that the cost ceiling holds after an announced increase.
func (s priceSchedule) getMaxRatesAbove(threshold int64) cost.FileRates {
	getMaxRate := func(name string) (maxRate float64) {
		for _, entry := range s {
			maxRate = max(maxRate, entry.Rates[name].getRateAbove(threshold))
		}
		return maxRate
	}
	return cost.FileRates{
		Input: new(getMaxRate("input_mtok")), Output: new(getMaxRate("output_mtok")), Thinking: getMaxRate("output_reasoning_mtok"),
		Cached: getMaxRate("cache_read_mtok"), CacheWrite: getMaxRate("cache_write_mtok"), CacheWriteHour: getMaxRate("cache_write_1h_mtok"),
	}
}
