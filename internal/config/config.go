// Package config defines every setting once: as a flag, an Action input and a key of fathom.toml.
package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/suites"
	"github.com/org/fathom-bench/report"
)

// Config holds the settings of one run.
type Config struct {
	// Registry lists the kinds of suite that fathom.toml may select.
	Registry suites.Registry
	// Suites holds the selected specs. The built-in scenarios are not among them.
	Suites []suites.Spec
	// Scenarios is nil if the option is not set, and empty for "none".
	Scenarios []string
	// Setup is a shell command that runs once on each side, before the set-up of any suite.
	Setup string
	// Tags and Before are the defaults for the specs that do not set them.
	Tags, Before string
	Filter       *regexp.Regexp

	Sampling bench.Options
	Live     Live

	SaveBaseline    string
	CheckRegression string
	BaselineDir     string
	FailOn          FailOn

	Output     report.Format
	OutputFile string
	ProfileDir string
	// File is the path of the configuration file.
	File string

	entryPoint EntryPoint
	// given holds the unparsed flags or inputs, in the order of Options.
	given []setting
	// fileOptionNames names the options that the file set.
	fileOptionNames []string
}

// A setting is one unparsed value of an option. position is the prefix of an error message about it.
type setting struct {
	Option
	value, position string
}

// FailOn specifies which outcomes exit with 1.
type FailOn string

// The choices of fail-on.
const (
	FailOnRegression   FailOn = "regression"
	FailOnInconclusive FailOn = "inconclusive"
	FailOnNever        FailOn = "never"
)

// NewDefault returns the settings of a run that sets nothing.
func NewDefault() Config {
	c := Config{Registry: suites.NewRegistry()}
	for _, option := range ListOptions() {
		if option.Default == "" {
			continue
		}
		if err := option.parse(&c, option.Default); err != nil {
			panic(err)
		}
	}
	return c
}

// ParseInputs reads the Action's inputs. An empty input counts as unset.
func ParseInputs(input func(name string) string) (Config, error) {
	var given []setting
	for _, option := range ListOptions() {
		if value := strings.TrimSpace(input(option.Name)); value != "" && option.EntryPoints&Action != 0 {
			given = append(given, setting{option, value, "input " + option.Name + ":"})
		}
	}
	return buildConfig(Action, suites.NewRegistry(), file{}, given)
}

// AddFlags defines the flags of the entry point on flags. Call read after parsing them.
func AddFlags(flags *pflag.FlagSet, entryPoint EntryPoint) (read func() (Config, error)) {
	options := slices.DeleteFunc(ListOptions(), func(o Option) bool { return o.EntryPoints&entryPoint == 0 })
	values := make([]flagValue, len(options))
	for i, option := range options {
		values[i].Option = option
		if flag := flags.VarPF(&values[i], option.Name, "", option.Help); option.isBoolean() {
			flag.NoOptDefVal = "true"
		}
	}
	return func() (Config, error) {
		var given []setting
		for _, flag := range values {
			for _, text := range flag.texts {
				given = append(given, setting{flag.Option, strings.TrimSpace(text), "--" + flag.Name + ":"})
			}
		}
		return buildConfig(entryPoint, suites.NewRegistry(), file{}, given)
	}
}

// A flagValue is a [pflag.Value] that collects the unparsed values of a flag.
type flagValue struct {
	Option
	texts []string
}

func (f *flagValue) String() string        { return f.Default }
func (f *flagValue) Set(text string) error { f.texts = append(f.texts, text); return nil }

func (f *flagValue) Type() string {
	if f.isBoolean() {
		return "bool"
	}
	return f.Placeholder
}

// buildConfig applies the defaults, then f, then the flags or inputs in given.
func buildConfig(entryPoint EntryPoint, registry suites.Registry, f file, given []setting) (Config, error) {
	c := NewDefault()
	c.entryPoint, c.Registry, c.given, c.Sampling.Rules = entryPoint, registry, given, f.rules
	var errs []error
	for _, s := range f.settings {
		errs, c.fileOptionNames = append(errs, c.applySetting(s)), append(c.fileOptionNames, s.Name)
	}
	c.Suites = append(mergeResultsIntoRuns(c.Suites), f.suites...)
	fileSuites := c.Suites
	c.Suites = nil
	for _, s := range given {
		errs = append(errs, c.applySetting(s))
	}
	c.Suites = mergeResultsIntoRuns(c.Suites)
	c.selectSuites(fileSuites)
	c.expandConcurrency()
	return c, errors.Join(append(errs, c.applySpecDefaults())...)
}

// applyFile builds the configuration from f and c's flags or inputs, and then
// runs the checks that depend on the suites of both.
func (c Config) applyFile(f file) (Config, error) {
	c, err := buildConfig(c.entryPoint, c.Registry, f, c.given)
	if c.IsGiven("before") && !c.HasKind(suites.Command) && !c.HasKind(suites.Run) {
		err = errors.Join(err, errors.New("before: there is no command or run suite to run it before"))
	}
	return c, errors.Join(err, c.checkLive())
}

func (c *Config) applySetting(s setting) error {
	if s.value == "" {
		return fmt.Errorf("%s the value is empty; write %s", s.position, s.Placeholder)
	}
	if err := s.parse(c, s.value); err != nil {
		return fmt.Errorf("%s %w", s.position, err)
	}
	return nil
}

// GetSamplingOptions returns the sampler's options, with the filter.
func (c Config) GetSamplingOptions() bench.Options {
	opts := c.Sampling
	if c.Filter != nil {
		opts.Filter = func(suite, name string) bool {
			return c.Filter.MatchString(name) || c.Filter.MatchString(suite+"/"+name)
		}
	}
	return opts
}

// IsGiven reports whether a flag or an input set the option.
func (c Config) IsGiven(name string) bool {
	return slices.ContainsFunc(c.given, func(s setting) bool { return s.Name == name })
}

// IsSet reports whether a flag, an input or the file set the option.
func (c Config) IsSet(name string) bool {
	return c.IsGiven(name) || slices.Contains(c.fileOptionNames, name)
}

// HasSelectionFlags reports whether flags or inputs may restrict the run to some of the project's suites.
func (c Config) HasSelectionFlags() bool {
	return slices.ContainsFunc([]string{"go", "scenario", "executor", "command", "run", "results", "workload", "harness", "provider", "config"}, c.IsGiven)
}

// FormatMeasuringFlags returns the flags with which fathom compare would measure and judge as c does.
func (c Config) FormatMeasuringFlags() (args []string) {
	for _, s := range c.given {
		switch {
		case s.EntryPoints&Compare == 0 || s.EntryPoints&Action == 0 || s.Name == "shard" || (s.value == s.Default && !slices.Contains(c.fileOptionNames, s.Name)):
		case !c.HasKind(suites.Workload) && isLiveOption(s.Name): // on the command line it could select the built-in workloads
		case s.isBoolean():
			args = append(args, "--"+s.Name+"="+s.value)
		default:
			args = append(args, "--"+s.Name, s.value)
		}
	}
	return args
}
