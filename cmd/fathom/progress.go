package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rivo/uniseg"
	"github.com/schollz/progressbar/v3"

	"github.com/org/fathom-bench/bench"
)

const (
	redrawInterval   = 100 * time.Millisecond
	logInterval      = 30 * time.Second
	eraseToEndOfLine = "\x1b[K"
)

// A progress displays the current stage of a run: on a terminal as one line that is
// redrawn, and otherwise as occasional log lines. It writes only during Update,
// because a background goroutine would disturb the measurements.
type progress struct {
	stderr     io.Writer
	isTerminal bool
	now        func() time.Time

	mu         sync.Mutex
	seenStages map[string]bool
	// stage is the current stage. It started at stageStart, with initialDone steps complete.
	stage       string
	stageStart  time.Time
	initialDone int
	lastOutput  time.Time
	closed      bool
}

func newProgress(stderr io.Writer, isTerminal bool) *progress {
	return &progress{stderr: stderr, isTerminal: isTerminal, now: time.Now, seenStages: map[string]bool{}}
}

// Update displays state, subject to a rate limit. It is safe for concurrent use.
func (p *progress) Update(state bench.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return
	}
	now, isNewStage, changed := p.now(), !p.seenStages[state.Stage], state.Stage != p.stage
	p.seenStages[state.Stage] = true
	if isNewStage || changed || state.Done < p.initialDone {
		p.stage, p.stageStart, p.initialDone = state.Stage, now, state.Done
	}
	switch sinceOutput := now.Sub(p.lastOutput); {
	case p.isTerminal && (isNewStage || changed || sinceOutput >= redrawInterval):
		// The last column stays empty, since some terminals wrap on filling it.
		fmt.Fprint(p.stderr, "\r"+truncateColumns(p.formatTerminalLine(state, now), p.getColumnCount()-1)+eraseToEndOfLine)
	case !p.isTerminal && (isNewStage || sinceOutput >= logInterval):
		fmt.Fprintln(p.stderr, p.formatLogLine(state, now))
	default:
		return
	}
	p.lastOutput = now
}

// Close erases the line. Later updates are ignored.
func (p *progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isTerminal && !p.closed && len(p.seenStages) > 0 {
		fmt.Fprint(p.stderr, "\r"+eraseToEndOfLine)
	}
	p.closed = true
}

// formatLogLine omits state.Detail, because GitHub could parse a benchmark name as a workflow command.
func (p *progress) formatLogLine(state bench.Progress, now time.Time) string {
	line := "fathom: " + state.Stage
	if state.Total > 0 && state.Done > 0 {
		line += fmt.Sprintf(", %d of %d", min(state.Done, state.Total), state.Total)
	}
	if remaining := p.estimateTimeLeft(state, now); remaining > 0 {
		line += fmt.Sprintf(", about %s left", remaining)
	}
	return line
}

func (p *progress) formatTerminalLine(state bench.Progress, now time.Time) string {
	line := state.Stage
	if state.Total > 0 {
		line += " " + drawBar(float64(state.Done)/float64(state.Total), min(20, p.getColumnCount()/5))
	}
	if remaining := p.estimateTimeLeft(state, now); remaining > 0 {
		line += fmt.Sprintf(" %s left", remaining)
	}
	return line + "  " + strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return '?'
	}, state.Detail)
}

// estimateTimeLeft extrapolates the rate of the current stage. It returns 0 during the first second.
func (p *progress) estimateTimeLeft(state bench.Progress, now time.Time) time.Duration {
	elapsed, done := now.Sub(p.stageStart), state.Done-p.initialDone
	if elapsed < time.Second || done <= 0 || state.Total <= state.Done {
		return 0
	}
	remaining := time.Duration(float64(elapsed) * float64(state.Total-state.Done) / float64(done))
	return max(remaining.Round(time.Second), time.Second)
}

// drawBar creates a new bar for each call, because a bar stops rendering once
// it is complete, and fraction decreases when the total grows.
func drawBar(fraction float64, width int) string {
	bar := progressbar.NewOptions(100,
		progressbar.OptionSetWriter(io.Discard),
		progressbar.OptionSetWidth(width),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionSetTheme(progressbar.Theme{Saucer: "█", SaucerPadding: "░"}),
	)
	_ = bar.Set(min(max(int(100*fraction), 0), 100)) // fails only out of range
	return strings.TrimRight(strings.TrimPrefix(bar.String(), "\r"), " ")
}

// getColumnCount queries the terminal on each call, so that the line adapts to a resized window.
func (p *progress) getColumnCount() int {
	return cmp.Or(getTerminalWidth(p.stderr), 80)
}

func truncateColumns(s string, columns int) string {
	for g := uniseg.NewGraphemes(s); g.Next(); {
		if columns -= g.Width(); columns < 0 {
			end, _ := g.Positions()
			return s[:end]
		}
	}
	return s
}
