package config

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/suites"
	"github.com/org/fathom-bench/internal/suites/scenario"
	"github.com/org/fathom-bench/report"
)

// A EntryPoint is a set of entry points at which an option is accepted.
type EntryPoint int

// The entry points: the commands bench, compare and history, the GitHub Action, and fathom.toml.
const (
	Bench EntryPoint = 1 << iota
	Compare
	Action
	File
	History

	// PerRun is for the options that fathom.toml must not set.
	PerRun     = Bench | Compare | Action
	Everywhere = PerRun | File
)

// DefaultFile is the default path of the configuration file.
const DefaultFile = "fathom.toml"

// An Option is one setting.
type Option struct {
	Name string
	// Placeholder is empty for a boolean flag. It also gives the type of the key in fathom.toml.
	Placeholder string
	Default     string
	Help        string
	EntryPoints EntryPoint
	parse       func(*Config, string) error
}

func (o Option) isBoolean() bool { return o.Placeholder == "" }

// ListOptions returns all options, in the order of --help.
func ListOptions() (all []Option) {
	for _, group := range listOptionGroups() {
		all = append(all, group.options...)
	}
	return all
}

// An optionGroup is the options under one heading of --help.
type optionGroup struct {
	heading string
	options []Option
}

func listOptionGroups() []optionGroup {
	return []optionGroup{
		{"What to measure", listSuiteOptions()}, {"How much", listSamplingOptions()}, {"Verdict", listVerdictOptions()},
		{"Output", listOutputOptions()}, {"Agent workloads", listLiveOptions()},
	}
}

// GetHeading returns the heading under which --help lists flag, or "" if flag is not an option.
func GetHeading(flag string) string {
	for _, group := range listOptionGroups() {
		if slices.ContainsFunc(group.options, func(o Option) bool { return o.Name == flag }) {
			return group.heading
		}
	}
	return ""
}

func listSuiteOptions() []Option {
	return []Option{
		{"go", "PACKAGES", "", "Go packages whose benchmarks to run, such as ./codec/... (all, if nothing is selected)", Everywhere,
			func(c *Config, v string) error {
				s := c.ensureSpec(suites.Go)
				s.Packages = append(s.Packages, suites.SplitList(v)...)
				return nil
			}},
		{"tags", "TAGS", "", "build tags for the Go benchmarks", Everywhere,
			func(c *Config, v string) error { c.Tags = strings.Join(suites.SplitList(v), ","); return nil }},
		{"scenario", "NAMES", "", "tool-executor scenarios to run: all, none, or a list", Everywhere, parseScenarios},
		{"executor", "CMD", "", "run the scenarios on this program, which speaks the protocol of fathom exec", Everywhere,
			func(c *Config, v string) error { c.ensureSpec(suites.Executor).Command = v; return nil }},
		{"command", "CMD", "", "time this shell command whole", Everywhere, newCommandParser(suites.Command)},
		{"run", "CMD", "", "run this shell command and read the results that it prints; {name} stands for one benchmark", Everywhere, newCommandParser(suites.Run)},
		{"results", "FILE", "", "read results from this file, which the run command writes if there is one", Everywhere,
			func(c *Config, v string) error {
				c.Suites = append(c.Suites, suites.Spec{Kind: suites.Results, Results: v})
				return nil
			}},
		{"setup", "CMD", "", "shell command to run once in each side's copy of the code", Everywhere,
			func(c *Config, v string) error { c.Setup = v; return nil }},
		{"before", "CMD", "", "shell command to run, untimed, before each run of a command", Everywhere,
			func(c *Config, v string) error { c.Before = v; return nil }},
		{"filter", "REGEX", "", "take only the benchmarks whose NAME or SUITE/NAME matches", Everywhere | History,
			func(c *Config, v string) (err error) { c.Filter, err = regexp.Compile(v); return err }},
		{"config", "FILE", DefaultFile, "read suites, rules and settings from this file", PerRun | History,
			func(c *Config, v string) error { c.File = v; return nil }},
	}
}

func listSamplingOptions() []Option {
	defaults := bench.DefaultOptions()
	return []Option{
		{"iterations", "N", strconv.Itoa(defaults.Iterations), "runs of each workload, and fewest samples of anything else", Everywhere,
			func(c *Config, v string) error { return parseCount(&c.Sampling.Iterations, v, 1) }},
		{"warmup", "N", strconv.Itoa(defaults.Warmup), "samples that each process discards first", Everywhere,
			func(c *Config, v string) error { return parseCount(&c.Sampling.Warmup, v, 0) }},
		{"budget", "DURATION", formatMinutes(defaults.Budget), "time for all measuring", Everywhere,
			func(c *Config, v string) error { return parseDuration(&c.Sampling.Budget, v) }},
		{"timeout", "DURATION", formatMinutes(defaults.Timeout), "time for one sample, set-up included", Everywhere,
			func(c *Config, v string) error { return parseDuration(&c.Sampling.Timeout, v) }},
		{"shard", "I/N", "", "measure part I of N, such as 2/4", PerRun, parseShard},
	}
}

