package meter_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/bench/live/internal/meter"
	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/scripted"
	"github.com/org/fathom-bench/internal/process"
)

const (
	realKey = "sk-0123456789-secret"

	geminiPath = "/v1beta/models/gemini-3.5-flash:generateContent"
	heliumPath = "/v1beta/models/gemini-helium:generateContent"
	chatPath   = "/v1/chat/completions"
	claudePath = "/v1/messages"

	contents = `"contents":[{"role":"user","parts":[{"text":"Hi"}]}]`
	messages = `"messages":[{"role":"user","content":"Hi"}]`
	gpt      = `"model":"gpt-4.1-mini",`
	claude   = `"model":"claude-haiku-4-5",`
)

func startMeter(t testing.TB, config meter.Config) *meter.Meter {
	config.Backoff = time.Microsecond
	m, err := meter.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	return m
}

func startScriptedProvider(t testing.TB, config scripted.Config) []provider.Endpoint {
	if config.Scripts == nil {
		config.Scripts = []scripted.Script{{Answer: "Hello."}}
	}
	s, err := scripted.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s.Endpoints()
}

func startUpstream(t *testing.T, handler http.HandlerFunc) (upstreams []provider.Endpoint) {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	for _, wire := range provider.Wires() {
		upstreams = append(upstreams, wire.At(s.URL, realKey))
	}
	return upstreams
}

func newOneDollarLedger() *cost.Ledger {
	prices := cost.Builtin()
	prices.Set("llama3.2", cost.Price{})
	return cost.NewLedger(1, prices)
}

func sendRequest(t *testing.T, e provider.Endpoint, path, body string) *http.Response {
	r, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, e.BaseURL+path, strings.NewReader(body))
	r.Header = http.Header{"Authorization": {"Bearer " + e.Key}, "Anthropic-Version": {"2023-06-01"}}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

// postAndFormat posts body to m and returns the status, X-Should-Retry header and response
// body as one string.
func postAndFormat(t *testing.T, m *meter.Meter, path, body string) string {
	response := sendRequest(t, m.Endpoint(provider.Gemini), path, body)
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d retry=%s %s", response.StatusCode, response.Header.Get("X-Should-Retry"), reply)
}

func newRequest(stream bool) *provider.Request {
	return &provider.Request{Model: "gpt-4.1-mini", Stream: stream, Messages: []provider.Message{{Role: provider.User, Text: "Hi"}}}
}

