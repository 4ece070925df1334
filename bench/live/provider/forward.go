package provider

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// Forward sends in upstream with the client's API key, and retries as [Client.Complete] does.
// If the client has a ledger, a request without an output token limit gets
// [GetDefaultMaxTokens], and a request with unbounded cost is rejected.
//
// relay receives a stream's events as they arrive, except the last. The last event, or a
// non-streamed body, is returned as remainder, so that the caller can settle the cost and
// record the time before the agent continues.
func (c *Client) Forward(ctx context.Context, in *Incoming, relay func(string)) (_ Reply, remainder string, _ error) {
	codec, err := c.config.Endpoint.Wire.getCodec()
	if err != nil {
		return Reply{}, "", err
	}
	out := &encodedRequest{codec: codec, request: &in.Request, path: in.path, body: in.body.Raw, header: http.Header{}}
	for _, name := range []string{"Anthropic-Version", "Anthropic-Beta"} {
		if values := in.header[name]; values != nil {
			out.header[name] = values
		}
	}
	if c.config.Ledger != nil {
		if err := checkCostBounded(codec, in.body); err != nil {
			// The error quotes a truncated field, so it is built again from the redacted body.
			return Reply{}, "", cmp.Or(checkCostBounded(codec, gjson.Parse(c.redactor.ReplaceKeys(in.body.Raw))), err)
		}
		out.maxTokens = cmp.Or(in.Request.MaxTokens, GetDefaultMaxTokens(in.Request.Model))
		if in.Wire == Anthropic {
			// Anthropic requires max_tokens, so frameworks send the model's maximum. A
			// reservation for that many tokens can exceed the cost ceiling.
			out.thinking = max(0, min(in.body.Get("thinking.budget_tokens").Int(), in.Request.MaxTokens))
			out.maxTokens = min(out.maxTokens, out.thinking+4*DefaultMaxTokens)
		}
	}
	// The ledger needs the usage event, but a client that did not request it may fail to parse
	// it.
	hideUsage := !in.RequestsUsage()
	if hideUsage {
		out.body = setField(in.body, "stream_options", setField(in.body.Get("stream_options"), "include_usage", "true"))
	}
	var buffered strings.Builder
	out.relay = func(text string) {
		if hideUsage {
			text = removeUsageEvent(text)
		}
		if !in.Request.Stream || buffered.Len() > 0 || strings.Contains(text, streamEnd) || strings.Contains(text, anthropicStreamEnd) {
			buffered.WriteString(text)
		} else {
			relay(text)
		}
	}
	reply, err := c.sendWithRetries(ctx, out)
	return reply, buffered.String(), err
}

// removeUsageEvent returns lines without the usage-only event of an OpenAI stream.
func removeUsageEvent(lines string) string {
	var kept strings.Builder
	for line := range strings.Lines(lines) {
		data, _ := strings.CutPrefix(line, "data:")
		if v := gjson.Parse(data); !v.Get("usage").IsObject() || v.Get("choices.0").Exists() {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
