package provider

import (
	"fmt"

	"github.com/tidwall/gjson"
)

// A Wire is a provider's HTTP protocol.
type Wire string

// The protocols, named as in the --provider flag.
const (
	Gemini    Wire = "gemini"
	OpenAI    Wire = "openai"
	Anthropic Wire = "anthropic"
)

// Wires returns every supported protocol.
func Wires() []Wire { return []Wire{Gemini, OpenAI, Anthropic} }

// A codec encodes and decodes one protocol, for clients and servers. Encoders return values
// for marshalJSON. Decoders accept any valid JSON.
type codec interface {
	getService() service
	// buildPath returns the request path, relative to the base URL.
	buildPath(model string, stream bool) string

	encodeRequest(*Request) any
	decodeRequest(body gjson.Result) Request

	encodeReply(*Request, Reply) any
	decodeReply(body gjson.Result) Reply
	encodeStream(*Request, Reply) []event
	// decodeStream also reports whether events include the end of the stream.
	decodeStream(events []gjson.Result) (_ Reply, isComplete bool)
	encodeError(*Error) any

	// checkCostBounded returns an error if the request could cost more than its size and
	// output token limit imply. It checks body against an allowlist.
	checkCostBounded(body gjson.Result) error
	// setMaxTokens returns body, the encoding of r, with its output token limit set to tokens
	// in the field that the server reads.
	setMaxTokens(body gjson.Result, r *Request, tokens int64) string
}

// A service holds the default base URL and the environment variable names of a provider's
// official SDKs.
type service struct {
	baseURL, baseVariable string
	// prefix is the part of the path that belongs to the base URL.
	prefix       string
	keyVariables []string
}

func (w Wire) getCodec() (codec, error) {
	switch w {
	case Gemini:
		return gemini{}, nil
	case OpenAI:
		return openAI{}, nil
	case Anthropic:
		return anthropic{}, nil
	}
	return nil, fmt.Errorf("unknown provider %q; the providers are gemini, openai and anthropic", string(w))
}

// getCodecOrDefault returns w's codec, or OpenAI's if w is unknown. A server needs an error
// format even for an unrecognized request, and OpenAI's is the most widely supported.
func (w Wire) getCodecOrDefault() codec {
	if c, err := w.getCodec(); err == nil {
		return c
	}
	return openAI{}
}
