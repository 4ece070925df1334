package scripted

import (
	"net/http"
	"time"

	"github.com/org/fathom-bench/bench/live/provider"
)

// A Fault is a failure that the server injects into one response.
type Fault int

const (
	// None sends the scripted reply.
	None Fault = iota
	// Unauthorized is a 401 whose message contains the API key.
	Unauthorized
	// RateLimited is a 429 with a retry delay of 10 ms.
	RateLimited
	// LongRateLimit is a 429 with a retry delay of one hour.
	LongRateLimit
	// Overloaded is a 503, or Anthropic's 529.
	Overloaded
	// CutStream closes the connection halfway through the reply, streamed or not.
	CutStream
	// ErrorInBody is a 200 with an error in its body.
	ErrorInBody
	// NoUsage is a successful reply without token usage.
	NoUsage
	// SkipCalls sends the final answer without any tool calls.
	SkipCalls
)

// buildError returns the HTTP error that f injects for in, or nil.
func (f Fault) buildError(in *provider.Incoming) error {
	switch f {
	case Unauthorized:
		return &provider.Error{Status: http.StatusUnauthorized, Message: "the key " + in.Key + " is not valid"}
	case RateLimited:
		return &provider.Error{Status: http.StatusTooManyRequests, Message: "too many requests", RetryAfter: 10 * time.Millisecond}
	case LongRateLimit:
		return &provider.Error{Status: http.StatusTooManyRequests, Message: "the quota is used up", RetryAfter: time.Hour}
	case Overloaded:
		if in.Wire == provider.Anthropic {
			return &provider.Error{Status: provider.StatusOverloaded, Message: "overloaded"}
		}
		return &provider.Error{Status: http.StatusServiceUnavailable, Message: "overloaded"}
	}
	return nil
}

// corruptChunks applies f to the chunks of a response body.
func (f Fault) corruptChunks(in *provider.Incoming, chunks [][]byte) [][]byte {
	half := len(chunks) / 2
	switch f {
	case CutStream:
		return append(chunks[:half], chunks[half][:len(chunks[half])/2])
	case ErrorInBody:
		failure := &provider.Error{Status: http.StatusInternalServerError, Message: "the model failed while answering"}
		return append(chunks[:half], in.Wire.EncodeError(failure, in.Request.Stream))
	}
	return chunks
}
