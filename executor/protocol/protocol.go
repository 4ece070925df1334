// Package protocol defines the messages of `fathom exec`: one JSON request per input line, and one
// reply per output line. docs/executor.md specifies them.
//
// In the basic form a request is an array of [Call] and its reply an array of [Result]. In the
// extended form they are a [Request] and a [Reply].
package protocol

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
)

const (
	// Version is the newest version of the extended form.
	Version = 1
	// MaxLine is the maximum length of a line, in bytes.
	MaxLine = 64 << 20
	// RootVariable is the environment variable that names the tools' root directory.
	RootVariable = "FATHOM_ROOT"
	// Describe is the name of the call that returns a [Description]. It is sent as a single-call
	// batch in the basic form, so a program without the extended form rejects it as an unknown
	// tool.
	Describe = "fathom.describe"
	// Profile is the name of the call that starts or stops a profile. It is sent as a single-call
	// batch, and only to a program that lists it in [Description.Features].
	Profile = "fathom.profile"
)

// A Mode selects how a batch is scheduled.
type Mode string

// The scheduling modes.
const (
	Parallel   Mode = "parallel"   // the program's default scheduling
	Sequential Mode = "sequential" // one call at a time
	Concurrent Mode = "concurrent" // concurrently, on one core
	Gather     Mode = "gather"     // like Parallel, with a start barrier for the calls without dependencies
)

// A Description lists the protocol version, modes and tools that a program supports.
type Description struct {
	Version int    `json:"version"`
	Modes   []Mode `json:"modes"`
	Tools   []Tool `json:"tools"`
	// Features names the optional calls that the program supports, such as [Profile].
	Features []string `json:"features,omitempty"`
}

// ProfileArguments are the arguments of a [Profile] call.
type ProfileArguments struct {
	// Start is the kind of profile to start. An empty value stops the active profile.
	Start string `json:"start,omitempty"`
}

// A Tool is one entry of a [Description].
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Parameters is the JSON schema of the arguments.
	Parameters json.RawMessage `json:"parameters,omitempty"`
}

// A Request is a batch in the extended form.
type Request struct {
	Version int    `json:"version"`
	Mode    Mode   `json:"mode,omitempty"`
	Calls   []Call `json:"calls"`
}

// A Call is a tool call in OpenAI's format.
type Call struct {
	ID       string   `json:"id"`
	Type     string   `json:"type,omitempty"`
	Function Function `json:"function"`
}

// A Function names a tool and its arguments.
type Function struct {
	Name      string    `json:"name"`
	Arguments Arguments `json:"arguments"`
}

// Arguments is JSON text. It is encoded as a JSON string, and decoded from a string or an object.
type Arguments string

// UnmarshalJSON stores a value other than a string or null as raw text, so that invalid arguments
// fail one call instead of the whole request.
func (a *Arguments) UnmarshalJSON(text []byte) error {
	if text[0] == '"' || text[0] == 'n' {
		return json.Unmarshal(text, (*string)(a))
	}
	*a = Arguments(text)
	return nil
}

// A Reply is the response to a [Request]. Start and End are the interval of the whole batch,
// including scheduling.
type Reply struct {
	Version int      `json:"version"`
	Results []Result `json:"results"`
	Start   Time     `json:"start_ns"`
	End     Time     `json:"end_ns"`
	// Error is set if the request was rejected and no call ran.
	Error string `json:"error,omitempty"`
}

// A Result is the response to a [Call]. Start and End are the tool's execution interval.
type Result struct {
	ID      string `json:"id"`
	Success bool   `json:"success"`
	Content string `json:"content"`
	// Parallel reports whether the call was allowed to run concurrently with another call of its
	// batch.
	Parallel  bool   `json:"parallel"`
	Start     Time   `json:"start_ns"`
	End       Time   `json:"end_ns"`
	Code      string `json:"code,omitempty"`
	Exclusive bool   `json:"exclusive,omitempty"`
}

// A Time is nanoseconds on a monotonic clock with any origin.
type Time int64

// UnmarshalJSON accepts an integer or a floating-point number, which it truncates.
func (t *Time) UnmarshalJSON(text []byte) error {
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		fraction, err := strconv.ParseFloat(string(text), 64)
		if err != nil || math.Abs(fraction) >= math.MaxInt64 {
			return fmt.Errorf("%.40s is not a time in nanoseconds", text)
		}
		n = int64(fraction)
	}
	*t = Time(n)
	return nil
}
