package sdk

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench/live"
	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/bench/live/internal/meter"
	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/scripted"
	"github.com/org/fathom-bench/bench/live/workload"
)

// A testCase is one workload for one model.
type testCase struct {
	workload.Workload
	model
	stream bool
}

type model struct {
	wire        provider.Wire
	name        string
	temperature bool
	runWorkload func(context.Context, testCase, *http.Client) (outcome, error)
}

// An outcome holds the tool calls, answer and token counts that an agent received.
type outcome struct {
	Calls         [][]string
	Answer        string
	Input, Output int64
}

func (test testCase) getToolResponse(tool string) string {
	t, _ := test.Agent.Tools.Find(tool)
	return string(t.FixedResponse)
}

func forEachTestCase(t *testing.T, runTest func(*testing.T, testCase)) {
	structured, _ := workload.Builtin("simple_tool_call")
	structured.Name = "structured"
	structured.OutputSchema = json.RawMessage(`{"type":"object","required":["place"],"properties":{"place":{"type":"string","format":"city"},` +
		`"stops":{"type":"array","minItems":2,"items":{"type":"object","properties":{"day":{"description":"From today","type":"integer","minimum":1}}}}}}`)
	for _, m := range []model{
		{provider.Gemini, "gemini-3.5-flash-lite", false, runGeminiSDK},
		{provider.Gemini, "gemini-helium", false, runGeminiSDK},
		{provider.Gemini, "gemini-2.5-flash", true, runGeminiSDK},
		{provider.OpenAI, "gpt-4.1-mini", true, runOpenAISDK},
		{provider.OpenAI, "gpt-5.4-mini", false, runOpenAISDK},
		{provider.OpenAI, "gpt-6-luna", true, runOpenAISDK},
		{provider.Anthropic, "claude-sonnet-5-6", false, runAnthropicSDK},
		{provider.Anthropic, "claude-haiku-5-5", false, runAnthropicSDK},
		{provider.Anthropic, "claude-haiku-4-5", true, runAnthropicSDK},
	} {
		for _, w := range append(workload.All(), structured) {
			for _, stream := range []bool{false, true} {
				t.Run(fmt.Sprintf("%s/%s/stream=%t", m.name, w.Name, stream), func(t *testing.T) { runTest(t, testCase{w, m, stream}) })
			}
		}
	}
}

