package provider

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/org/fathom-bench/bench/live/cost"
)

type openAI struct{}

func (openAI) getService() service {
	return service{
		baseURL: "https://api.openai.com/v1", baseVariable: "OPENAI_BASE_URL", prefix: "/v1",
		keyVariables: []string{"OPENAI_API_KEY"},
	}
}

func (openAI) buildPath(string, bool) string { return "/chat/completions" }

type openAIRequest struct {
	Model               string       `json:"model"`
	Messages            []any        `json:"messages"`
	Tools               []openAITool `json:"tools,omitempty"`
	Temperature         *float64     `json:"temperature,omitempty"`
	Seed                *int64       `json:"seed,omitempty"`
	MaxTokens           int64        `json:"max_tokens,omitempty"`
	MaxCompletionTokens int64        `json:"max_completion_tokens,omitempty"`
	ReasoningEffort     string       `json:"reasoning_effort,omitempty"`
	ResponseFormat      object       `json:"response_format,omitempty"`
	Stream              bool         `json:"stream,omitempty"`
	StreamOptions       object       `json:"stream_options,omitempty"`
}

type openAIMessage struct {
	Role    string       `json:"role"`
	Content *string      `json:"content"`
	Calls   []openAITool `json:"tool_calls,omitempty"`
	CallID  string       `json:"tool_call_id,omitempty"`
}

// An openAITool is a declaration or a call.
type openAITool struct {
	ID       string         `json:"id,omitempty"`
	Type     string         `json:"type"`
	Function openAIFunction `json:"function"`
}

type openAIFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	Arguments   string          `json:"arguments,omitempty"`
}

func (o openAI) encodeRequest(r *Request) any {
	out := openAIRequest{
		Model: r.Model, Stream: r.Stream,
		Temperature: r.Sampling.Temperature, Seed: r.Sampling.Seed, ReasoningEffort: r.Sampling.ReasoningEffort,
	}
	if r.System != "" {
		out.Messages = append(out.Messages, openAIMessage{Role: "system", Content: &r.System})
	}
	for _, m := range r.Messages {
		for _, result := range m.Results {
			out.Messages = append(out.Messages, openAIMessage{Role: "tool", CallID: result.ID, Content: &result.Content})
		}
		switch {
		case m.rawContent != nil:
			out.Messages = append(out.Messages, m.rawContent)
		case m.Role == Model:
			out.Messages = append(out.Messages, o.buildAssistantMessage(m))
		case m.Text != "":
			out.Messages = append(out.Messages, openAIMessage{Role: "user", Content: &m.Text})
		}
	}
	for _, t := range r.Tools {
		out.Tools = append(out.Tools, openAITool{Type: "function", Function: openAIFunction{Name: t.Name, Description: t.Description, Parameters: t.getSchema()}})
	}
	if selectMaxTokensField(r.Model) == "max_tokens" {
		out.MaxTokens = r.MaxTokens
	} else {
		out.MaxCompletionTokens = r.MaxTokens
	}
	if len(r.OutputSchema) > 0 {
		out.ResponseFormat = object{"type": "json_schema", "json_schema": object{"name": "answer", "schema": r.OutputSchema}}
	}
	if r.Stream {
		out.StreamOptions = object{"include_usage": true}
	}
	return &out
}

func (openAI) buildAssistantMessage(m Message) openAIMessage {
	out := openAIMessage{Role: "assistant"}
	if m.Text != "" || len(m.Calls) == 0 {
		out.Content = &m.Text
	}
	for _, c := range m.Calls {
		out.Calls = append(out.Calls, openAITool{ID: c.ID, Type: "function", Function: openAIFunction{Name: c.Name, Arguments: string(c.getArguments())}})
	}
	return out
}

func (o openAI) decodeRequest(document gjson.Result) Request {
	body := indexedObject(document.Map())
	r := Request{
		Model: body.Get("model").Str, Stream: body.Get("stream").Bool(), Sampling: decodeSampling(body),
		MaxTokens:    max(body.Get("max_tokens").Int(), body.Get("max_completion_tokens").Int()),
		OutputSchema: toRawMessage(body.Get("response_format.json_schema.schema")),
	}
	for _, tool := range body.Get("tools").Array() {
		f := tool.Get("function")
		r.Tools = append(r.Tools, Tool{Name: f.Get("name").Str, Description: f.Get("description").Str, Parameters: toRawMessage(f.Get("parameters"))})
	}
	var system []string
	for _, m := range body.Get("messages").Array() {
		switch text := extractText(m.Get("content")); m.Get("role").Str {
		case "system", "developer":
			system = append(system, text)
		case "assistant":
			r.Messages = append(r.Messages, Message{Role: Model, Text: text, Calls: o.decodeCalls(m)})
		case "tool":
			if n := len(r.Messages); n == 0 || r.Messages[n-1].Results == nil {
				r.Messages = append(r.Messages, Message{Role: User})
			}
			last := &r.Messages[len(r.Messages)-1]
			last.Results = append(last.Results, Result{ID: m.Get("tool_call_id").Str, Content: text})
		default:
			r.Messages = append(r.Messages, Message{Role: User, Text: text})
		}
	}
	r.System = strings.Join(system, "\n")
	return r
}