func listVerdictOptions() []Option {
	return []Option{
		{"tolerance", "PERCENT", fmt.Sprint(100 * bench.DefaultOptions().Tolerance), "how much slower is a regression", Everywhere | History,
			func(c *Config, v string) error { return parsePercent(&c.Sampling.Tolerance, v) }},
		{"fail-on", "WHAT", string(FailOnRegression), "what exits with 1: regression, inconclusive or never", Everywhere, parseFailOn},
		{"save-baseline", "NAME", "", "save the results, and the means to run this code again", Bench,
			func(c *Config, v string) error { return parseBaselineName(&c.SaveBaseline, v) }},
		{"check-regression", "NAME", "", "judge this code against a saved baseline or, in the Action, a tag", Bench | Action,
			func(c *Config, v string) error { return parseBaselineName(&c.CheckRegression, v) }},
		{"baseline-dir", "DIR", ".fathom/baselines", "where baselines are kept", Bench | File | History,
			func(c *Config, v string) error { c.BaselineDir = v; return nil }},
	}
}

func listOutputOptions() []Option {
	return []Option{
		{"output", "FORMAT", "table", "table, json, csv, markdown, html or benchfmt", Bench | Compare | History,
			func(c *Config, v string) (err error) { c.Output, err = report.ParseFormat(v); return err }},
		{"output-file", "PATH", "", "write the report here instead of standard output", Bench | Compare | History,
			func(c *Config, v string) error { c.OutputFile = v; return nil }},
		{"profile-dir", "DIR", "", "keep the pprof files of regressed benchmarks here", Bench | Compare,
			func(c *Config, v string) error { c.ProfileDir = v; return nil }},
	}
}

func formatMinutes(d time.Duration) string { return fmt.Sprintf("%gm", d.Minutes()) }

func parseBool(target *bool, text string) error {
	*target = strings.EqualFold(text, "true")
	if !*target && !strings.EqualFold(text, "false") {
		return fmt.Errorf("%q is not true or false", text)
	}
	return nil
}

func parseShard(c *Config, text string) error {
	index, count, _ := strings.Cut(text, "/")
	i, _ := strconv.Atoi(strings.TrimSpace(index))
	n, _ := strconv.Atoi(strings.TrimSpace(count))
	if i < 1 || i > n || n > bench.MaxShardCount {
		return fmt.Errorf("%q is not a part of a whole; write I/N, counting from 1, with N up to %d", text, bench.MaxShardCount)
	}
	c.Sampling.Shard = bench.Shard{Index: i, Count: n}
	return nil
}

func parseScenarios(c *Config, list string) error {
	known := scenario.ListNames()
	c.Scenarios = []string{}
	switch list = strings.ToLower(list); list {
	case "none":
		return nil
	case "all":
		c.Scenarios = known
		return nil
	}
	for _, name := range suites.SplitList(list) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no scenario %q; write all, none, or some of %s", name, strings.Join(known, ", "))
		}
		if !slices.Contains(c.Scenarios, name) {
			c.Scenarios = append(c.Scenarios, name)
		}
	}
	return nil
}

func parseCount(target *int, text string, minimum int) error {
	const maxCount = 100_000
	n, err := strconv.Atoi(text)
	if err != nil || n < minimum || n > maxCount {
		return fmt.Errorf("%q is not a whole number from %d to %d", text, minimum, maxCount)
	}
	*target = n
	return nil
}

func parseDuration(target *time.Duration, text string) error {
	d, err := time.ParseDuration(strings.ToLower(text))
	if err != nil || d <= 0 {
		return fmt.Errorf("%q is not a length of time; write one such as 90s or 10m", text)
	}
	*target = d
	return nil
}

func parsePercent(target *float64, text string) error {
	percent, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, "%")), 64)
	switch {
	case err != nil || math.IsNaN(percent) || math.IsInf(percent, 0):
		return fmt.Errorf("%q is not a number; write a percentage such as 10", text)
	case percent < 0:
		return fmt.Errorf("%q is negative; write a percentage such as 10", text)
	}
	*target = percent / 100
	return nil
}

func parseFailOn(c *Config, text string) error {
	c.FailOn = FailOn(strings.ToLower(text))
	if !slices.Contains([]FailOn{FailOnRegression, FailOnInconclusive, FailOnNever}, c.FailOn) {
		return fmt.Errorf("%q is not regression, inconclusive or never", text)
	}
	return nil
}

func parseBaselineName(target *string, name string) error {
	const maxLength = 60 // escaped, it must still fit a file name
	if len(name) > maxLength || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "-") || strings.HasPrefix(name, "/") ||
		strings.Contains(name, "..") || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%q is not a baseline name; write one of up to %d bytes, such as main or release/1.2", name, maxLength)
	}
	*target = name
	return nil
}
