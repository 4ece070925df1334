package report

import (
	"encoding/csv"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
)

func listSpecialStrings() []string {
	return []string{
		"@octocat", "#12", "GH-12", "deadbeef", "http://x.test", "www.x.test", "a@x.test", ":smile:", "[a](b)", "![a](b)", "[^1]",
		"<img src=x>", `"><img src=x>`, "</title></script></noscript>", "%s", "</details>", "<!--", "&commat;", "*a*", "_a_", "~a~", "$a$", "# ", "> ", "- ", "1. ", "---", "===",
		"|", `\`, `\|`, "`", "``", "```", strings.Repeat("`", 90), "\n```\n", "\n", "\r", "\t", " ", "/", "a", strings.Repeat("long/", 9),
		"\x1b[2J", "\u009b", "\u202e", "\u2028", "\x00", "\xff", "::error::", "##[error]", "=1+1", "+", "-", ";", ",", `"`, ":", ".", "界",
	}
}

// newComparisonWithText returns a comparison with s in every string field that a report shows.
func newComparisonWithText(s string) *bench.Comparison {
	c := newComparison(bench.Error)
	for _, v := range []verdict.Verdict{
		verdict.Regressed, verdict.Failed, verdict.Unmeasured, verdict.Broken, verdict.Accepted, verdict.Inconclusive, verdict.Removed,
		verdict.Improved, "changed slightly", verdict.Unchanged, verdict.Added, verdict.Skipped, verdict.Identical, verdict.Info, verdict.Verdict(s + "?"),
	} {
		r := newTimeRow(s, s+string(v), 100, 0.01, 0.02, v)
		r.Unit, r.Reason, r.Output, r.Method, r.Better, r.Mode = s, s, s, bench.Method(s), bench.Direction(s), bench.Limit
		if v == verdict.Info {
			r.Mode = ""
		}
		if v == verdict.Accepted {
			r.Acceptance = &bench.Acceptance{By: s, Reason: s}
		}
		f := bench.Function{Name: s, Base: 1, Head: 2}
		r.Cause = &bench.Cause{Summary: s, Unit: s, Functions: []bench.Function{f}, Lines: []bench.Line{{File: s, Message: s}}, Flame: &bench.Frame{Function: f}}
		r.Trend = &bench.Trend{CPU: s + string(v), Points: []bench.Point{{Commit: s}, {Commit: s}}, Steps: []bench.Step{{At: 1}}, Creep: &bench.Step{}}
		r.Framework, r.BaseSamples = s+string(v), []float64{1, 2}
		c.Rows = append(c.Rows, r, newRowWithoutValues("other", string(v), v, s, ""))
	}
	c.Base, c.Head, c.Baseline, c.Notes, c.Reproduce = s, s, s, []string{s}, []string{s}
	c.Live = &bench.Live{Provider: s, Model: s}
	c.Host.OS, c.Host.CPU, c.Host.Toolchain = s, s, s
	c.Runner = &bench.Runner{BaselineCPU: s, Relative: 2, Results: []bench.Result{{Suite: s, Name: s, Unit: s}}}
	return c
}

// stripMarkdownCode returns the lines of markdown without code spans, code blocks and the
// renderer's own markup.
func stripMarkdownCode(markdown string) []string {
	rendererMarkup := regexp.MustCompile(`^#+ |^- |^\|[-:|]+$|^</?details>$|^<summary>|</summary>$|<code>[^<]*</code>|<wbr>|\$0\.00|\*\*[^*]+\*\*`)
	closesFence, ticks := regexp.MustCompile("^ {0,3}```"), regexp.MustCompile("`+")
	var lines []string
	fenced := false
	for line := range strings.SplitSeq(markdown, "\n") {
		if line == "```text" && !fenced || line == "```sh" && !fenced || fenced && closesFence.MatchString(line) {
			fenced = !fenced
			continue
		} else if fenced {
			continue
		}
		if !strings.HasPrefix(line, "<summary>") {
			kept, from, runs := "", 0, ticks.FindAllStringIndex(line, -1)
			for i := 0; i < len(runs); i++ {
				for j, size := i+1, runs[i][1]-runs[i][0]; j < len(runs) && size <= 80; j++ {
					if runs[j][1]-runs[j][0] == size {
						kept, from, i = kept+line[from:runs[i][0]]+"□", runs[j][1], j
						break
					}
				}
			}
			line = kept + line[from:]
		}
		lines = append(lines, rendererMarkup.ReplaceAllString(line, ""))
	}
	return lines
}

