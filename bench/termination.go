package bench

import "slices"

// Termination describes which sections of a harness's output ended with a closing
// line, such as the "PASS" of each Go package. It is empty for a format that has none.
//
// An excerpt has no closing line either, so only the other side's Termination
// shows that an output is truncated.
type Termination string

// The terminations, from least to most complete.
const (
	Unterminated   Termination = "none" // the last section has no closing line
	LastTerminated Termination = "last" // the last section has one, and an earlier section has none
	AllTerminated  Termination = "all"
)

const baseTruncatedMessage = "the output lacks a closing line that head's has"

func newTruncationFailure(suite, name string) Failure {
	return Failure{Suite: suite, Name: name, Reason: "the output is truncated: it lacks a closing line that base's has", ReasonCode: ReasonTruncatedOutput}
}

// IsLessComplete reports whether t lacks a closing line that other has. It is false if either is empty.
func (t Termination) IsLessComplete(other Termination) bool {
	order := []Termination{Unterminated, LastTerminated, AllTerminated}
	index := slices.Index(order, t)
	return index >= 0 && index < slices.Index(order, other)
}

// findTruncatedSuites returns the suites with a result in after whose output is less complete than it was in before.
func findTruncatedSuites(before, after []Result) (suites []string) {
	// Indexing every result would add a tenth to the time of a large comparison.
	leastComplete := AllTerminated
	for i := range after {
		if after[i].Termination.IsLessComplete(leastComplete) {
			leastComplete = after[i].Termination
		}
	}
	expected := map[Key]Termination{}
	for i := range before {
		if r := &before[i]; leastComplete.IsLessComplete(r.Termination) {
			expected[r.Key()] = r.Termination
		}
	}
	if len(expected) == 0 {
		return nil
	}
	for _, r := range after {
		if r.Termination.IsLessComplete(expected[r.Key()]) && !slices.Contains(suites, r.Suite) {
			suites = append(suites, r.Suite)
		}
	}
	return suites
}

// IsTruncated reports whether r was read from output that lacks a closing line that the output of earlier had.
func (r *Results) IsTruncated(earlier *Results) bool {
	return len(findTruncatedSuites(earlier.Results, r.Results)) > 0
}
