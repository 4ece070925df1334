package provider_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/scripted"
)

const key = "sk-0123456789-secret"

func newRequest(stream bool) *provider.Request {
	return &provider.Request{Model: "gpt-4.1-mini", Stream: stream, Messages: []provider.Message{{Role: provider.User, Text: "Hello?"}}}
}

func forEachProtocol(t *testing.T, test func(t *testing.T, wire provider.Wire, stream bool)) {
	for _, wire := range provider.Wires() {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/stream=%t", wire, stream), func(t *testing.T) { test(t, wire, stream) })
		}
	}
}

func newClient(t *testing.T, e provider.Endpoint) (*provider.Client, *cost.Ledger) {
	e.Key = key
	ledger := cost.NewLedger(1, cost.Builtin())
	c := provider.New(provider.Config{Endpoint: e, Ledger: ledger, Backoff: time.Microsecond})
	t.Cleanup(c.Close)
	return c, ledger
}

func newScriptedClient(t *testing.T, wire provider.Wire, config scripted.Config) (*provider.Client, *cost.Ledger) {
	config.Scripts = []scripted.Script{{Answer: "Grüß <dich>."}}
	s, err := scripted.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return newClient(t, s.Endpoint(wire))
}

func newHandlerClient(t *testing.T, wire provider.Wire, handler http.HandlerFunc) (*provider.Client, *cost.Ledger) {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return newClient(t, wire.At(s.URL, ""))
}

func TestCompleteErrorNamesCauseAndRedactsKey(t *testing.T) {
	for _, c := range []struct {
		fault    scripted.Fault
		expected string
		requests int
		charged  bool
	}{
		{scripted.Unauthorized, "HTTP 401 Unauthorized: the key [key] is not valid; check the key in ", 1, false},
		{scripted.LongRateLimit, "the quota is used up; the server asks for a wait of 1h0m0s", 1, false},
		{scripted.RateLimited, "too many requests; gave up after 3 retries", 4, false},
		{scripted.Overloaded, "overloaded; gave up after 3 retries", 4, false},
		{scripted.CutStream, "the reply was cut off", 1, true},
		{scripted.ErrorInBody, "error inside the reply: the model failed while answering", 1, true},
	} {
		forEachProtocol(t, func(t *testing.T, wire provider.Wire, stream bool) {
			client, ledger := newScriptedClient(t, wire, scripted.Config{Fault: func(int) scripted.Fault { return c.fault }})
			_, err := client.Complete(t.Context(), newRequest(stream))
			if err == nil || !strings.Contains(err.Error(), c.expected) || strings.Contains(err.Error(), key) {
				t.Errorf("got %v, expected %q", err, c.expected)
			}
			if actual := ledger.Totals(); actual.Requests != c.requests || (actual.SpentUSD > 0) != c.charged {
				t.Errorf("%s: the ledger has %+v", c.expected, actual)
			}
		})
	}
}

func TestCompleteCountsRetriesAndExcludesThemFromLatency(t *testing.T) {
	const slow, latency = 20 * time.Millisecond, 5 * time.Millisecond
	forEachProtocol(t, func(t *testing.T, wire provider.Wire, stream bool) {
		client, ledger := newScriptedClient(t, wire, scripted.Config{Latency: latency, Fault: func(n int) scripted.Fault {
			if n == 1 {
				time.Sleep(slow)
			}
			return map[int]scripted.Fault{1: scripted.Overloaded, 2: scripted.RateLimited}[n]
		}})
		start := time.Now()
		reply, err := client.Complete(t.Context(), newRequest(stream))
		total := time.Since(start)
		if err != nil || reply.Message.Text != "Grüß <dich>." || reply.Retries != 2 || ledger.Totals().Retries != 2 {
			t.Fatalf("got %+v, %v", reply, err)
		}
		if reply.Lost < slow+10*time.Millisecond || reply.Latency < latency || reply.Lost+reply.Latency > total {
			t.Errorf("of %v, %v is lost and %v latency", total, reply.Lost, reply.Latency)
		}
	})
}

func TestCompleteChargesReservationWhenUsageIsMissing(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, wire provider.Wire, stream bool) {
		client, _ := newScriptedClient(t, wire, scripted.Config{Fault: func(int) scripted.Fault { return scripted.NoUsage }})
		reply, err := client.Complete(t.Context(), newRequest(stream))
		if err != nil || reply.Usage != nil || reply.USD < provider.DefaultMaxTokens*1.6/1e6 {
			t.Errorf("got %+v, %v", reply, err)
		}
	})
}

