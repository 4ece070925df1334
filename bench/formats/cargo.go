package formats

import (
	"strings"

	"github.com/org/fathom-bench/bench"
)

// A cargoLog holds the state parsed from the messages of cargo bench itself.
type cargoLog struct {
	// target identifies the running binary. It is empty if the file lacks cargo's standard error.
	target    string
	panicLine string
}

// parseLine updates l from line, and returns a reason if line reports that the run aborted.
func (l *cargoLog) parseLine(line string) (abortReason string, code bench.ReasonCode) {
	switch {
	case strings.HasPrefix(line, "Running ") && strings.Contains(line, "deps"):
		l.target = line
	case strings.HasPrefix(line, "thread '") && strings.Contains(line, " panicked at "):
		l.panicLine = line
	case strings.HasPrefix(line, "error: bench failed"):
		code = bench.ReasonRunFailed
	case strings.HasPrefix(line, "error: could not compile"):
		code = bench.ReasonBuildFailed
	}
	if code == "" {
		return "", ""
	}
	return strings.TrimPrefix(line, "error: ") + "\n" + l.panicLine, code
}
