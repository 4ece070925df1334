package acceptance

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/github"
	"github.com/org/fathom-bench/report"
)

func TestParseCommandsHandlesMarkdownAndWhitespace(t *testing.T) {
	for body, expected := range map[string][]string{
		"/fathom accept A: why":                           {"A", "why"},
		"Fine.\r\n\r\n /Fathom  Accept `A/b` : x: y \r\n": {"`A/b`", "x: y"},
		"/fathom accept sort::big/n:1: why":               {"sort::big/n:1", "why"},
		"/fathom accept A:":                               {"A", ""},
		"/fathom accept A":                                {"A", ""},
		"```\ncode\n```\n/fathom accept A: why":           {"A", "why"},
		"> /fathom accept A: why":                         nil,
		"Type /fathom accept A: why":                      nil,
		"    /fathom accept A: why":                       nil,
		"```\n/fathom accept A: why\n```":                 nil,
		"~~~\n/fathom accept A: why":                      nil,
		"<!--\n/fathom accept A: why\n-->":                nil,
	} {
		var actual []string
		for _, command := range parseCommands([]github.PullRequestComment{{Body: body}}) {
			pattern, reason, _ := command.selectRows(nil)
			actual = append(actual, pattern, reason)
		}
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("%q (-expected +actual):\n%s", body, diff)
		}
	}
}

func TestPatternMatchesDocumentedForms(t *testing.T) {
	row := bench.Row{Suite: "example.test/codec[linux:arm,1.26]", Variant: "linux/arm, 1.26", Name: "BenchmarkParse/large", Unit: "B/op"}
	for pattern, expected := range map[string]bool{
		"Parse": true, "Parse/large": true, "BenchmarkParse/large": true, `"Parse"`: true, "P*": true, "*": true, "*/large": true,
		"example.test/codec": true, "example.test/codec/Parse": true, "codec": true, "codec/Parse/large": true,
		"codec › Parse/large": true, "codec[mac] › BenchmarkParse": true, "codec (whole suite)": true,
		"Parse/large memory": true, "Parse/large (B/op)": true, "Parse/large allocations": false, "Parse/large time": false,
		"Pars": false, "Benchmark": false, "large": false, "dec": false, "dec › Parse": false, "other › Parse": false, "Parse/small": false, "``": false,
	} {
		if actual := matchesPattern(pattern, row); actual != expected {
			t.Errorf("%s: got %v", pattern, actual)
		}
	}
}

func TestEveryNameInTheCommentSelectsItsOwnRow(t *testing.T) {
	c := &bench.Comparison{Tolerance: 0.1}
	for i, key := range []bench.Key{
		{Suite: "example.test/a/codec", Name: "BenchmarkParse/large"},
		{Suite: "example.test/b/codec", Name: "BenchmarkParse/large"},
		{Suite: "example.test/c/v2[mac]", Name: "BenchmarkSort/n=10#01"},
		{Suite: "sh -c 'echo a: b' | cat", Name: "sort: big > a|b"},
		{Suite: "py", Name: `test_x[a\b?]`},
		{Suite: "py", Name: "uses `code`  twice"},
		{Suite: "py", Name: strings.Repeat("directory/", 6) + "leaf"},
		{Suite: "py", Name: strings.Repeat("long", 100) + "end"},
		{Suite: "tool", Name: "tool"},
	} {
		c.Rows = append(c.Rows, bench.Row{
			Suite: key.Suite, Name: key.Name, Unit: []string{bench.Nanoseconds, "B/op", "widgets/op"}[i%3], Verdict: verdict.Regressed,
			Base: new(1.0), Head: new(2.0), Change: new(100.0 - float64(i)), // the table has the same order
		})
	}
	c.Rows[2].Variant = "mac"
	rows := c.Rows
	var text strings.Builder
	err := report.Comparison(&text, bench.AppendRows(c), report.Options{Format: report.Markdown})
	markdown := text.String()
	cells := regexp.MustCompile("(?m)^\\| (`.*?) \\| ").FindAllStringSubmatch(markdown, -1)
	if err != nil || len(cells) != len(rows) {
		t.Fatalf("%v: expected %d names in:\n%s", err, len(rows), markdown)
	}
	for i, cell := range cells {
		rendered := strings.NewReplacer("`` ", "", " ``", "", "``", "", "<wbr>", "", `\|`, "|").Replace(cell[1])
		for _, name := range []string{cell[1], rendered, strings.ReplaceAll(rendered, "`", "")} {
			command := parseCommands([]github.PullRequestComment{{Body: "/fathom accept " + name + ": why: because"}})[0]
			if _, reason, matched := command.selectRows(rows); len(matched) != 1 || matched[0].Key() != rows[i].Key() || reason != "why: because" {
				t.Errorf("%s matches %d rows, with the reason %q", name, len(matched), reason)
			}
		}
	}
}

func FuzzParseCommands(f *testing.F) {
	f.Add("```\n/fathom accept A: b\n```\n/fathom accept `x` › y*: z\r\n")
	f.Fuzz(func(t *testing.T, body string) {
		for _, command := range parseCommands([]github.PullRequestComment{{Body: body}}) {
			if pattern, reason, _ := command.selectRows([]bench.Row{{Suite: "s", Name: "n"}}); strings.Contains(pattern+reason, "\n") {
				t.Errorf("%+v spans lines", command)
			}
		}
	})
}

func TestBracketsInSuiteNameAreNotAVariantLabel(t *testing.T) {
	row := bench.Row{Suite: "pytest[slow]", Name: "parse"}
	for pattern, expected := range map[string]bool{"pytest[slow]": true, "pytest[slow][mac] › parse": true, "pytest[fast]": false, "pytest": false} {
		if actual := matchesPattern(pattern, row); actual != expected {
			t.Errorf("%s: got %v", pattern, actual)
		}
	}
}
