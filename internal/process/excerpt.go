package process

import (
	"os"
	"strings"
	"sync"
)

// keptBytes is how much of each end of the output an Excerpt keeps.
const keptBytes = 2048

// An Excerpt is an [io.Writer] that keeps the two ends of a process's output:
// a panic says why at its start, and a log at its end.
//
// Masking finds only whole secrets, so an Excerpt never cuts within the value of
// one of this process's environment variables, and cuts between lines where it can.
type Excerpt struct {
	mu         sync.Mutex
	start, end []byte
	cut        bool
}

func (e *Excerpt) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	room := min(keptBytes-len(e.start), len(p))
	e.start = append(e.start, p[:room]...)
	e.end = append(e.end, p[room:]...)
	if excess := len(e.end) - keptBytes; excess > 0 {
		e.end, e.cut = append(e.end[:0], e.end[excess:]...), true
	}
	return len(p), nil
}

// Reset forgets what was written so far.
func (e *Excerpt) Reset() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.start, e.end, e.cut = e.start[:0], e.end[:0], false
}

// String returns the excerpt as valid UTF-8.
func (e *Excerpt) String() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	text := string(e.start) + string(e.end)
	if e.cut {
		start, end := trimAroundCut(string(e.start), string(e.end), os.Environ())
		text = strings.TrimSuffix(start, "\n") + "\n[…]\n" + strings.TrimPrefix(end, "\n")
	}
	return strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
}

// trimAroundCut removes from start and end, the text before and after a cut, the
// incomplete line or else word, and then any incomplete value of env.
func trimAroundCut(start, end string, env []string) (trimmedStart, trimmedEnd string) {
	for _, separator := range []string{"\n", " "} {
		if i := strings.LastIndex(start, separator); i > 0 {
			start = start[:i+1]
			break
		}
	}
	for _, separator := range []string{"\n", " "} {
		if i := strings.Index(strings.TrimRight(end, " \r\n"), separator); i >= 0 {
			end = end[i:]
			break
		}
	}
	return trimIncompleteValues(start, end, env)
}

// trimIncompleteValues removes a prefix of a value of env from the end of start, and a suffix from the start of end.
func trimIncompleteValues(start, end string, env []string) (trimmedStart, trimmedEnd string) {
	startOverlap, endOverlap := 0, 0
	for _, variable := range env {
		_, value, _ := strings.Cut(variable, "=")
		for n := 1; n < len(value) && n <= keptBytes; n++ {
			if strings.HasSuffix(start, value[:n]) {
				startOverlap = max(startOverlap, n)
			}
			if strings.HasPrefix(end, value[len(value)-n:]) {
				endOverlap = max(endOverlap, n)
			}
		}
		// A long value may contain all of end.
		if len(value) > len(end) && strings.Contains(value, strings.TrimSpace(end)) {
			endOverlap = len(end)
		}
	}
	if startOverlap+endOverlap == 0 {
		return start, end
	}
	// A coincidental overlap may have cut into another value.
	return trimIncompleteValues(start[:len(start)-startOverlap], end[endOverlap:], env)
}
