package config

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/org/fathom-bench/internal/suites"
)

const (
	commandSuiteTOML  = "[[suite]]\ncommand = 'sh task.sh'\n"
	workloadSuiteTOML = "[[suite]]\nworkload = 'task.json'\n"
)

func loadWithFlags(t *testing.T, entryPoint EntryPoint, fileContent string, args ...string) Config {
	t.Helper()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	read := AddFlags(flags, entryPoint)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	c, err := read()
	if err == nil {
		c, err = c.Parse(strings.NewReader(fileContent))
	}
	if err != nil {
		t.Fatalf("%v: %v", args, err)
	}
	return c
}

func TestConfiguringFlagsKeepFileSuites(t *testing.T) {
	selectingFlags := []string{"go", "scenario", "executor", "command", "run", "results", "workload", "harness"}
	valueByPlaceholder := map[string]string{"": "true", "DURATION": "1s", "I/N": "1/2", "FORMAT": "json", "WHAT": "never", "NAME": "scripted"}
	for _, entryPoint := range []EntryPoint{Bench, Compare, Action} {
		for _, option := range ListOptions() {
			if option.EntryPoints&entryPoint == 0 || slices.Contains(selectingFlags, option.Name) {
				continue
			}
			value, ok := valueByPlaceholder[option.Placeholder]
			if !ok {
				value = "2"
			}
			for _, content := range []string{commandSuiteTOML, commandSuiteTOML + workloadSuiteTOML} {
				c := loadWithFlags(t, entryPoint, content, "--"+option.Name+"="+value)
				hasFileWorkload := slices.ContainsFunc(c.Suites, func(s suites.Spec) bool { return slices.Contains(s.Workloads, "task.json") })
				if !c.HasKind(suites.Command) || hasFileWorkload != strings.Contains(content, workloadSuiteTOML) {
					t.Errorf("entry point %d, --%s: got the suites %+v from %q", entryPoint, option.Name, c.Suites, content)
				}
			}
		}
	}
}

func TestWorkloadFlagsSelectSuitesAndProvider(t *testing.T) {
	for _, test := range []struct {
		entryPoint       EntryPoint
		fileContent      string
		args             string
		expectedKinds    []suites.Kind
		expectedProvider string
	}{
		{Bench, "", "--provider scripted", []suites.Kind{suites.Workload}, "scripted"},
		{Bench, "", "--max-cost-usd 1", []suites.Kind{suites.Workload}, "gemini"},
		{Bench, "", "--ebp", []suites.Kind{suites.Workload}, "gemini"},
		{Compare, "", "--dry-run", []suites.Kind{suites.Go, suites.Workload}, "gemini"},
		{Action, "", "--provider openai", nil, "openai"},
		{Bench, commandSuiteTOML, "--provider scripted", []suites.Kind{suites.Command, suites.Workload}, "scripted"},
		{Bench, commandSuiteTOML, "--ebp", []suites.Kind{suites.Command, suites.Workload}, "scripted"},
		{Bench, commandSuiteTOML, "--max-cost-usd 1 --confirm-cost", []suites.Kind{suites.Command}, "gemini"},
		{Bench, commandSuiteTOML, "--workload all", []suites.Kind{suites.Workload}, "gemini"},
		{Bench, commandSuiteTOML, "--scenario mixed --provider scripted", nil, "scripted"},
		{Compare, commandSuiteTOML, "--provider openai", []suites.Kind{suites.Command}, "openai"},
		{Bench, workloadSuiteTOML, "", []suites.Kind{suites.Workload}, "scripted"},
		{Bench, workloadSuiteTOML, "--sweep --concurrency 3 --ebp --scripted-latency 1ms", []suites.Kind{suites.Workload}, "scripted"},
		{Action, workloadSuiteTOML, "--concurrency 3", []suites.Kind{suites.Workload}, "scripted"},
		{Bench, workloadSuiteTOML, "--max-cost-usd 1", []suites.Kind{suites.Workload}, "gemini"},
	} {
		c := loadWithFlags(t, test.entryPoint, test.fileContent, strings.Fields(test.args)...)
		var kinds []suites.Kind
		for _, s := range c.Suites {
			kinds = append(kinds, s.Kind)
		}
		if !slices.Equal(kinds, test.expectedKinds) || c.Live.Provider != test.expectedProvider {
			t.Errorf("%+v: got %v on %s", test, kinds, c.Live.Provider)
		}
	}
}

func TestMeasuringFlagsOmitWorkloadInputsWithoutWorkloads(t *testing.T) {
	c := loadWithFlags(t, Action, "", "--max-cost-usd=2", "--provider=openai", "--tolerance=5")
	if actual, expected := c.FormatMeasuringFlags(), []string{"--tolerance", "5"}; !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