func TestMeterRejectsRequestWithUnboundedCost(t *testing.T) {
	m := startMeter(t, meter.Config{Ledger: newOneDollarLedger(), Upstreams: startUpstream(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was sent", r.URL) })})
	for _, c := range []struct{ path, fields, expected string }{
		{chatPath, gpt + messages + `,"n":2`, `has \"n\": 2`},
		{chatPath, gpt + messages + `,"api_key":"` + strings.Repeat("x", 385) + realKey + `"`, "x[key]"},
		{chatPath, gpt + messages + `,"max_tokens":-1`, "max_tokens"},
		{chatPath, gpt + messages + `,"max_tokens":9,"max_tokens":90000`, "repeats"},
		{chatPath, gpt + messages + `,"service_tier":"priority"`, "service_tier"},
		{chatPath, gpt + messages + `,"web_search_options":{}`, "web_search_options"},
		{chatPath, gpt + `"messages":[{"role":"user","content":[{"type":"image_url"}]}]`, "image_url"},
		{chatPath, `"model":"gpt-9",` + messages, "no price is known"},
		{claudePath, claude + messages + `,"max_tokens":900000,"thinking":{"budget_tokens":800000}`, "cost ceiling reached"},
		{claudePath, claude + messages + `,"tools":[{"type":"web_search_20250305","name":"web_search"}]`, "web_search_20250305"},
		{claudePath, claude + messages + `,"speed":"fast"`, "speed"},
		{claudePath, claude + `"messages":[{"role":"user","content":[{"type":"tool_result","content":[{"type":"document"}]}]}]`, "document"},
		{geminiPath, contents + `,"generation_config":{"candidate_count":2}`, "candidate_count"},
		{geminiPath, contents + `,"generationConfig":{"responseModalities":["IMAGE"]}`, "responseModalities"},
		{geminiPath, contents + `,"tools":[{"googleSearch":{}}]`, "googleSearch"},
		{geminiPath, contents + `,"cachedContent":"cachedContents/1"`, "cachedContent"},
		{geminiPath, `"contents":[{"parts":[{"fileData":{"fileUri":"files/1"}}]}]`, "fileData"},
		{"/v1/responses", gpt + `"input":"Hi"`, "chat completions"},
		{"/v1/messages/batches", "", "is not served"},
	} {
		actual := postAndFormat(t, m, c.path, "{"+c.fields+"}")
		if !strings.HasPrefix(actual, "4") || !strings.Contains(actual, "retry=false") || !strings.Contains(actual, c.expected) {
			t.Errorf("%s: got %s, expected %q", c.fields, actual, c.expected)
		}
		if x := m.TakeExchanges(); len(x) != 1 || x[0].Err == nil {
			t.Errorf("%s: recorded %+v", c.fields, x)
		}
	}
}

func TestMeterForwardsWithRealKeyAndTokenLimit(t *testing.T) {
	seen := make(chan string, 1)
	m := startMeter(t, meter.Config{Ledger: newOneDollarLedger(), Upstreams: startUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if header := fmt.Sprint(r.Header); !strings.Contains(header, realKey) || strings.Contains(header, "dummy") {
			t.Errorf("the provider got %s", header)
		}
		seen <- r.URL.Path + " " + string(body)
		w.WriteHeader(http.StatusBadRequest)
	})})
	for _, c := range []struct{ path, fields, expectedPath, expected string }{
		{chatPath, gpt + messages + `,"n":1`, chatPath, `"max_completion_tokens":4096,` + gpt + messages + `,"n":1`},
		{chatPath, gpt + messages + `,"max_completion_tokens":7`, chatPath, gpt + messages + `,"max_completion_tokens":7`},
		{chatPath, `"model":"llama3.2","max_completion_tokens":7,` + messages, chatPath, `"max_tokens":7,"model":"llama3.2",` + messages},
		{"/messages", claude + messages + `,"max_tokens":null`, claudePath, `"max_tokens":4096,` + claude + messages},
		{claudePath, claude + messages + `,"max_tokens":128000`, claudePath, `"max_tokens":16384,` + claude + messages},
		{geminiPath, contents, geminiPath, `"generationConfig":{"maxOutputTokens":4096},` + contents},
		{heliumPath, contents, heliumPath, `"generationConfig":{"maxOutputTokens":32768},` + contents},
		{geminiPath, contents + `,"generation_config":{"seed":1}`, geminiPath, `"generationConfig":{"maxOutputTokens":4096,"seed":1},` + contents},
	} {
		if reply := postAndFormat(t, m, c.path, "{"+c.fields+"}"); len(seen) == 0 {
			t.Fatalf("%s was not sent: %s", c.fields, reply)
		}
		if actual, expected := <-seen, c.expectedPath+" {"+c.expected+"}"; actual != expected {
			t.Errorf("got  %s\nexpected %s", actual, expected)
		}
	}
}

func TestMeterRedactsRealKey(t *testing.T) {
	for _, status := range []int{http.StatusOK, http.StatusUnauthorized} {
		m := startMeter(t, meter.Config{Upstreams: startUpstream(t, func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(status)
			fmt.Fprintf(w, "data: {\"error\":{\"message\":\"bad %s\"}}\n\n", r.Header.Get("Authorization"))
		})})
		actual := postAndFormat(t, m, chatPath, "{"+gpt+messages+`,"stream":true}`)
		if all := fmt.Sprint(actual, m.TakeExchanges()[0].Err, m.Env()); strings.Contains(all, realKey) || !strings.Contains(actual, "bad Bearer [key]") {
			t.Error(all)
		}
	}
}

func TestMeterRejectsWrongKeyAndWrongProvider(t *testing.T) {
	m := startMeter(t, meter.Config{Upstreams: startScriptedProvider(t, scripted.Config{})[:1]})
	if actual := postAndFormat(t, m, chatPath, "{"+gpt+messages+"}"); !strings.Contains(actual, "not this run's provider") {
		t.Error(actual)
	}
	wrongKeyEndpoint := m.Endpoint(provider.Gemini)
	wrongKeyEndpoint.Key = "guess"
	response := sendRequest(t, wrongKeyEndpoint, geminiPath, "{"+contents+"}")
	defer response.Body.Close()
	if response.StatusCode != http.StatusUnauthorized {
		t.Error(response.Status)
	}
}

func TestMeterChargesStreamAndRemovesUnrequestedUsage(t *testing.T) {
	ledger := newOneDollarLedger()
	m := startMeter(t, meter.Config{Ledger: ledger, Upstreams: startScriptedProvider(t, scripted.Config{})})
	actual := postAndFormat(t, m, chatPath, "{"+gpt+messages+`,"stream":true}`)
	if totals := ledger.Totals(); strings.Contains(actual, "usage") || !strings.HasSuffix(actual, "data: [DONE]\n\n") || totals.Usage.Output == 0 {
		t.Errorf("got %s and %+v", actual, totals)
	}
}

func TestMeterRelaysStreamAndChargesReservationOnDisconnect(t *testing.T) {
	ledger := newOneDollarLedger()
	m := startMeter(t, meter.Config{Ledger: ledger, Upstreams: startUpstream(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, "data: {}\n\n")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})})
	response := sendRequest(t, m.Endpoint(provider.Gemini), chatPath, "{"+gpt+messages+`,"stream":true}`)
	line, _ := bufio.NewReader(response.Body).ReadString('\n')
	response.Body.Close()
	if x := m.TakeExchanges(); line != "data: {}\n" || !errors.Is(x[0].Err, provider.ErrIncompleteReply) || ledger.Totals().AssumedUSD == 0 {
		t.Errorf("got %q, %v, %+v", line, x[0].Err, ledger.Totals())
	}
}