func (openAI) decodeCalls(message gjson.Result) []Call {
	var calls []Call
	for _, c := range message.Get("tool_calls").Array() {
		f := c.Get("function")
		// Result.String also accepts the unquoted object that some compatible servers send.
		calls = append(calls, Call{ID: c.Get("id").Str, Name: f.Get("name").Str, Arguments: json.RawMessage(cmp.Or(f.Get("arguments").String(), "{}"))})
	}
	return calls
}

func (o openAI) encodeReply(r *Request, reply Reply) any {
	choice := object{"index": 0, "message": o.buildAssistantMessage(reply.Message), "finish_reason": o.encodeFinishReason(reply)}
	return o.buildEnvelope(r, "chat.completion", reply.Usage, choice)
}

func (o openAI) encodeStream(r *Request, reply Reply) []event {
	const kind = "chat.completion.chunk"
	var events []event
	appendEvent := func(delta object, finish any) {
		events = append(events, event{data: o.buildEnvelope(r, kind, nil, object{"index": 0, "delta": delta, "finish_reason": finish})})
	}
	appendEvent(object{"role": "assistant", "content": nil}, nil)
	for _, text := range splitInHalf(reply.Message.Text) {
		appendEvent(object{"content": text}, nil)
	}
	for i, c := range reply.Message.Calls {
		appendEvent(object{"tool_calls": []object{{"index": i, "id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": ""}}}}, nil)
		for _, text := range splitInHalf(string(c.getArguments())) {
			appendEvent(object{"tool_calls": []object{{"index": i, "function": object{"arguments": text}}}}, nil)
		}
	}
	appendEvent(object{}, o.encodeFinishReason(reply))
	if reply.Usage != nil {
		events = append(events, event{data: o.buildEnvelope(r, kind, reply.Usage)})
	}
	return append(events, event{data: streamEnd})
}

func (openAI) encodeFinishReason(reply Reply) string {
	if len(reply.Message.Calls) > 0 {
		return reply.Finish.selectName("tool_calls", "length", "content_filter")
	}
	return reply.Finish.selectName("stop", "length", "content_filter")
}

func (openAI) buildEnvelope(r *Request, kind string, u *cost.Usage, choices ...object) object {
	out := object{"id": formatReplyID("chatcmpl-", r), "object": kind, "created": 1, "model": r.Model, "choices": append([]object{}, choices...)}
	if u != nil {
		out["usage"] = object{
			"prompt_tokens": u.Input, "completion_tokens": u.Output, "total_tokens": u.Input + u.Output,
			"prompt_tokens_details":     object{"cached_tokens": u.Cached, "cache_write_tokens": u.CacheWrite},
			"completion_tokens_details": object{"reasoning_tokens": u.Thinking},
		}
	}
	return out
}

func (o openAI) decodeReply(body gjson.Result) Reply {
	choice := body.Get("choices.0")
	return o.buildReply(choice.Get("message"), choice.Get("finish_reason").Str, body.Get("usage"))
}

func (o openAI) buildReply(message gjson.Result, reason string, usage gjson.Result) Reply {
	if !message.IsObject() {
		return Reply{}
	}
	reply := Reply{Message: Message{Text: extractText(message.Get("content")), Calls: o.decodeCalls(message)}, Finish: Stopped}
	switch {
	case reason == "length":
		reply.Finish = Truncated
	case reason == "content_filter" || reason == "error" || message.Get("refusal").Str != "":
		reply.Finish = Blocked
	}
	// Omit null and empty-array members, some of which strict servers reject.
	fields := []string{`"role":"assistant"`}
	for key, v := range message.ForEach {
		if key.Str != "role" && v.Type != gjson.Null && v.Raw != "[]" {
			fields = append(fields, key.Raw+":"+v.Raw)
		}
	}
	reply.Message.rawContent = json.RawMessage("{" + strings.Join(fields, ",") + "}")
	if input, output := usage.Get("prompt_tokens").Int(), usage.Get("completion_tokens"); output.Type == gjson.Number {
		details := usage.Get("prompt_tokens_details")
		reply.Usage = &cost.Usage{
			Input: input, Cached: details.Get("cached_tokens").Int(), CacheWrite: details.Get("cache_write_tokens").Int(),
			// Some compatible servers count thinking only in the total.
			Output:   max(output.Int(), usage.Get("total_tokens").Int()-input),
			Thinking: usage.Get("completion_tokens_details.reasoning_tokens").Int(),
		}
	}
	return reply
}

