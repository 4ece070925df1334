package main

import (
	"strings"
	"testing"
	"time"

	"github.com/rivo/uniseg"

	"github.com/org/fathom-bench/bench"
)

// newProgressWithFakeClock returns a progress, its output, and a function that advances the clock and calls Update.
func newProgressWithFakeClock(isTerminal bool) (*progress, *strings.Builder, func(time.Duration, bench.Progress)) {
	var out strings.Builder
	now := time.Unix(1e9, 0)
	p := newProgress(&out, isTerminal)
	p.now = func() time.Time { return now }
	return p, &out, func(elapsed time.Duration, state bench.Progress) {
		now = now.Add(elapsed)
		p.Update(state)
	}
}

func TestProgressLogIsRateLimitedAndOmitsBenchmarkNames(t *testing.T) {
	p, out, update := newProgressWithFakeClock(false)
	update(0, bench.Progress{Stage: "building", Detail: "::error::x"})
	for done := range 70 {
		update(time.Second, bench.Progress{Stage: "measuring", Detail: "::error::x", Done: done, Total: 100})
	}
	for _, stage := range []string{"confirming", "building", "confirming", "building"} {
		update(time.Second, bench.Progress{Stage: stage})
	}
	p.Close()
	expected := `fathom: building
fathom: measuring
fathom: measuring, 30 of 100, about 1m10s left
fathom: measuring, 60 of 100, about 40s left
fathom: confirming
`
	if out.String() != expected {
		t.Errorf("got:\n%sexpected:\n%s", out, expected)
	}
}

func TestProgressOnATerminalIsThrottledAndErasesItself(t *testing.T) {
	p, out, update := newProgressWithFakeClock(true)
	for done := range 1000 {
		update(time.Millisecond, bench.Progress{Stage: "measuring", Done: done, Total: 1000})
	}
	if draws := strings.Count(out.String(), "\r"); draws != 10 || strings.Contains(out.String(), "\n") {
		t.Errorf("drew %d times in a second, expected 10 on one line: %q", draws, out)
	}
	out.Reset()
	p.Close()
	p.Close()
	update(time.Second, bench.Progress{Stage: "confirming"})
	if actual := out.String(); actual != "\r"+eraseToEndOfLine {
		t.Errorf("closing wrote %q, expected one erasure", actual)
	}
}

func TestProgressBarFollowsAGrowingTotal(t *testing.T) {
	_, out, update := newProgressWithFakeClock(true)
	for _, step := range []struct {
		done, total int
		expected    string
	}{
		{0, 10, "measuring    0% ░░░░░░░░░░░░░░░░  Parse"},
		{10, 10, "measuring  100% ████████████████  Parse"},
		{10, 40, "measuring   25% ████░░░░░░░░░░░░ 6s left  Parse"},
		{50, 40, "measuring  100% ████████████████  Parse"},
		{50, 0, "measuring  Parse"},
	} {
		out.Reset()
		update(time.Second, bench.Progress{Stage: "measuring", Detail: "Parse", Done: step.done, Total: step.total})
		if actual := out.String(); actual != "\r"+step.expected+eraseToEndOfLine {
			t.Errorf("%d of %d drew %q, expected %q", step.done, step.total, actual, step.expected)
		}
	}
}

func TestProgressSanitizesAndTruncatesBenchmarkName(t *testing.T) {
	_, out, update := newProgressWithFakeClock(true)
	update(0, bench.Progress{Stage: "measuring", Detail: "a\x1b[2J\r\n" + strings.Repeat("界", 100), Done: 1, Total: 2})
	line := strings.TrimSuffix(strings.TrimPrefix(out.String(), "\r"), eraseToEndOfLine)
	if strings.ContainsAny(line, "\x1b\r\n") || uniseg.StringWidth(line) > 79 || !strings.Contains(line, "界") {
		t.Errorf("drew %q", line)
	}
}
