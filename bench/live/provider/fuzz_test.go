package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/org/fathom-bench/bench/live/cost"
)

func newSampleExchange() (*Request, Reply) {
	turn := Message{Role: Model, Text: "One moment.", Signature: "c2ln", Calls: []Call{{ID: "a", Name: "f", Arguments: json.RawMessage(`{"x":1}`)}}}
	return &Request{
		Model: "m", System: "Be brief.", Tools: []Tool{{Name: "f"}}, MaxTokens: 9,
		Messages: []Message{{Role: User, Text: "Go."}, turn, {Role: User, Results: []Result{{ID: "a", Name: "f", Content: "2"}}}},
	}, Reply{Message: turn, Finish: Stopped, Usage: &cost.Usage{Input: 9, Cached: 2, Output: 5, Thinking: 1}}
}

// Every decoded reply must be encodable in a request, and every error message must be one
// line.
func FuzzDecodeResponse(f *testing.F) {
	for i, wire := range Wires() {
		r, reply := newSampleExchange()
		for _, r.Stream = range []bool{false, true} {
			chunks, _ := wire.EncodeReply(r, reply)
			f.Add(uint8(i), r.Stream, string(bytes.Join(chunks, nil)))
		}
		f.Add(uint8(i), false, string(wire.EncodeError(&Error{Status: 429, Message: "slow\ndown", RetryAfter: 1e9}, false)))
	}
	f.Fuzz(func(t *testing.T, wire uint8, stream bool, body string) {
		if e := parseErrorResponse(&http.Response{StatusCode: http.StatusTooManyRequests}, body); strings.Contains(e.Error(), "\n") || e.RetryAfter < 0 {
			t.Errorf("got the error %#v", e)
		}
		c := Wires()[wire%3].getCodecOrDefault()
		reply, err := decodeResponse(c, body, stream)
		if err != nil {
			return
		}
		if _, err := marshalJSON(c.encodeRequest(&Request{Messages: []Message{reply.Message}})); err != nil {
			t.Error(err)
		}
	})
}

// Every accepted request must remain valid JSON and have the reserved output token limit.
func FuzzSetMaxTokens(f *testing.F) {
	for i, wire := range Wires() {
		r, _ := newSampleExchange()
		body, _ := marshalJSON(wire.getCodecOrDefault().encodeRequest(r))
		f.Add(uint8(i), string(body))
		f.Add(uint8(i), `{"model":"o3","max_tokens":5}`)
		f.Add(uint8(i), `{"generation_config":{"max_output_tokens":null}}`)
	}
	f.Fuzz(func(t *testing.T, wire uint8, text string) {
		c := Wires()[wire%3].getCodecOrDefault()
		body, ok := parseObject(text)
		if !ok {
			return
		}
		r := c.decodeRequest(body)
		if c.checkCostBounded(body) != nil {
			return
		}
		tokens := cmp.Or(r.MaxTokens/int64(1+wire/3%2), DefaultMaxTokens)
		limited := c.setMaxTokens(body, &r, tokens)
		sent, ok := parseObject(limited)
		if !ok || c.decodeRequest(sent).MaxTokens != tokens || c.checkCostBounded(sent) != nil {
			t.Errorf("with %d tokens reserved, sent %s", tokens, limited)
		}
	})
}