func (o openAI) decodeStream(events []gjson.Result) (Reply, bool) {
	var calls partialObjectList
	var reason string
	var usage gjson.Result
	var isComplete bool
	message, lists := newPartialObject(), map[string][]string{}
	for _, e := range events {
		choice := e.Get("choices.0")
		reason = cmp.Or(choice.Get("finish_reason").Str, reason)
		if u := e.Get("usage"); u.IsObject() {
			// Some compatible servers end here, without the closing event.
			usage, isComplete = u, reason != ""
		}
		for key, v := range choice.Get("delta").ForEach {
			switch {
			case key.Str == "tool_calls":
				o.mergeCallFragments(&calls, v)
			case v.Type == gjson.String:
				message.appendString(key.Str, v.Str)
			case v.IsArray():
				for _, item := range v.Array() {
					lists[key.Str] = append(lists[key.Str], item.Raw)
				}
			case v.Type != gjson.Null:
				message.fields[key.Str] = v.Raw
			}
		}
	}
	for _, call := range calls.order {
		function := newPartialObject()
		function.appendString("name", call.takeString("name"))
		function.appendString("arguments", cmp.Or(call.takeString("arguments"), "{}"))
		call.fields["function"], call.fields["type"] = function.encodeJSON(), `"function"`
		lists["tool_calls"] = append(lists["tool_calls"], call.encodeJSON())
	}
	for key, list := range lists {
		message.fields[key] = formatArray(list)
	}
	isComplete = isComplete || (len(events) > 1 && events[len(events)-1].Str == streamEnd)
	return o.buildReply(gjson.Parse(message.encodeJSON()), reason, usage), isComplete
}

func (openAI) mergeCallFragments(calls *partialObjectList, fragments gjson.Result) {
	for _, fragment := range fragments.Array() {
		index, id := fragment.Get("index").Int(), fragment.Get("id")
		call := calls.getOrAdd(index)
		// Some compatible servers give every call the index 0 and distinguish calls by ID.
		if previousID := call.fields["id"]; previousID != "" && id.Str != "" && id.Raw != previousID {
			call = calls.addObject(index)
		}
		for key, v := range fragment.ForEach {
			if key.Str != "index" && key.Str != "function" && v.String() != "" {
				call.fields[key.Str] = v.Raw
			}
		}
		if name := fragment.Get("function.name").Str; name != "" && call.stringFields["name"] == nil {
			call.appendString("name", name)
		}
		call.appendString("arguments", fragment.Get("function.arguments").String())
	}
}

func (openAI) encodeError(e *Error) any {
	kind := "invalid_request_error"
	if e.Status == http.StatusTooManyRequests {
		kind = "rate_limit_error"
	} else if e.Status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return object{"error": object{"message": e.Message, "type": kind, "param": nil, "code": nil}}
}

func (openAI) setMaxTokens(body gjson.Result, r *Request, tokens int64) string {
	field := selectMaxTokensField(r.Model)
	if tokens == r.MaxTokens && body.Get(field).Int() == tokens {
		return body.Raw
	}
	return setField(body, field, strconv.FormatInt(tokens, 10), "maxtokens", "maxcompletiontokens")
}

func (o openAI) checkCostBounded(body gjson.Result) error {
	var nestedErr error
	err := checkFields("the request", body, func(name string, v gjson.Result) bool {
		switch name {
		case "messages":
			nestedErr = cmp.Or(nestedErr, o.checkMessages(v))
		case "tools":
			for _, tool := range v.Array() {
				nestedErr = cmp.Or(nestedErr, checkType("a tool", tool, "function"))
			}
		case "n":
			return isOne(v)
		case "maxtokens", "maxcompletiontokens":
			return isTokenLimit(v)
		case "modalities":
			return isTextOnly(v)
		case "servicetier":
			return v.Str == "auto" || v.Str == "default" || v.Str == "flex"
		case "model":
			// Web search models charge a fee that is independent of the token count.
			return !strings.Contains(v.Str, "-search") && !strings.HasSuffix(v.Str, ":online")
		case "stream", "streamoptions", "temperature", "topp", "topk", "seed", "stop", "frequencypenalty", "presencepenalty",
			"logitbias", "logprobs", "toplogprobs", "toolchoice", "paralleltoolcalls", "responseformat", "reasoningeffort",
			"verbosity", "user", "safetyidentifier", "metadata", "store", "promptcachekey", "promptcacheretention":
		default:
			return false
		}
		return true
	})
	return cmp.Or(err, nestedErr)
}

func (openAI) checkMessages(messages gjson.Result) error {
	for _, m := range messages.Array() {
		if m.Get("audio").Type != gjson.Null {
			return errors.New("a message has audio")
		}
		if content := m.Get("content"); content.Type == gjson.JSON {
			for _, part := range content.Array() {
				if err := checkType("a message's content", part, "text", "refusal"); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