func TestCompleteReportsTruncationAtMaxTokens(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, wire provider.Wire, stream bool) {
		client, _ := newScriptedClient(t, wire, scripted.Config{})
		r := newRequest(stream)
		r.MaxTokens = 2
		if reply, err := client.Complete(t.Context(), r); err != nil || reply.Finish != provider.Truncated || reply.Usage.Output != 2 {
			t.Errorf("got %+v, %v", reply, err)
		}
	})
}

func TestCompleteDoesNotFollowRedirects(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	client, _ := newHandlerClient(t, provider.Gemini, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
	})
	if _, err := client.Complete(t.Context(), newRequest(false)); err == nil || !strings.Contains(err.Error(), "redirects are not followed") {
		t.Errorf("got %v", err)
	}
}

func TestErrorsRedactKeyBeforeTruncating(t *testing.T) {
	escapedKey := strings.ReplaceAll(key, "-", `\u002d`)
	// The excerpt of a server's message ends inside the key at some of these offsets.
	for offset := 360; offset < 400; offset += 4 {
		padding := strings.Repeat("x", offset)
		for _, test := range []struct {
			status int
			body   string
		}{
			{http.StatusBadRequest, `{"error":{"message":"` + padding + escapedKey + `"}}`},
			{http.StatusOK, `{"error":{"message":"` + padding + escapedKey + `"}}`},
			{http.StatusOK, `{"detail":"` + padding + escapedKey + `"}`},
			{http.StatusForbidden, padding + key},
		} {
			client, _ := newHandlerClient(t, provider.Gemini, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, test.body, test.status) })
			if _, err := client.Complete(t.Context(), newRequest(false)); err == nil || strings.Contains(err.Error(), "xsk") || !strings.Contains(err.Error(), "xxx") {
				t.Errorf("offset %d: got %v", offset, err)
			}
		}
	}
}

func TestErrorsRedactKeyAtEndOfInterruptedBody(t *testing.T) {
	client, _ := newHandlerClient(t, provider.Gemini, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "999")
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, "invalid "+key[:len(key)-1])
	})
	if _, err := client.Complete(t.Context(), newRequest(false)); err == nil || !strings.HasSuffix(err.Error(), "invalid [key]") {
		t.Errorf("got %v", err)
	}
}

func TestCompleteRetriesConnectionFailureWithoutCharge(t *testing.T) {
	// A TLS handshake with a plain server fails before any request is sent.
	s := httptest.NewServer(http.NotFoundHandler())
	defer s.Close()
	client, ledger := newClient(t, provider.OpenAI.At(strings.Replace(s.URL, "http:", "https:", 1), ""))
	reply, err := client.Complete(t.Context(), newRequest(false))
	if err == nil || reply.Retries != 3 || ledger.Totals().SpentUSD != 0 {
		t.Errorf("got %+v, %v, %+v", reply, err, ledger.Totals())
	}
}

func TestCompleteChargesCanceledRequestWithoutRetry(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client, ledger := newHandlerClient(t, provider.OpenAI, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		cancel()
		<-r.Context().Done()
	})
	_, err := client.Complete(ctx, newRequest(false))
	if actual := ledger.Totals(); !errors.Is(err, context.Canceled) || actual.Requests != 1 || actual.AssumedUSD == 0 {
		t.Errorf("got %v, %+v", err, actual)
	}
}