func startScriptedProvider(t *testing.T, test testCase, fault scripted.Fault) *scripted.Server {
	s, err := scripted.Start(scripted.Config{Scripts: []scripted.Script{live.BuildScript(test.Workload)}, Fault: func(int) scripted.Fault { return fault }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// runSDK runs test with its official SDK, configured for e only through environment variables.
func runSDK(t *testing.T, test testCase, e provider.Endpoint) (outcome, error) {
	for _, pair := range e.Env() {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	t.Setenv("GEMINI_API_KEY", "") // the SDK logs a warning if both key variables are set
	transport := &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.Contains(e.BaseURL, "//"+address) {
			return nil, fmt.Errorf("the SDK ignored the base URL and asked for %s", address)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
	defer transport.CloseIdleConnections()
	return test.runWorkload(t.Context(), test, &http.Client{Transport: transport})
}

func runProviderClient(t *testing.T, test testCase, e provider.Endpoint) (o outcome) {
	client := provider.New(provider.Config{Endpoint: e})
	defer client.Close()
	r := provider.Request{
		Model: test.name, System: test.Agent.Instructions, OutputSchema: test.OutputSchema, Stream: test.stream,
		Messages: []provider.Message{{Role: provider.User, Text: test.Agent.UserMessage}},
	}
	for _, tool := range test.Agent.Tools {
		r.Tools = append(r.Tools, provider.Tool{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters})
	}
	for {
		reply, err := client.Complete(t.Context(), &r)
		if err != nil {
			t.Fatal(err)
		}
		o.Answer, o.Input, o.Output = reply.Message.Text, o.Input+reply.Usage.Input, o.Output+reply.Usage.Output
		results, names := provider.Message{Role: provider.User}, []string(nil)
		for _, c := range reply.Message.Calls {
			names = append(names, c.Name)
			results.Results = append(results.Results, provider.Result{ID: c.ID, Name: c.Name, Content: test.getToolResponse(c.Name)})
		}
		if names == nil {
			return o
		}
		o.Calls, r.Messages = append(o.Calls, names), append(r.Messages, reply.Message, results)
	}
}

// A recordedRequest holds the parts of a request that a provider interprets.
type recordedRequest struct {
	URL    string
	Header map[string]string
	Body   any
}

// startRecordingProxy returns the endpoint of a proxy to s that appends each request to
// requests.
func startRecordingProxy(t *testing.T, s *scripted.Server, wire provider.Wire, requests *[]recordedRequest) provider.Endpoint {
	target, _ := url.Parse(s.Endpoint(provider.Gemini).BaseURL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		seen := recordedRequest{URL: r.URL.String(), Header: map[string]string{}}
		for _, name := range []string{"Content-Type", "Authorization", "X-Api-Key", "X-Goog-Api-Key", "Anthropic-Version"} {
			seen.Header[name] = r.Header.Get(name)
		}
		if err := json.Unmarshal(body, &seen.Body); err != nil {
			t.Error(err)
		}
		*requests = append(*requests, seen)
		r.Body = io.NopCloser(bytes.NewReader(body))
		// Buffer the response, because the proxy cannot stream it while it is still reading
		// the request.
		reply := httptest.NewRecorder()
		proxy.ServeHTTP(reply, r)
		w.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	}))
	t.Cleanup(server.Close)
	return wire.At(server.URL, "a-key-for-tests")
}

func TestClientRequestsEqualSDKRequests(t *testing.T) {
	forEachTestCase(t, func(t *testing.T, test testCase) {
		s := startScriptedProvider(t, test, scripted.None)
		t.Setenv("GOOGLE_GENAI_API_VERSION", "v1beta") // the other tests use the SDK's default, v1
		var sdkRequests, clientRequests []recordedRequest
		actual, err := runSDK(t, test, startRecordingProxy(t, s, test.wire, &sdkRequests))
		if err != nil {
			t.Fatal(err)
		}
		if !cmp.Equal(actual.Calls, test.Plan()) || actual.Answer != live.BuildScript(test.Workload).Answer || actual.Input == 0 || actual.Output == 0 {
			t.Errorf("the SDK did not complete the workload: %+v", actual)
		}
		if diff := cmp.Diff(actual, runProviderClient(t, test, startRecordingProxy(t, s, test.wire, &clientRequests))); diff != "" {
			t.Errorf("outcome (-SDK +ours):\n%s", diff)
		}
		if diff := cmp.Diff(sdkRequests, clientRequests); diff != "" || len(clientRequests) != test.ExpectedTurns {
			t.Errorf("%d requests (-SDK +ours):\n%s", len(clientRequests), diff)
		}
	})
}

func startMeter(t *testing.T, s *scripted.Server, ceiling float64) (*meter.Meter, *cost.Ledger) {
	ledger := cost.NewLedger(ceiling, cost.Builtin())
	m, err := meter.Start(meter.Config{Upstreams: s.Endpoints(), Ledger: ledger})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	return m, ledger
}

func TestLedgerUsageEqualsSDKUsage(t *testing.T) {
	forEachTestCase(t, func(t *testing.T, test testCase) {
		m, ledger := startMeter(t, startScriptedProvider(t, test, scripted.None), 1)
		actual, err := runSDK(t, test, m.Endpoint(test.wire))
		if err != nil {
			t.Fatal(err)
		}
		totals := ledger.Totals()
		if totals.Usage != (cost.Usage{Input: actual.Input, Output: actual.Output}) || totals.Requests != test.ExpectedTurns || totals.AssumedUSD != 0 {
			t.Errorf("the ledger has %+v, the SDK %+v", totals, actual)
		}
	})
}

func TestSDKsReportMeterErrorsWithoutRetrying(t *testing.T) {
	for _, c := range []struct {
		expected string
		fault    scripted.Fault
		ceiling  float64
	}{
		{"cost ceiling reached", scripted.None, 0.0001},
		{"the quota is used up", scripted.LongRateLimit, 1},
	} {
		forEachTestCase(t, func(t *testing.T, test testCase) {
			m, _ := startMeter(t, startScriptedProvider(t, test, c.fault), c.ceiling)
			_, err := runSDK(t, test, m.Endpoint(test.wire))
			if n := len(m.TakeExchanges()); err == nil || !strings.Contains(err.Error(), c.expected) || n != 1 {
				t.Errorf("got %v after %d requests, expected %q after one", err, n, c.expected)
			}
		})
	}
}

func mustDecodeObject(data []byte) (v map[string]any) {
	if err := json.Unmarshal(data, &v); err != nil {
		panic(err)
	}
	return v
}