func TestMeterReturnsUpstreamErrorsAsNonRetryable(t *testing.T) {
	for fault, expected := range map[scripted.Fault]string{
		scripted.CutStream: "cut off", scripted.ErrorInBody: "the model failed", scripted.Overloaded: "gave up after 3 retries",
		scripted.LongRateLimit: "a wait of 1h0m0s", scripted.Unauthorized: "HTTP 401",
	} {
		m := startMeter(t, meter.Config{Upstreams: startScriptedProvider(t, scripted.Config{Fault: func(int) scripted.Fault { return fault }})})
		for i := range 6 {
			agent := provider.New(provider.Config{Endpoint: m.Endpoint(provider.Wires()[i%3])})
			_, err := agent.Complete(t.Context(), newRequest(i%2 == 0))
			agent.Close()
			if x := m.TakeExchanges(); len(x) != 1 || !strings.Contains(fmt.Sprint(err), expected) || !strings.Contains(fmt.Sprint(x[0].Err), expected) {
				t.Errorf("expected %q once; the agent got %v and the meter %+v", expected, err, x)
			}
		}
	}
}

func TestExchangesRecordCallsResultsAndTimestamps(t *testing.T) {
	const latency, work = 4 * time.Millisecond, 2 * time.Millisecond
	script := scripted.Script{Turns: [][]provider.Call{{{Name: "clock"}}}, Answer: "Noon."}
	m := startMeter(t, meter.Config{Upstreams: startScriptedProvider(t, scripted.Config{Latency: latency, Scripts: []scripted.Script{script}})})
	for i := range 6 {
		agent := provider.New(provider.Config{Endpoint: m.Endpoint(provider.Wires()[i%3])})
		defer agent.Close()
		r := newRequest(i%2 == 0)
		r.Tools = []provider.Tool{{Name: "clock"}}
		reply, err := agent.Complete(t.Context(), r)
		if err != nil {
			t.Fatal(err)
		}
		time.Sleep(work)
		result := provider.Result{ID: reply.Message.Calls[0].ID, Name: "clock", Content: `{"hour":12}`}
		r.Messages = append(r.Messages, reply.Message, provider.Message{Role: provider.User, Results: []provider.Result{result}})
		if _, err := agent.Complete(t.Context(), r); err != nil {
			t.Fatal(err)
		}
		x := m.TakeExchanges()
		if len(x) != 2 || x[0].Reply.Message.Calls[0].Name != "clock" || x[1].Request.Messages[2].Results[0] != result || x[1].Reply.Message.Text != "Noon." {
			t.Fatalf("recorded %+v", x)
		}
		if gap := x[1].Received.Sub(x[0].Done); gap < work || x[0].Reply.Latency < latency || x[0].Done.Sub(x[0].Received) < x[0].Reply.Latency {
			t.Errorf("the gap is %v after %+v", gap, x[0])
		}
	}
}

func TestEveryBaseURLVariableRoutesThroughMeter(t *testing.T) {
	ledger := newOneDollarLedger()
	m := startMeter(t, meter.Config{Ledger: ledger, Upstreams: startScriptedProvider(t, scripted.Config{})})
	const geminiMethod = "/models/gemini-3.5-flash:generateContent"
	for i, test := range []struct{ client, variable, appendedPath, fields string }{
		{"official SDKs", "OPENAI_BASE_URL", "/chat/completions", gpt + messages},
		{"LangChain", "OPENAI_API_BASE", "/chat/completions", gpt + messages},
		{"official SDKs", "ANTHROPIC_BASE_URL", "/v1/messages", claude + messages},
		{"Vercel AI SDK", "ANTHROPIC_BASE_URL", "/messages", claude + messages},
		{"LangChain", "ANTHROPIC_API_URL", "/v1/messages", claude + messages},
		{"LiteLLM", "ANTHROPIC_API_BASE", "/v1/messages", claude + messages},
		{"official SDKs", "GOOGLE_GEMINI_BASE_URL", "/v1" + geminiMethod, contents},
		{"official SDKs", "GOOGLE_GEMINI_BASE_URL", "/v1beta" + geminiMethod, contents},
		{"LiteLLM", "GEMINI_API_BASE", geminiMethod, contents},
	} {
		endpoint := m.Endpoint(provider.Gemini)
		endpoint.BaseURL = process.Getenv(m.Env(), test.variable)
		response := sendRequest(t, endpoint, test.appendedPath, "{"+test.fields+"}")
		response.Body.Close()
		if requestCount := ledger.Totals().Requests; response.StatusCode != http.StatusOK || requestCount != i+1 {
			t.Errorf("%s, %s: got %s, with %d requests in the ledger", test.client, test.variable, response.Status, requestCount)
		}
	}
}
