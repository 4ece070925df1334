package config

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/suites"
	"github.com/org/fathom-bench/internal/suites/mcp"
)

const example = `tolerance = 5
budget = "2m"
go = ["./codec/...", "./store"]

[[suite]]
name = "cli"
command = "./app big.csv"
setup = "make"
dir = "cli"
env = { THREADS = 2, Mode = "fast" }

[[suite]]
run = "pytest --benchmark-json out.json"
results = "out.json"

[[suite]]
mcp = "node server.js"
[[suite.batch]]
calls = [{ tool = "read", arguments = { Path = "a" }, times = 2 }]

[[rule]]
match = "Parse*"
max = "2ms"
`

func loadForBench(text string, args ...string) (Config, error) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	read := AddFlags(flags, Bench)
	if err := flags.Parse(args); err != nil {
		return Config{}, err
	}
	c, err := read()
	if err != nil {
		return c, err
	}
	return c.Parse(strings.NewReader(text))
}

func TestSyntaxErrorNamesNoBreakSpace(t *testing.T) {
	_, err := NewDefault().Parse(strings.NewReader("tolerance =\u00a05\n"))
	if err == nil || !strings.Contains(err.Error(), "no-break space") {
		t.Errorf("got %v", err)
	}
}

func TestFileIgnoresBOMLineEndingsAndKeyCase(t *testing.T) {
	call := mcp.Call{Tool: "read", Arguments: map[string]any{"Path": "a"}}
	expected := []suites.Spec{
		{Kind: suites.Go, Packages: []string{"./codec/...", "./store"}},
		{Kind: suites.Command, Name: "cli", Command: "./app big.csv", Setup: "make", Dir: "cli", Env: []string{"Mode=fast", "THREADS=2"}},
		{Kind: suites.Run, Name: "run", Command: "pytest --benchmark-json out.json", Results: "out.json"},
		{Kind: suites.MCP, Name: "mcp", Command: "node server.js", Batches: []mcp.Batch{{Name: "batch-1", Calls: []mcp.Call{call, call}}}},
	}
	rules := bench.Rules{{Match: "Parse*", Metric: "time", Max: &bench.Bound{Value: 2e6, Text: "2ms"}, Place: "fathom.toml:21"}}
	for _, text := range []string{
		example,
		"\ufeff" + strings.ReplaceAll(example, "\n", "\r\n"),
		strings.NewReplacer("tolerance = 5", `Tolerance = "5%"`, "[[rule]]", "[[Rule]]", "setup", "SETUP").Replace(example),
	} {
		c, err := loadForBench(text)
		if diff := cmp.Diff(expected, c.Suites) + cmp.Diff(rules, c.Sampling.Rules); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
		if c.Sampling.Tolerance != 0.05 || c.Sampling.Budget != 2*time.Minute {
			t.Errorf("got %+v", c.Sampling)
		}
	}
}

func TestFlagsOverrideFileSettingsAndSuites(t *testing.T) {
	c, err := loadForBench(example, "--tolerance", "10", "--command", "./a", "--command", "./b")
	expected := []suites.Spec{{Kind: suites.Command, Name: "command", Command: "./a"}, {Kind: suites.Command, Name: "command-2", Command: "./b"}}
	if err != nil || c.Sampling.Tolerance != 0.1 || !cmp.Equal(c.Suites, expected) || len(c.Sampling.Rules) != 1 {
		t.Errorf("got %+v, %v", c, err)
	}
	if got := strings.Join(c.FormatMeasuringFlags(), " "); got != "--command ./a --command ./b --tolerance 10" {
		t.Errorf("got %q", got)
	}
}

func TestFileErrorsNameLineAndFix(t *testing.T) {
	for text, expected := range map[string]string{
		"\ntolarance = 5":              `fathom.toml:2: unknown key "tolarance"; did you mean "tolerance"?`,
		"\n\ntolerance = \"ten\"":      `fathom.toml:3: tolerance "ten" is not a number; write a percentage such as 10`,
		"tolerance = true":             `fathom.toml:1: tolerance is true or false; write a number`,
		"budget = 10":                  `fathom.toml:1: budget "10" is not a length of time`,
		"setup = 3":                    `fathom.toml:1: setup is a number; write text in quotes`,
		"tolerance = 1\nTolerance = 2": `fathom.toml:2: tolerance is set twice`,
		"output = \"json\"":            `fathom.toml:1: output belongs to one run`,
		"[[suites]]\ngo = \".\"":       `fathom.toml:1: unknown key "suites"; did you mean "suite"?`,
		"[suite]\ngo = \".\"":          `fathom.toml:1: suite is a table; write each one under its own [[suite]]`,
		"[[suite]]\ngo = \".\"\n[[suite]]\ncomand = \"x\"":   `fathom.toml:4: unknown key "comand"; did you mean "command"?`,
		"[[suite]]\ngo = \".\"\n[[suite]]\nname = \"x\"":     `fathom.toml:3: this suite selects nothing`,
		"[[suite]]\ngo = \".\"\nrun = \"x\"":                 `fathom.toml:1: this suite has both go and run`,
		"[[suite]]\ngo = \".\"\nbefore = \"x\"":              `fathom.toml:3: before does nothing in a suite of the kind go`,
		"[[suite]]\ngo = \".\"\nbudget = \"1m\"":             `fathom.toml:3: budget applies to the whole run`,
		"[[suite]]\ngo = \".\"\ndir = \"../x\"":              `fathom.toml:3: dir`,
		"[[suite]]\nmcp = \"x\"":                             `fathom.toml:1: this MCP suite calls no tool`,
		"[[rule]]\nmatch = \"x\"":                            `fathom.toml:1: this rule changes nothing`,
		"[[rule]]\nmax = 5":                                  `fathom.toml:1: a limit needs a metric`,
		"[[rule]]\nmetric = \"B/op\"\nmax = nan":             `fathom.toml:3: max "NaN" is not a number`,
		"[[rule]]\nbetter = \"faster\"":                      `fathom.toml:2: better "faster" is not`,
		"[[rule]]\nignore = \"yes\"":                         `fathom.toml:2: ignore is text; write true or false`,
		"rule = [\n{ ignore = true },\n{ ignor = true },\n]": `fathom.toml:3: unknown key "ignor"`,
		"go = \".\"\nBuild succeeded":                        `fathom.toml:2: not valid TOML`,
		"a = " + strings.Repeat("[", 200_000):                `fathom.toml:1: not valid TOML`,
		strings.Repeat("#", maxFileBytes+1):                  `larger than the 256 KiB`,
		"[[suite]]\nmcp = \"x\"\n[[suite.batch]]\ncalls = [\n{ tool = \"a\" },\n{ tool = \"b\", argments = {} },\n]": `fathom.toml:6: unknown key "argments"; did you mean "arguments"?`,
	} {
		if _, err := loadForBench(text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.60q: got %.200v, expected %s", text, err, expected)
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add(example)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := loadForBench(text)
		for _, s := range c.Suites {
			if err == nil && s.Kind == "" {
				t.Errorf("accepted %+v", s)
			}
		}
	})
}

func TestFileRejectsOverlongDottedKey(t *testing.T) {
	_, err := loadForBench(strings.Repeat("a.", 120_000) + "a = 1")
	if err == nil || !strings.HasPrefix(err.Error(), "fathom.toml: a key is longer") {
		t.Errorf("got %v", err)
	}
}
