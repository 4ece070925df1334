package scripted_test

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/scripted"
)

func startServer(t *testing.T, fault scripted.Fault) *scripted.Server {
	s, err := scripted.Start(scripted.Config{
		Scripts: []scripted.Script{
			{Prompt: "trip", Answer: "Which trip?"},
			{Prompt: "Plan a trip", Answer: "Booked.", Turns: [][]provider.Call{
				{{Name: "find", Arguments: json.RawMessage(`{"to":"Zürich"}`)}, {Name: "find"}},
				{{Name: "book"}},
			}},
		},
		Fault: func(int) scripted.Fault { return fault },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// runConversation runs an agent against e. It calls mutateRequest before each request except
// the first.
func runConversation(t *testing.T, e provider.Endpoint, stream bool, mutateRequest func(*provider.Request)) (transcript string, prompts []int64, err error) {
	client := provider.New(provider.Config{Endpoint: e})
	defer client.Close()
	r := &provider.Request{
		Model: "gemini-3.5-flash", Stream: stream, Tools: []provider.Tool{{Name: "find"}, {Name: "book"}},
		Messages: []provider.Message{{Role: provider.User, Text: "Plan a trip, please."}},
	}
	for {
		reply, err := client.Complete(t.Context(), r)
		if err != nil {
			return "", nil, err
		}
		transcript, prompts = transcript+reply.Message.Text, append(prompts, reply.Usage.Input)
		results := provider.Message{Role: provider.User}
		for _, c := range reply.Message.Calls {
			transcript += c.Name + string(c.Arguments) + " "
			results.Results = append(results.Results, provider.Result{ID: c.ID, Name: c.Name, Content: `{"ok":true}`})
		}
		if results.Results == nil {
			return transcript, prompts, nil
		}
		r.Messages = append(r.Messages, reply.Message, results)
		mutateRequest(r)
	}
}

func keepRequest(*provider.Request) {}

func TestConcurrentAgentsGetIdenticalRepliesOnEveryProtocol(t *testing.T) {
	s := startServer(t, scripted.None)
	_, expected, err := runConversation(t, s.Endpoint(provider.Gemini), false, keepRequest)
	if err != nil || len(expected) != 3 || expected[0] >= expected[1] || expected[1] >= expected[2] {
		t.Fatalf("the prompts of %v do not grow: %v", expected, err)
	}
	var agents sync.WaitGroup
	for i := range 18 {
		agents.Go(func() {
			e := s.Endpoints()[i%3]
			transcript, prompts, err := runConversation(t, e, i%2 == 0, keepRequest)
			if transcript != `find{"to":"Zürich"} find{} book{} Booked.` || !slices.Equal(prompts, expected) {
				t.Errorf("%s: got %q, %v, %v", e, transcript, prompts, err)
			}
		})
	}
	agents.Wait()
}

func TestSkipCallsReturnsFinalAnswerImmediately(t *testing.T) {
	if actual, _, err := runConversation(t, startServer(t, scripted.SkipCalls).Endpoint(provider.OpenAI), false, keepRequest); actual != "Booked." {
		t.Errorf("got %q, %v", actual, err)
	}
}

func TestServerRejectsInvalidConversation(t *testing.T) {
	s := startServer(t, scripted.None)
	replaceSignature := func(signature string) func(*provider.Request) {
		return func(r *provider.Request) {
			r.Messages[1] = provider.Message{Role: provider.Model, Calls: r.Messages[1].Calls, Signature: signature}
		}
	}
	all, gemini := provider.Wires(), []provider.Wire{provider.Gemini}
	for _, c := range []struct {
		expected      string
		wires         []provider.Wire
		mutateRequest func(*provider.Request)
	}{
		{"has no thought signature", gemini, replaceSignature("")},
		{"corrupt thought signature", gemini, replaceSignature("AAAA")},
		{"is not answered", all, func(r *provider.Request) { r.Messages[2].Results = r.Messages[2].Results[:1] }},
		{"is not answered", all, func(r *provider.Request) { r.Messages = r.Messages[:2] }},
		{"matches no pending call", all, func(r *provider.Request) { r.Messages[2].Results[0].ID = "other" }},
		{"matches no pending call", all, func(r *provider.Request) { r.Messages = slices.Delete(r.Messages, 1, 2) }},
		{"empty or repeated", all, func(r *provider.Request) { r.Tools = append(r.Tools, r.Tools[0]) }},
		{`"book", which the request does not declare`, all, func(r *provider.Request) { r.Tools = r.Tools[:1] }},
		{"no script matches", all, func(r *provider.Request) { r.Messages[0].Text = "Hello" }},
	} {
		for _, wire := range c.wires {
			if _, _, err := runConversation(t, s.Endpoint(wire), false, c.mutateRequest); err == nil || !strings.Contains(err.Error(), "HTTP 400") || !strings.Contains(err.Error(), c.expected) {
				t.Errorf("%s: got %v, expected %q", wire, err, c.expected)
			}
		}
	}
}

func TestServerRejectsMalformedRequest(t *testing.T) {
	origin := startServer(t, scripted.None).Endpoint(provider.Gemini).BaseURL
	const chat = `"model":"m","messages":[{"role":"user","content":"trip"}]`
	for _, c := range []struct{ path, key, version, body, expected string }{
		{"/v1/chat/completions", "", "", "{" + chat + "}", "has no key"},
		{"/chat/completions", "k", "", "{" + chat + "}", "the path is /v1/chat/completions"},
		{"/v1/responses", "k", "", "{}", "is not served"},
		{"/v1/chat/completions", "k", "", "{" + chat, "not a JSON object"},
		{"/v1/chat/completions", "k", "", `{"a":` + strings.Repeat("[", 1<<20), "not a JSON object"},
		{"/v1/chat/completions", "k", "", `{"model":"m"}`, "at least one message"},
		{"/v1/messages", "k", "", `{"max_tokens":9,` + chat + "}", "anthropic-version"},
		{"/v1/messages", "k", "2023-06-01", "{" + chat + "}", "max_tokens is required"},
		{"/v1/messages", "k", "2026-10-21", `{"max_tokens":9,"temperature":0,` + chat + "}", "takes no temperature"},
	} {
		if status, body := postRequest(t, origin+c.path, c.key, c.version, c.body); status/100 != 4 || !strings.Contains(body, c.expected) {
			t.Errorf("got %d %s, expected %q", status, body, c.expected)
		}
	}
}

func TestStartRejectsInvalidScript(t *testing.T) {
	for expected, turn := range map[string][]provider.Call{"has no calls": {}, "not a JSON object": {{Name: "f", Arguments: json.RawMessage("[]")}}} {
		_, err := scripted.Start(scripted.Config{Scripts: []scripted.Script{{Turns: [][]provider.Call{turn}}}})
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestServerValidatesModelParameters(t *testing.T) {
	origin := startServer(t, scripted.None).Endpoint(provider.Gemini).BaseURL
	const tools, noReasoning, temperature = `,"tools":[{"type":"function","function":{"name":"f"}}]`, `,"reasoning_effort":"none"`, `,"temperature":0`
	for _, test := range []struct{ model, fields, expectedError string }{
		{"gpt-6-luna", tools + noReasoning + temperature, ""},
		{"gpt-6-luna", `,"temperature":1,"max_tokens":null`, ""},
		{"gpt-6-luna", tools, "only with reasoning_effort"},
		{"gpt-5.6-terra", tools + `,"reasoning_effort":"low"`, "only with reasoning_effort"},
		{"gpt-6-luna", temperature, "only the default temperature"},
		{"gpt-6-luna", `,"max_tokens":99`, "send max_completion_tokens"},
		{"gpt-6-sol", tools + noReasoning, ""},
		{"gpt-6.1-terra", tools + noReasoning, ""},
		{"gpt-6.1-sol", tools + noReasoning, "only through the Responses API"},
		{"gpt-6-astra", tools, "only through the Responses API"},
		{"gpt-6.2-astra", noReasoning, "does not accept reasoning_effort"},
		{"gpt-6.2-sol", "", ""},
		{"gpt-5.4-mini", tools + temperature, ""},
		{"gpt-5.4-mini", tools + `,"reasoning_effort":"high"`, "only with reasoning_effort"},
		{"gpt-5.5", tools, ""},
		{"o3", tools + temperature, "only the default temperature"},
		{"gpt-4.1-mini", tools + temperature + `,"max_tokens":99`, ""},
		{"scripted", tools + temperature + noReasoning + `,"max_tokens":99`, ""},
		{"claude-haiku-4-5", temperature + `,"max_tokens":99`, ""},
		{"claude-sonnet-5-6", temperature + `,"max_tokens":99`, "only the default temperature"},
	} {
		path := "/v1/chat/completions"
		if strings.HasPrefix(test.model, "claude") {
			path = "/v1/messages"
		}
		status, body := postRequest(t, origin+path, "k", "2023-06-01", `{"model":"`+test.model+`","messages":[{"role":"user","content":"trip"}]`+test.fields+"}")
		if (status == http.StatusOK) != (test.expectedError == "") || !strings.Contains(body, test.expectedError) {
			t.Errorf("%+v: got %d %s", test, status, body)
		}
	}
}

func postRequest(t *testing.T, url, key, anthropicVersion, body string) (status int, responseBody string) {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	request.Header = http.Header{"X-Api-Key": {key}, "Anthropic-Version": {anthropicVersion}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}
