package tools_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/org/fathom-bench/executor/tools"
)

func concatGenerated(count int, part func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(part(i))
	}
	return text.String()
}

// benchmarkTool times a complete call, from decoding its arguments to returning its result. The
// first result must satisfy check, and every later result must equal it.
func benchmarkTool(b *testing.B, w *workspace, tool string, arguments args, check func(content string) bool) {
	expected, encoded := w.callTool(tool, arguments), w.encodeArguments(arguments)
	if !check(expected) {
		b.Fatalf("wrong answer: %.300s", expected)
	}
	b.ReportAllocs()
	for b.Loop() {
		if got, err := w.registry.Call(b.Context(), tool, encoded); err != nil || got != expected {
			b.Fatalf("answer changed: %.300s, error %v", got, err)
		}
	}
}

func BenchmarkParseHTML(b *testing.B) {
	const rows = 3000
	w := newWorkspace(b, tools.Options{Limits: tools.Uncut()}, files{"large.html": "<html><body><table>" + concatGenerated(rows, func(i int) string {
		return fmt.Sprintf(`<tr class="item"><td class="name">Entry %d</td><td class="value">%d</td><td><a href="/detail/%[1]d">details %[1]d</a></td></tr>`, i, i*17%1000)
	}) + "</table></body></html>"})
	benchmarkTool(b, w, "parse_html", args{"source": "large.html", "selector": "tr.item", "limit": rows}, func(content string) bool {
		items := decodeJSON[struct{ Items []string }](b, content).Items
		return len(items) == rows && items[rows-1] == "Entry 2999 983 details 2999"
	})
}

func BenchmarkExtractJSON(b *testing.B) {
	items := concatGenerated(20_000, func(i int) string {
		score := strconv.FormatFloat(float64(i%100)/7, 'f', -1, 64)
		if !strings.Contains(score, ".") {
			score += ".0"
		}
		return fmt.Sprintf(`,{"id":%d,"name":"item-%[1]d","value":%d,"tags":["a","b"],"meta":{"index":%[1]d,"score":%[3]s}}`, i, i*13%997, score)
	})
	w := newWorkspace(b, tools.Options{}, files{"large.json": `{"items":[` + items[1:] + `],"total":20000}`})
	benchmarkTool(b, w, "extract_json", args{"source": "large.json", "path": "items.12345.meta.score"}, func(content string) bool {
		results := decodeJSON[struct{ Results []float64 }](b, content).Results
		return len(results) == 1 && results[0] == 45.0/7
	})
}

func BenchmarkWebFeed(b *testing.B) {
	const count = 20_000
	w := newWorkspace(b, tools.Options{Limits: tools.Uncut()}, files{"large.rss": `<rss version="2.0"><channel>` + concatGenerated(count, func(i int) string {
		return fmt.Sprintf("<item><title>Post %d</title><link>/post/%[1]d</link><pubDate>2027-01-02</pubDate>"+
			"<description>A short summary, of ordinary length, for post %[1]d.</description></item>", i)
	}) + "</channel></rss>"})
	benchmarkTool(b, w, "web_feed", args{"source": "large.rss", "limit": count}, func(content string) bool {
		type item struct{ Title, Link, Date, Summary string }
		items := decodeJSON[struct{ Items []item }](b, content).Items
		return len(items) == count && items[count-1] == item{"Post 19999", "/post/19999", "2027-01-02", "A short summary, of ordinary length, for post 19999."}
	})
}

func BenchmarkCodeSymbols(b *testing.B) {
	const fileCount, symbolCount = 240, 240 * 160
	sources := files{}
	for i := range fileCount {
		sources[fmt.Sprintf("code/part_%d.rs", i)] = concatGenerated(40, func(k int) string {
			return fmt.Sprintf(`/// Counts the words of a line.
pub fn count_%d_%d(line: &str) -> usize {
    let words = line.split_whitespace();
    words.count() + %[2]d
}

pub struct Tally%[1]dx%[2]d {
    pub words: usize,
    pub longest: String,
}

impl Tally%[1]dx%[2]d {
    pub fn empty() -> Self {
        Self { words: 0, longest: String::new() }
    }
}

`, i, k)
		})
	}
	w := newWorkspace(b, tools.Options{Limits: tools.Uncut()}, sources)
	benchmarkTool(b, w, "code_symbols", args{"path": "code", "limit": symbolCount}, func(content string) bool {
		type symbol struct {
			File, Name, Kind string
			Line             int
		}
		symbols := decodeJSON[struct{ Symbols []symbol }](b, content).Symbols
		return len(symbols) == symbolCount && symbols[symbolCount-2] == symbol{"code/part_99.rs", "Tally99x39", "impl", 39*17 + 12}
	})
}

// BenchmarkGrep searches the Go toolchain's own source, and counts every match.
func BenchmarkGrep(b *testing.B) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	assertNoError(b, err)
	tree := filepath.Join(strings.TrimSpace(string(goroot)), "src")
	for _, c := range []struct{ name, pattern, hint string }{
		{"literal", `ErrUnexpectedEOF`, "errunexpectedeof"},
		{"regexp", `func \(\w+ \*\w+\) Close\(`, ") close("},
		{"caseless", `(?i)deadline exceeded`, "deadline exceeded"},
		{"no_literal", `[A-Z]{12}[0-9]{3}`, ""},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := openWorkspace(b, tree, tools.Options{Limits: tools.Uncut()})
			benchmarkTool(b, w, "grep", args{"pattern": c.pattern}, func(content string) bool {
				expected := countMatchingLines(b, tree, regexp.MustCompile(c.pattern), c.hint)
				return expected > 0 && strings.Count(content, "\n") == expected
			})
		})
	}
}

// countMatchingLines is the reference implementation of grep. It searches only the files that
// contain hint, ignoring case.
func countMatchingLines(b *testing.B, tree string, pattern *regexp.Regexp, hint string) (count int) {
	assertNoError(b, filepath.WalkDir(tree, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.Contains(filepath.ToSlash(path[len(tree):]), "/.") {
			return err
		}
		data, err := os.ReadFile(path)
		if text := string(data); !strings.Contains(text, "\x00") && strings.Contains(strings.ToLower(text), hint) {
			for line := range strings.Lines(text) {
				if pattern.MatchString(line) {
					count++
				}
			}
		}
		return err
	}))
	return count
}