func assertTextIsEscaped(t *testing.T, s string) {
	c := newComparisonWithText(s)
	logCommand := regexp.MustCompile(`(?m)^\s*::|##\[`)
	out := map[Format]string{}
	h := &bench.History{Name: s, Notes: c.Notes}
	for _, r := range []bench.Row{c.Rows[0], c.Rows[2]} {
		h.Series = append(h.Series, bench.HistorySeries{Suite: r.Suite, Metric: r.Metric, Trend: *r.Trend})
	}
	assertOnlyTrustedMarkup(t, renderToString(t, Comparison, c, Options{Format: HTML}))
	assertOnlyTrustedMarkup(t, renderToString(t, History, h, Options{Format: HTML}))
	for _, f := range []Format{Table, Markdown, CSV, Benchfmt} {
		out[f] = renderToString(t, Comparison, c, Options{Format: f, Width: 60})
		if f == Table || f == Markdown {
			out[f] += "\n" + renderToString(t, History, h, Options{Format: f, Width: 60})
		}
		isControl := func(r rune) bool { return r != '\n' && r != '\u00a0' && !unicode.IsPrint(r) }
		if !utf8.ValidString(out[f]) || strings.ContainsFunc(out[f], isControl) || logCommand.MatchString(out[f]) {
			t.Fatalf("%q controls the terminal or the log in %s:\n%q", s, f, out[f])
		}
	}

	readSamples(t, out[Benchfmt])

	active := regexp.MustCompile("[][@#<>&*_~$`\\\\]|://|www\\.|GH-\\d|[0-9a-f]{7}|:\\w+:|^(\\d+[.)]|[-+=]+)( |$)")
	for _, line := range stripMarkdownCode(out[Markdown]) {
		if found := active.FindString(line); found != "" {
			t.Fatalf("%q leaves %q active in %q", s, found, line)
		}
	}
	cells := 0
	for line := range strings.SplitSeq(out[Markdown], "\n") {
		n := strings.Count(line, "|") - strings.Count(line, `\|`)
		if cells == 0 && strings.HasPrefix(line, "| ") || line == "" {
			cells = n
		} else if cells > 0 && n != cells {
			t.Fatalf("%q breaks the table row %q", s, line)
		}
	}

	records, err := csv.NewReader(strings.NewReader(out[CSV])).ReadAll()
	if err != nil || len(records) != 1+len(c.Rows) {
		t.Fatalf("%q gives %d CSV records: %v", s, len(records), err)
	}
	formula := regexp.MustCompile(`(^|;) *[-=+@]`)
	for _, record := range records {
		for _, cell := range append(record[:4:4], record[9:]...) {
			if formula.MatchString(cell) {
				t.Fatalf("%q gives the formula %q", s, cell)
			}
		}
	}
}

func TestUntrustedTextIsEscapedInEveryFormat(t *testing.T) {
	pieces, random := listSpecialStrings(), rand.New(rand.NewPCG(1, 2))
	for _, piece := range pieces {
		assertTextIsEscaped(t, piece)
	}
	for range 40 {
		var s string
		for range 2 + random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		assertTextIsEscaped(t, s)
	}
}

func FuzzUntrustedTextIsEscaped(f *testing.F) {
	f.Add(strings.Join(listSpecialStrings(), ""))
	f.Add("see GH-1, @a or `b|c`")
	f.Fuzz(assertTextIsEscaped)
}

// randomizeValue sets the numbers in v to boundary values, and randomly clears pointers and
// truncates slices.
func randomizeValue(v reflect.Value, random *rand.Rand) {
	floats := []float64{0, 1, -1, 0.5, 1e-320, math.MaxFloat64, -math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN()}
	ints := []int64{0, 1, -1, 2, 39, 40, math.MaxInt64, math.MinInt64}
	switch v.Kind() {
	case reflect.Float64:
		if random.IntN(2) == 0 {
			v.SetFloat(floats[random.IntN(len(floats))])
		}
	case reflect.Int, reflect.Int64:
		v.SetInt(ints[random.IntN(len(ints))])
	case reflect.Pointer:
		if random.IntN(8) == 0 {
			v.SetZero()
		} else if !v.IsNil() {
			randomizeValue(v.Elem(), random)
		}
	case reflect.Slice:
		if random.IntN(8) == 0 {
			v.SetLen(min(v.Len(), random.IntN(3)))
		}
		for i := range v.Len() {
			randomizeValue(v.Index(i), random)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				randomizeValue(value, random)
			}
		}
	}
}

func TestRenderingAcceptsBoundaryValues(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 60 {
		c, r, h := newAnnotatedComparison(), newWorkloadResults(), newHistory()
		c.Runner = &bench.Runner{Results: newScenarioResults()}
		for _, v := range []any{c, r, h} {
			randomizeValue(reflect.ValueOf(v).Elem(), random)
		}
		for _, f := range []Format{Table, Markdown, CSV, HTML} {
			o := Options{Format: f, Width: 20 + random.IntN(80), MaxBytes: 65535}
			for _, actual := range []string{renderToString(t, Comparison, c, o), renderToString(t, Results, r, o), renderToString(t, History, h, o)} {
				if f == HTML {
					assertOnlyTrustedMarkup(t, actual)
				}
			}
		}
	}
}

func TestLongValueDoesNotDisplaceRegressions(t *testing.T) {
	c := newComparisonWithText(strings.Repeat("x/y\n", 10000))
	c.Reproduce = nil
	if actual := renderToString(t, Comparison, c, Options{Format: Markdown, MaxBytes: 65535}); !strings.Contains(actual, "### Regressions\n\n| Benchmark") {
		t.Errorf("the regressions are missing from:\n%.2000s", actual)
	}
}
