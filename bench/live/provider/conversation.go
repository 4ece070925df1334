// Package provider implements three wire protocols of model providers: Gemini's
// generateContent, OpenAI's chat completions (also served by Ollama and llama.cpp) and
// Anthropic's messages.
//
// A [Client] sends a [Request] and returns a [Reply] with its timings. Each protocol has one
// codec, which also implements the server side ([ReadRequest], [Wire.EncodeReply]) for the
// scripted provider and the metering proxy.
package provider

import (
	"encoding/json"
	"time"

	"github.com/org/fathom-bench/bench/live/cost"
)

// DefaultMaxTokens is the result of [GetDefaultMaxTokens] for most models.
const DefaultMaxTokens = 4096

// A Request is a conversation history and the parameters for the model's next turn.
type Request struct {
	Model  string
	System string
	Tools  []Tool
	// OutputSchema, if set, is the JSON Schema of the final answer.
	OutputSchema json.RawMessage
	Messages     []Message
	// MaxTokens limits the output tokens. If it is 0, [Client.Complete] uses
	// [GetDefaultMaxTokens].
	MaxTokens int64
	Stream    bool
	// Sampling holds the parameters of a request decoded by [ReadRequest]. [Client.Complete]
	// ignores it and sends the result of [SelectSampling].
	Sampling Sampling
}

// A Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	// Parameters is the JSON Schema of the arguments. Empty means no arguments.
	Parameters json.RawMessage
}

// A Role identifies the author of a message.
type Role string

// The roles. A message with tool results has the role User.
const (
	User  Role = "user"
	Model Role = "model"
)

// A Message is one turn of a conversation. A Message taken from a [Reply] is re-encoded from
// its original JSON, including signatures and thinking blocks, so changes to its fields have
// no effect.
type Message struct {
	Role    Role
	Text    string
	Calls   []Call
	Results []Result
	// Signature is Gemini's thought signature on the first call.
	Signature string

	rawContent json.RawMessage
}

// A Call is the model's request to run a tool. Gemini may leave ID empty.
type Call struct {
	ID, Name string
	// Arguments is the model's unmodified output. With OpenAI's protocol it may be invalid
	// JSON.
	Arguments json.RawMessage
}

// A Result is the output of the tool call with the same ID and Name.
type Result struct {
	ID, Name, Content string
}

// Finish is the reason why the model stopped generating.
type Finish string

const (
	// Stopped means normal completion, with or without tool calls.
	Stopped Finish = "stopped"
	// Truncated means that the output token limit was reached. Thinking tokens count towards
	// it.
	Truncated Finish = "truncated"
	// Blocked is any other reason, such as a content filter or a malformed tool call.
	Blocked Finish = "blocked"
)

// A Reply is the model's message with its timings and cost. The timings, Retries and USD are
// also valid when a Reply is returned with an error.
type Reply struct {
	Message Message
	Finish  Finish
	// Usage is nil if the provider reported none.
	Usage *cost.Usage
	// Sent is when the encoded request was ready for its first attempt.
	Sent time.Time
	// Latency is the time from when the last attempt obtained a connection to the last byte of
	// the response. It excludes encoding and decoding.
	Latency time.Duration
	// Lost is the remaining time since Sent: connection setup, failed attempts, retry delays
	// and waiting for a ledger reservation.
	Lost    time.Duration
	Retries int
	// USD is what the ledger charged for the last attempt.
	USD float64
}
