package trace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/org/fathom-bench/executor/internal/database"
)

// A Source is the program that wrote a trace.
type Source string

const (
	// Native traces come from a [Recorder], and have exact times and batches.
	Native Source = "fathom-bench"
	// Fathom traces timestamp each call at the end of its batch. Their batches are inferred, and
	// sequential calls may appear to overlap.
	Fathom Source = "fathom"
)

// A Summary holds the statistics of one trace. Times are in milliseconds.
type Summary struct {
	Schema int    `json:"schema"` // the version of the JSON form
	Path   string `json:"path"`
	Source Source `json:"source"`

	// Tools is sorted by descending call count, and then by name.
	Tools     []Tool `json:"tools"`
	Calls     int    `json:"calls"`
	Succeeded int    `json:"succeeded"`
	Failed    int    `json:"failed"`
	// UndatedCalls is the number of calls with an invalid timestamp. They are included in Tools,
	// but in none of the fields below.
	UndatedCalls int `json:"undated_calls,omitempty"`

	Batches        int     `json:"batches"`
	BatchingFactor float64 `json:"batching_factor"` // calls per batch
	BatchSizes     []Group `json:"batch_sizes"`

	// MeasuredCalls is the number of calls with a non-zero duration. The following statistics
	// include only those calls.
	MeasuredCalls   int     `json:"measured_calls"`
	PeakConcurrency int     `json:"peak_concurrency"`
	WindowMS        float64 `json:"window_ms"` // from the first start to the last end
	ActiveMS        float64 `json:"active_ms"` // with at least one call running
	BusyMS          float64 `json:"busy_ms"`   // the sum of durations
	// TimeSavedMS is BusyMS minus ActiveMS: the time that sequential execution would add.
	TimeSavedMS float64 `json:"time_saved_ms"`
	// WindowSavedMS is BusyMS minus WindowMS, or 0 if that is negative. This is Fathom's "time
	// saved", which idle time between batches reduces.
	WindowSavedMS float64 `json:"window_saved_ms"`
	// NeverOverlap names the tools that have measured calls, none of which overlapped another call
	// or was marked parallel.
	NeverOverlap []string `json:"never_overlap"`
	// Timeline holds the measured calls, sorted by start time.
	Timeline []Call `json:"-"`

	// The remaining fields are set only for a Fathom trace.

	// StartGroups is Fathom's batch profile: a histogram of groups of calls that start within 250
	// ms of the group's first call.
	StartGroups     []Group   `json:"start_groups,omitempty"`
	Sessions        []Session `json:"sessions,omitempty"` // newest first
	Agents          []Agent   `json:"agents,omitempty"`   // oldest first
	Tokens          int64     `json:"tokens,omitempty"`
	TokensPerSecond float64   `json:"tokens_per_second,omitempty"` // Tokens divided by the window
}

// Tool holds the statistics of one tool's calls, including failed calls.
type Tool struct {
	Name      string  `json:"name"`
	Calls     int     `json:"calls"`
	Succeeded int     `json:"succeeded"`
	Failed    int     `json:"failed"`
	MeanMS    float64 `json:"mean_ms"`
	P50MS     float64 `json:"p50_ms"`
	P95MS     float64 `json:"p95_ms"`
	TotalMS   float64 `json:"total_ms"`
	// Batched counts the calls in batches of two or more, Overlapped those that overlapped another
	// call, and Exclusive those that declared exclusive access.
	Batched    int `json:"batched"`
	Overlapped int `json:"overlapped"`
	Exclusive  int `json:"exclusive"`
}

// A Group is one bar of a histogram: there are Count groups of Size calls.
type Group struct {
	Size  int `json:"size"`
	Count int `json:"count"`
}

// A Session is one run of Fathom.
type Session struct {
	ID      string `json:"id"`
	Query   string `json:"query"`
	Status  string `json:"status"`
	Created string `json:"created_at"`
}

// An Agent is one of the agents of a run of Fathom.
type Agent struct {
	ID        string   `json:"id"`
	Role      string   `json:"role"`
	Status    string   `json:"status"`
	Task      string   `json:"task"`
	Tokens    int64    `json:"tokens"`
	WallMS    *float64 `json:"wall_ms"` // nil if the agent has not completed
	Calls     int      `json:"calls"`
	Succeeded int      `json:"succeeded"`
	BusyMS    float64  `json:"busy_ms"`
}

var errNotATrace = errors.New("this SQLite database is not a trace: it has neither fathom's header nor a tool_results table")

// Summarize computes the statistics of the trace at path, which is a trace file or a directory
// that contains exactly one. It does not modify the trace, which may be open for writing.
func Summarize(ctx context.Context, path string) (*Summary, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	if info.IsDir() {
		if path, err = findTrace(ctx, path); err != nil {
			return nil, err
		}
	}
	var summary *Summary
	err = database.ReadSnapshot(ctx, path, func(conn *sqlite3.Conn) error {
		source, err := detectSource(conn)
		if err != nil {
			return err
		}
		summary = &Summary{Schema: 1, Path: path, Source: source}
		if source == Fathom {
			return summarizeFathom(conn, summary)
		}
		return summarizeNative(conn, summary)
	})
	if err != nil {
		return nil, err
	}
	return summary, nil
}

func detectSource(conn *sqlite3.Conn) (Source, error) {
	if ok, err := getFormat().MatchesHeader(conn); ok || err != nil {
		return Native, err
	}
	if ok, err := hasTable(conn, "tool_results"); ok || err != nil {
		return Fathom, err
	}
	return "", errNotATrace
}

func hasTable(conn *sqlite3.Conn, name string) (bool, error) {
	n, err := database.QueryInt(conn, "SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name = ? COLLATE NOCASE", name)
	return n > 0, err
}

// findTrace returns the path of the only trace in dir, identified by content. An unreadable
// database or a file with Fathom's file name also counts as a trace, so that its error is
// reported.
func findTrace(ctx context.Context, dir string) (string, error) {
	const fathomName = ".research.db"
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var found []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.Name() != fathomName && !database.IsSQLite(path) {
			continue
		}
		err := database.ReadSnapshot(ctx, path, func(conn *sqlite3.Conn) error {
			_, err := detectSource(conn)
			return err
		})
		if entry.Name() == fathomName || !errors.Is(err, errNotATrace) {
			found = append(found, entry.Name())
		}
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("%s: this directory holds no trace; record one with fathom exec --trace FILE", dir)
	case 1:
		return filepath.Join(dir, found[0]), nil
	}
	return "", fmt.Errorf("%s: this directory holds %d traces (%s); name one", dir, len(found), strings.Join(found, ", "))
}