func TestCompleteSuggestsBaseURLForUnexpectedBody(t *testing.T) {
	for _, page := range []string{"<html>Welcome</html>", `{"ok":true}`} {
		forEachProtocol(t, func(t *testing.T, wire provider.Wire, stream bool) {
			client, _ := newHandlerClient(t, wire, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
			if _, err := client.Complete(t.Context(), newRequest(stream)); err == nil || !strings.Contains(err.Error(), "check the base URL") {
				t.Errorf("got %v", err)
			}
		})
	}
}

// These responses use features that the scripted provider does not generate.
func TestCompletePreservesModelContentAndCountsAllTokens(t *testing.T) {
	formatEvents := func(data ...string) string {
		return ": hello\r\n\r\ndata: " + strings.Join(data, "\r\n\r\ndata: ") + "\r\n\r\n"
	}
	for _, c := range []struct {
		wire                provider.Wire
		reply, expectedEcho string
		usage               cost.Usage
	}{
		{
			provider.Gemini, formatEvents(
				`{"candidates":[{"content":{"parts":[{"text":"Hm.","thought":true}]}}],"usageMetadata":{"promptTokenCount":50}}`,
				`{"candidates":[{"content":{"parts":[{"functionCall":{"name":"f","args":{"x":1}}},{"functionCall":{"name":"g"}}]}}]}`,
				`{"candidates":[{"content":{"parts":[{"text":"","thoughtSignature":"c2ln"}]},"finishReason":"STOP"}],`+
					`"usageMetadata":{"promptTokenCount":50,"cachedContentTokenCount":20,"candidatesTokenCount":7,"thoughtsTokenCount":30}}`),
			`[{"text":"Hm.","thought":true},{"functionCall":{"name":"f","args":{"x":1}}},{"functionCall":{"name":"g"}},{"text":"","thoughtSignature":"c2ln"}]`,
			cost.Usage{Input: 50, Cached: 20, Output: 37, Thinking: 30},
		},
		{
			provider.OpenAI, formatEvents(
				`{"choices":[{"delta":{"role":"assistant","reasoning_content":"H"}}]}`,
				`{"choices":[{"delta":{"role":"assistant","reasoning_content":"m.","tool_calls":[{"index":0,"id":"a","extra_content":{"s":1},"function":{"name":"f","arguments":"{\"x\""}}]}}]}`,
				`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"","function":{"name":"f","arguments":":1}"}},{"index":0,"id":"b","function":{"name":"g"}}]},"finish_reason":"stop"}]}`,
				`{"choices":[],"usage":{"prompt_tokens":50,"completion_tokens":7,"total_tokens":87,"prompt_tokens_details":{"cached_tokens":20,"cache_write_tokens":5},"completion_tokens_details":{"reasoning_tokens":30}}}`,
				`[DONE]`),
			`{"role":"assistant","reasoning_content":"Hm.","tool_calls":[{"extra_content":{"s":1},"function":{"arguments":"{\"x\":1}","name":"f"},"id":"a","type":"function"},`,
			cost.Usage{Input: 50, Cached: 20, CacheWrite: 5, Output: 37, Thinking: 30},
		},
		{
			provider.Anthropic, formatEvents(
				`{"type":"message_start","message":{"usage":{"input_tokens":22,"cache_read_input_tokens":20,"cache_creation_input_tokens":8,"cache_creation":{"ephemeral_1h_input_tokens":3},"output_tokens":1}}}`,
				`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
				`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Hm."}}`,
				`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"c2ln"}}`,
				`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}`,
				`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"x\":1}"}}`,
				`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"b","name":"g","input":{}}}`,
				`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":null,"output_tokens":37}}`,
				`{"type":"message_stop"}`),
			`[{"signature":"c2ln","thinking":"Hm.","type":"thinking"},{"id":"a","input":{"x":1},"name":"f","type":"tool_use"},`,
			cost.Usage{Input: 50, Cached: 20, CacheWrite: 5, CacheWriteHour: 3, Output: 37},
		},
	} {
		bodies := make(chan string, 2)
		client, _ := newHandlerClient(t, c.wire, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			bodies <- string(body)
			fmt.Fprint(w, c.reply)
		})
		r := newRequest(true)
		reply, err := client.Complete(t.Context(), r)
		if err != nil {
			t.Fatal(err)
		}
		var calls string
		for _, call := range reply.Message.Calls {
			calls += call.Name + string(call.Arguments)
		}
		if calls != `f{"x":1}g{}` || reply.Message.Text != "" || reply.Finish != provider.Stopped || *reply.Usage != c.usage {
			t.Errorf("%s: got %s and %+v in %+v", c.wire, calls, reply.Usage, reply)
		}
		r.Messages = append(r.Messages, reply.Message)
		if _, err := client.Complete(t.Context(), r); err != nil {
			t.Fatal(err)
		}
		if _, second := <-bodies, <-bodies; !strings.Contains(second, c.expectedEcho) {
			t.Errorf("%s: %s\nlacks %s", c.wire, second, c.expectedEcho)
		}
	}
}

func TestFromEnvReadsSDKVariables(t *testing.T) {
	for _, c := range []struct {
		wire     provider.Wire
		env      map[string]string
		expected string
	}{
		{provider.Gemini, map[string]string{"GEMINI_API_KEY": "b\r\n"}, "https://generativelanguage.googleapis.com b"},
		{provider.Gemini, map[string]string{"GOOGLE_API_KEY": "a", "GEMINI_API_KEY": "b", "GOOGLE_GEMINI_BASE_URL": "http://x.test/"}, "http://x.test a"},
		{provider.Gemini, nil, "no key for gemini: set GOOGLE_API_KEY or GEMINI_API_KEY"},
		{provider.OpenAI, nil, "set OPENAI_API_KEY"},
		{provider.OpenAI, map[string]string{"OPENAI_BASE_URL": "http://x.test/v1"}, "http://x.test/v1 "},
		{provider.OpenAI, map[string]string{"OPENAI_BASE_URL": "localhost:11434"}, "OPENAI_BASE_URL must be an http or https URL"},
		{provider.OpenAI, map[string]string{"OPENAI_BASE_URL": "http://x.test/?key=" + key}, "OPENAI_BASE_URL must be"},
		{provider.Anthropic, map[string]string{"ANTHROPIC_AUTH_TOKEN": "t"}, "https://api.anthropic.com t"},
		{"claude", nil, `unknown provider "claude"`},
	} {
		e, err := provider.FromEnv(c.wire, func(name string) string { return c.env[name] })
		actual := e.BaseURL + " " + e.Key
		if err != nil {
			actual = err.Error()
		}
		if (err == nil && actual != c.expected) || !strings.Contains(actual, c.expected) || strings.Contains(actual, key) {
			t.Errorf("%s with %v: got %q, expected %q", c.wire, c.env, actual, c.expected)
		}
	}
}

