package config

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/org/fathom-bench/bench"
)

func TestEmptyInputsGiveDefaultOptions(t *testing.T) {
	c, err := ParseInputs(func(string) string { return " \n" })
	actual, expected := c.Sampling, bench.DefaultOptions()
	if err != nil || actual.Tolerance != expected.Tolerance || actual.Budget != expected.Budget || actual.Timeout != expected.Timeout ||
		actual.Iterations != expected.Iterations || actual.Warmup != expected.Warmup || c.Scenarios != nil || len(c.FormatMeasuringFlags()) > 0 {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestInputsRoundTripThroughFlags(t *testing.T) {
	inputs := map[string]string{"tolerance": "7.5 %", "scenario": "Mixed, dispatch,mixed", "go": "./a\r\n./b/...", "budget": "90S", "fail-on": "Never"}
	fromInputs, err := ParseInputs(func(name string) string { return inputs[name] })
	if err != nil {
		t.Fatal(err)
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	read := AddFlags(flags, Compare)
	if err := flags.Parse(fromInputs.FormatMeasuringFlags()); err != nil {
		t.Fatal(err)
	}
	fromFlags, err := read()
	for _, c := range []Config{fromInputs, fromFlags} {
		if err != nil || c.Sampling.Tolerance != 0.075 || c.Sampling.Budget != 90*time.Second || c.FailOn != FailOnNever ||
			!slices.Equal(c.Scenarios, []string{"mixed", "dispatch"}) || !slices.Equal(c.Suites[0].Packages, []string{"./a", "./b/..."}) {
			t.Errorf("got %+v, %v", c, err)
		}
	}
}

func TestErrorNamesEveryInvalidInput(t *testing.T) {
	_, err := ParseInputs(func(name string) string { return map[string]string{"tolerance": "7,5", "warmup": "-1"}[name] })
	if err == nil || !strings.Contains(err.Error(), `input tolerance: "7,5"`) || !strings.Contains(err.Error(), `input warmup: "-1"`) {
		t.Errorf("got %v", err)
	}
}
