package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/match"
)

// A Rule overrides the tolerance, direction or limits of the metrics that it matches.
type Rule struct {
	// Match is a pattern for [Key.Matches]. Empty matches every name.
	Match string `json:"match,omitempty"`
	// Metric is a unit such as "allocs/op", "time", or the last part of a
	// metric's name such as "loop_overhead". Empty matches every metric.
	Metric string `json:"metric,omitempty"`

	Tolerance *float64  `json:"tolerance,omitempty"`
	Better    Direction `json:"better,omitempty"`
	// Ignore reports a metric without testing it. If Metric is empty, the case is not run.
	Ignore *bool `json:"ignore,omitempty"`
	// Max and Min are limits on head's value, whatever base's is.
	Max *Bound `json:"max,omitempty"`
	Min *Bound `json:"min,omitempty"`

	// Place is the source position of the rule, such as "fathom.toml:12", for messages.
	Place string `json:"-"`
}

// A Bound is a limit: its Value in the metric's unit, and the Text that the user wrote.
type Bound struct {
	Value float64 `json:"value"`
	Text  string  `json:"text"`
}

// Rules apply in order: a later rule overrides the fields that an earlier one set.
type Rules []Rule

// Matches reports whether pattern matches NAME or SUITE/NAME, or a prefix of either that ends before a slash. In
// pattern, * matches any text and ? matches one character.
func (k Key) Matches(pattern string) bool {
	const maxSteps = 100 // for each character, so that no pattern takes exponential time
	for _, name := range []string{k.Name + "/", k.Suite + "/" + k.Name + "/"} {
		if ok, _ := match.MatchLimit(name, pattern+"/*", maxSteps); ok {
			return true
		}
	}
	return false
}

func (r Rule) appliesTo(k Key) bool {
	normalizeUnit := func(unit string) string { return strings.TrimSuffix(strings.ToLower(unit), "/op") }
	metric := normalizeUnit(r.Metric)
	lastSegment := k.Name[strings.LastIndexByte(k.Name, '/')+1:]
	matchesAlias := (metric == "time" && k.Unit == Nanoseconds) || (metric == "bytes" && normalizeUnit(k.Unit) == "b")
	return (metric == "" || metric == normalizeUnit(k.Unit) || metric == normalizeUnit(lastSegment) || matchesAlias) && (r.Match == "" || k.Matches(r.Match))
}

// For returns the combination of all rules that apply to k.
func (rules Rules) For(k Key) (combined Rule) {
	for _, r := range rules {
		if r.appliesTo(k) {
			combined = Rule{
				Tolerance: cmp.Or(r.Tolerance, combined.Tolerance), Better: cmp.Or(r.Better, combined.Better), Ignore: cmp.Or(r.Ignore, combined.Ignore),
				Max: cmp.Or(r.Max, combined.Max), Min: cmp.Or(r.Min, combined.Min),
			}
		}
	}
	return combined
}

// DescribeUnusedRules returns a note for each rule that applies to none of the keys.
func (rules Rules) DescribeUnusedRules(keys []Key) (notes []string) {
	for _, r := range rules {
		if !slices.ContainsFunc(keys, r.appliesTo) {
			notes = append(notes, fmt.Sprintf("The rule at %s matches nothing that was measured.", r.Place))
		}
	}
	return notes
}

// getSkipError returns an error that wraps [ErrSkipped] if the rules ignore the whole named case, and otherwise
// nil.
func (rules Rules) getSkipError(suite, name string) (err error) {
	for _, r := range rules {
		switch {
		case r.Ignore == nil || (r.Match != "" && !(Key{Suite: suite, Name: name}).Matches(r.Match)):
		case !*r.Ignore:
			err = nil // a later rule includes at least one of its metrics again
		case r.Metric == "":
			err = fmt.Errorf("%w: ignored by the rule at %s", ErrSkipped, r.Place)
		}
	}
	return err
}

// Excludes reports whether the rules ignore the whole benchmark of r, and not only one metric.
func (rules Rules) Excludes(r Result) bool { return rules.getSkipError(r.Suite, r.CaseName()) != nil }

// applyToMetric returns m with the direction and kind that r specifies.
func (r Rule) applyToMetric(m Metric) Metric {
	m.Better = cmp.Or(r.Better, m.Better)
	if r.Ignore != nil && *r.Ignore {
		m.Kind = Info
	}
	return m
}

func (r Rule) getTolerance(defaultTolerance float64) float64 {
	return *cmp.Or(r.Tolerance, &defaultTolerance)
}