func TestEndpointFormattingOmitsKey(t *testing.T) {
	e := provider.OpenAI.At("http://x.test", key)
	data, _ := json.Marshal(e)
	if printed := fmt.Sprintf("%v %+v %s", e, provider.Config{Endpoint: e}, data); strings.Contains(printed, key) {
		t.Error(printed)
	}
}

func TestSelectSamplingOmitsUnsupportedTemperature(t *testing.T) {
	for wire, models := range map[provider.Wire]map[string]bool{
		provider.Gemini:    {"gemini-2.5-flash": true, "gemini-3.1-flash-lite": true, "gemini-3.5-flash-lite": false, "gemini-4-argon": false, "gemini-helium": false, "gemini-flash-latest": false},
		provider.OpenAI:    {"gpt-4o": true, "olmo2": true, "gpt-oss:20b": true, "o3": false, "gpt-5.4-mini": false, "gpt-6-luna": true, "gpt-6.1-sol": false},
		provider.Anthropic: {"claude-haiku-4-5": true, "claude-sonnet-4-20250514": true, "claude-opus-4-7": false, "claude-sonnet-5-5": false},
	} {
		for model, expected := range models {
			if s := provider.SelectSampling(wire, model); (s.Temperature != nil) != expected || (s.Seed == nil) != (wire == provider.Anthropic) {
				t.Errorf("%s: got %+v", model, s)
			}
		}
	}
}

func TestCompleteLowersMaxTokensNearCostCeiling(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, wire provider.Wire, stream bool) {
		for answer, expected := range map[string]error{"Yes.": nil, strings.Repeat("word ", 2000): cost.ErrCeiling} {
			s, err := scripted.Start(scripted.Config{Scripts: []scripted.Script{{Answer: answer}}})
			if err != nil {
				t.Fatal(err)
			}
			const ceiling = 0.003 // half the cost of DefaultMaxTokens output tokens
			ledger := cost.NewLedger(ceiling, cost.Builtin())
			c := provider.New(provider.Config{Endpoint: s.Endpoint(wire), Ledger: ledger})
			_, err = c.Complete(t.Context(), newRequest(stream))
			if spent := ledger.Totals().SpentUSD; !errors.Is(err, expected) || spent == 0 || spent > ceiling {
				t.Errorf("an answer of %d bytes: got %v and spent $%v, expected %v", len(answer), err, spent, expected)
			}
			c.Close()
			s.Close()
		}
	})
}

func TestReplyCostExcludesFailedAttempts(t *testing.T) {
	var attemptCount atomic.Int32
	client, ledger := newHandlerClient(t, provider.OpenAI, func(w http.ResponseWriter, _ *http.Request) {
		if attemptCount.Add(1) == 1 {
			http.Error(w, "upstream reset", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprint(w, `{"choices":[{"message":{"content":"Hi"}}],"usage":{"prompt_tokens":10,"completion_tokens":0}}`)
	})
	if reply, err := client.Complete(t.Context(), newRequest(false)); err != nil || reply.USD != 4e-6 || ledger.Totals().AssumedUSD == 0 {
		t.Errorf("got %+v, %v and %+v", reply, err, ledger.Totals())
	}
}

func TestCompleteAcceptsStreamEndingWithUsageEvent(t *testing.T) {
	const (
		text   = `data: {"choices":[{"delta":{"content":"Hi"}}]}` + "\n\n"
		finish = `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\n"
		usage  = `data: {"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":1}}` + "\n\n"
	)
	for stream, expected := range map[string]error{text + finish + usage: nil, text + usage: provider.ErrIncompleteReply, text + usage + finish: provider.ErrIncompleteReply} {
		client, _ := newHandlerClient(t, provider.OpenAI, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, stream) })
		if _, err := client.Complete(t.Context(), newRequest(true)); !errors.Is(err, expected) {
			t.Errorf("%s: got %v, expected %v", stream, err, expected)
		}
	}
}
