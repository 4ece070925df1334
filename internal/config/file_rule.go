package config

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/tomltable"
)

func readRule(t tomltable.Table) bench.Rule {
	r := bench.Rule{Place: t.GetPosition("")}
	var impliedMetric string
	newLimitReader := func(target **bench.Bound) func(string) {
		return func(key string) { *target, impliedMetric = readBound(t, key) }
	}
	t.ReadKeys(map[string]func(string){
		"match":  func(key string) { r.Match = t.ReadString(key) },
		"metric": func(key string) { r.Metric = t.ReadString(key) },
		"ignore": func(key string) { r.Ignore = new(t.ReadBool(key)) },
		"max":    newLimitReader(&r.Max),
		"min":    newLimitReader(&r.Min),
		"tolerance": func(key string) {
			if text, ok := t.ReadNumber(key); ok {
				r.Tolerance = new(0.0)
				if err := parsePercent(r.Tolerance, text); err != nil {
					t.Errorf(key, "tolerance %v", err)
				}
			}
		},
		"better": func(key string) {
			if r.Better = bench.Direction(strings.ToLower(t.ReadString(key))); r.Better != "" && r.Better != bench.Lower && r.Better != bench.Higher {
				t.Errorf(key, `better %q is not "lower" or "higher"`, r.Better)
			}
		},
	}, nil)
	if r.Metric == "" {
		r.Metric = impliedMetric
	}
	switch hasLimit := r.Max != nil || r.Min != nil; {
	case t.Err() != nil: // a misspelled key would cause the errors below too
	case hasLimit && r.Metric == "":
		t.Errorf("", `a limit needs a metric, such as metric = "allocs/op", or a time, such as max = "2ms"`)
	case r.Max != nil && r.Min != nil && r.Min.Value > r.Max.Value:
		t.Errorf("min", "min is above max")
	case !hasLimit && r.Tolerance == nil && r.Better == "" && r.Ignore == nil:
		t.Errorf("", "this rule changes nothing; give it tolerance, better, ignore, max or min")
	}
	return r
}

// readBound reads a number in the metric's unit, or a time, which implies the metric.
func readBound(t tomltable.Table, key string) (bound *bench.Bound, metric string) {
	text, ok := t.ReadNumber(key)
	if !ok {
		return nil, ""
	}
	if value, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(value) && !math.IsInf(value, 0) {
		return &bench.Bound{Value: value, Text: strconv.FormatFloat(value, 'f', -1, 64)}, ""
	}
	if d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", ""))); err == nil && d >= 0 {
		return &bench.Bound{Value: float64(d), Text: text}, "time"
	}
	t.Errorf(key, `%s %q is not a number in the metric's unit, or a time such as "2ms"`, key, text)
	return nil, ""
}
