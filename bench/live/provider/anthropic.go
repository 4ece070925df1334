package provider

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/org/fathom-bench/bench/live/cost"
)

const anthropicStreamEnd = "message_stop"

type anthropic struct{}

func (anthropic) getService() service {
	return service{
		baseURL: "https://api.anthropic.com", baseVariable: "ANTHROPIC_BASE_URL",
		keyVariables: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"},
	}
}

func (anthropic) buildPath(string, bool) string { return "/v1/messages" }

// selectAPIVersion returns the Anthropic-Version header for s. The current API version rejects
// a temperature.
func (anthropic) selectAPIVersion(s Sampling) string {
	if s.Temperature != nil {
		return "2023-06-01"
	}
	return "2026-10-21"
}

type anthropicRequest struct {
	Model        string             `json:"model"`
	MaxTokens    int64              `json:"max_tokens"`
	System       []anthropicBlock   `json:"system,omitempty"`
	Messages     []anthropicMessage `json:"messages"`
	Tools        []anthropicTool    `json:"tools,omitempty"`
	Temperature  *float64           `json:"temperature,omitempty"`
	OutputConfig object             `json:"output_config,omitempty"`
	Stream       bool               `json:"stream,omitempty"`
}

type anthropicMessage struct {
	Role    string `json:"role"`
	Content any    `json:"content"`
}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"input_schema"`
}

type anthropicBlock struct {
	Type    string           `json:"type"`
	Text    string           `json:"text,omitempty"`
	ID      string           `json:"id,omitempty"`
	Name    string           `json:"name,omitempty"`
	Input   json.RawMessage  `json:"input,omitempty"`
	CallID  string           `json:"tool_use_id,omitempty"`
	Content []anthropicBlock `json:"content,omitempty"`
}

func (a anthropic) encodeRequest(r *Request) any {
	out := anthropicRequest{Model: r.Model, MaxTokens: r.MaxTokens, System: a.buildTextBlocks(r.System), Temperature: r.Sampling.Temperature, Stream: r.Stream}
	for _, m := range r.Messages {
		message := anthropicMessage{Role: "user", Content: m.rawContent}
		if m.Role == Model {
			message.Role = "assistant"
		}
		if m.rawContent == nil {
			message.Content = a.buildBlocks(m)
		}
		out.Messages = append(out.Messages, message)
	}
	for _, t := range r.Tools {
		out.Tools = append(out.Tools, anthropicTool{Name: t.Name, Description: t.Description, Schema: t.getSchema()})
	}
	if len(r.OutputSchema) > 0 {
		out.OutputConfig = object{"format": object{"type": "json_schema", "schema": adaptAnthropicSchema(gjson.ParseBytes(r.OutputSchema))}}
	}
	return &out
}

// buildTextBlocks returns no block if text is empty, because the API rejects empty blocks.
func (anthropic) buildTextBlocks(text string) []anthropicBlock {
	if text == "" {
		return nil
	}
	return []anthropicBlock{{Type: "text", Text: text}}
}

func (a anthropic) buildBlocks(m Message) []anthropicBlock {
	blocks := []anthropicBlock{}
	for _, r := range m.Results {
		blocks = append(blocks, anthropicBlock{Type: "tool_result", CallID: r.ID, Content: a.buildTextBlocks(r.Content)})
	}
	blocks = append(blocks, a.buildTextBlocks(m.Text)...)
	for _, c := range m.Calls {
		blocks = append(blocks, anthropicBlock{Type: "tool_use", ID: c.ID, Name: c.Name, Input: c.getArguments()})
	}
	return blocks
}

func (a anthropic) decodeRequest(document gjson.Result) Request {
	body := indexedObject(document.Map())
	r := Request{
		Model: body.Get("model").Str, System: extractText(body.Get("system")), Stream: body.Get("stream").Bool(),
		MaxTokens: body.Get("max_tokens").Int(), Sampling: decodeSampling(body),
		OutputSchema: toRawMessage(getFirstField(body, "output_config.format.schema", "output_format.schema")),
	}
	for _, t := range body.Get("tools").Array() {
		r.Tools = append(r.Tools, Tool{Name: t.Get("name").Str, Description: t.Get("description").Str, Parameters: toRawMessage(t.Get("input_schema"))})
	}
	for _, message := range body.Get("messages").Array() {
		m := a.decodeMessage(message.Get("content"))
		m.Role = User
		if message.Get("role").Str == "assistant" {
			m.Role = Model
		}
		// The API merges consecutive user messages, so each tool result may be in its own
		// message.
		if n := len(r.Messages); n > 0 && r.Messages[n-1].Results != nil && r.Messages[n-1].Text == "" && m.Role == User {
			last := &r.Messages[n-1]
			last.Text, last.Results = m.Text, append(last.Results, m.Results...)
			continue
		}
		r.Messages = append(r.Messages, m)
	}
	return r
}

func (anthropic) decodeMessage(content gjson.Result) Message {
	m := Message{Text: extractText(content)}
	for _, b := range content.Array() {
		switch b.Get("type").Str {
		case "tool_use":
			m.Calls = append(m.Calls, Call{ID: b.Get("id").Str, Name: b.Get("name").Str, Arguments: getValueOrDefault(toRawMessage(b.Get("input")), "{}")})
		case "tool_result":
			m.Results = append(m.Results, Result{ID: b.Get("tool_use_id").Str, Content: extractText(b.Get("content"))})
		}
	}
	return m
}

func (a anthropic) encodeReply(r *Request, reply Reply) any {
	return a.buildEnvelope(r, a.buildBlocks(reply.Message), a.encodeStopReason(reply), reply.Usage)
}

func (anthropic) encodeStopReason(reply Reply) string {
	if len(reply.Message.Calls) > 0 {
		return reply.Finish.selectName("tool_use", "max_tokens", "refusal")
	}
	return reply.Finish.selectName("end_turn", "max_tokens", "refusal")
}

func (anthropic) buildEnvelope(r *Request, content []anthropicBlock, reason any, u *cost.Usage) object {
	out := object{
		"id": formatReplyID("msg_", r), "type": "message", "role": "assistant", "model": r.Model,
		"content": content, "stop_reason": reason, "stop_sequence": nil,
	}
	if u != nil {
		written := u.CacheWrite + u.CacheWriteHour
		out["usage"] = object{
			"input_tokens": u.Input - u.Cached - written, "cache_read_input_tokens": u.Cached, "cache_creation_input_tokens": written,
			"cache_creation": object{"ephemeral_5m_input_tokens": u.CacheWrite, "ephemeral_1h_input_tokens": u.CacheWriteHour},
			"output_tokens":  u.Output, "output_tokens_details": object{"thinking_tokens": u.Thinking},
		}
	}
	return out
}

func (a anthropic) encodeStream(r *Request, reply Reply) []event {
	var events []event
	appendEvent := func(name string, data object) {
		data["type"] = name
		events = append(events, event{name, data})
	}
	end := object{"delta": object{"stop_reason": a.encodeStopReason(reply), "stop_sequence": nil}}
	var initialUsage *cost.Usage
	if u := reply.Usage; u != nil {
		initialUsage = new(*u)
		initialUsage.Output, initialUsage.Thinking = 1, 0
		end["usage"] = object{"output_tokens": u.Output, "output_tokens_details": object{"thinking_tokens": u.Thinking}}
	}
	appendEvent("message_start", object{"message": a.buildEnvelope(r, []anthropicBlock{}, nil, initialUsage)})
	appendEvent("ping", object{})
	for i, b := range a.buildBlocks(reply.Message) {
		start, kind, field, content := object{"type": "text", "text": ""}, "text_delta", "text", b.Text
		if b.Type == "tool_use" {
			start, kind, field, content = object{"type": b.Type, "id": b.ID, "name": b.Name, "input": object{}}, "input_json_delta", "partial_json", string(b.Input)
		}
		appendEvent("content_block_start", object{"index": i, "content_block": start})
		for _, text := range splitInHalf(content) {
			appendEvent("content_block_delta", object{"index": i, "delta": object{"type": kind, field: text}})
		}
		appendEvent("content_block_stop", object{"index": i})
	}
	appendEvent("message_delta", end)
	appendEvent(anthropicStreamEnd, object{})
	return events
}

func (a anthropic) decodeReply(body gjson.Result) Reply {
	return a.buildReply(body.Get("content"), body.Get("stop_reason").Str, body.Get("usage"))
}

func (a anthropic) buildReply(content gjson.Result, reason string, usage gjson.Result) Reply {
	if !content.IsArray() {
		return Reply{}
	}
	reply := Reply{Message: a.decodeMessage(content), Finish: Blocked}
	reply.Message.rawContent = toRawMessage(content)
	switch reason {
	case "end_turn", "tool_use", "stop_sequence":
		reply.Finish = Stopped
	case "max_tokens", "model_context_window_exceeded":
		reply.Finish = Truncated
	}
	if output := usage.Get("output_tokens"); output.Type == gjson.Number {
		read, written := usage.Get("cache_read_input_tokens").Int(), usage.Get("cache_creation_input_tokens").Int()
		hour := usage.Get("cache_creation.ephemeral_1h_input_tokens").Int()
		reply.Usage = &cost.Usage{
			Input: usage.Get("input_tokens").Int() + read + written, Cached: read, CacheWrite: written - hour, CacheWriteHour: hour,
			Output: output.Int(), Thinking: usage.Get("output_tokens_details.thinking_tokens").Int(),
		}
	}
	return reply
}

func (a anthropic) decodeStream(events []gjson.Result) (Reply, bool) {
	var blocks partialObjectList
	var reason string
	var isComplete bool
	usage := newPartialObject()
	mergeUsage := func(totals gjson.Result) {
		for key, v := range totals.ForEach {
			if v.Type != gjson.Null {
				usage.fields[key.Str] = v.Raw
			}
		}
	}
	for _, e := range events {
		switch e.Get("type").Str {
		case "message_start":
			mergeUsage(e.Get("message.usage"))
			delete(usage.fields, "output_tokens") // only message_delta has the final count
		case "content_block_start":
			a.mergeFragment(blocks.addObject(e.Get("index").Int()), e.Get("content_block"), "")
		case "content_block_delta":
			a.mergeFragment(blocks.getOrAdd(e.Get("index").Int()), e.Get("delta"), "type")
		case "message_delta":
			reason = cmp.Or(e.Get("delta.stop_reason").Str, reason)
			mergeUsage(e.Get("usage"))
		case anthropicStreamEnd:
			isComplete = true
		}
	}
	var content []string
	for _, b := range blocks.order {
		// The output token limit can truncate the input of a call.
		if input, ok := parseObject(b.takeString("partial_json")); ok {
			b.fields["input"] = input.Raw
		}
		content = append(content, b.encodeJSON())
	}
	return a.buildReply(gjson.Parse(formatArray(content)), reason, gjson.Parse(usage.encodeJSON())), isComplete
}

// mergeFragment merges every field of fragment except skippedKey into block.
func (anthropic) mergeFragment(block *partialObject, fragment gjson.Result, skippedKey string) {
	for key, v := range fragment.ForEach {
		switch {
		case key.Str == skippedKey:
		case v.Type == gjson.String:
			block.appendString(key.Str, v.Str)
		default:
			block.fields[key.Str] = v.Raw
		}
	}
}

func (anthropic) encodeError(e *Error) any {
	kind := map[int]string{
		http.StatusUnauthorized: "authentication_error", http.StatusPaymentRequired: "billing_error", http.StatusNotFound: "not_found_error",
		http.StatusTooManyRequests: "rate_limit_error", http.StatusInternalServerError: "api_error", StatusOverloaded: "overloaded_error",
	}[e.Status]
	return object{"type": "error", "error": object{"type": cmp.Or(kind, "invalid_request_error"), "message": e.Message}}
}

func (anthropic) setMaxTokens(body gjson.Result, r *Request, tokens int64) string {
	if tokens == r.MaxTokens {
		return body.Raw
	}
	return setField(body, "max_tokens", strconv.FormatInt(tokens, 10))
}

func (a anthropic) checkCostBounded(body gjson.Result) error {
	var nestedErr error
	err := checkFields("the request", body, func(name string, v gjson.Result) bool {
		switch name {
		case "messages":
			for _, m := range v.Array() {
				nestedErr = cmp.Or(nestedErr, a.checkContent(m.Get("content"), "text", "tool_use", "tool_result", "thinking", "redacted_thinking"))
			}
		case "system":
			nestedErr = cmp.Or(nestedErr, a.checkContent(v, "text"))
		case "tools":
			for _, tool := range v.Array() {
				nestedErr = cmp.Or(nestedErr, checkType("a tool", tool, "", "custom"))
			}
		case "maxtokens":
			return isTokenLimit(v)
		case "speed", "inferencegeo", "servicetier":
			return strings.HasPrefix(v.Str, "standard") || v.Str == "global" || v.Str == "auto"
		case "model", "stream", "temperature", "topp", "topk", "stopsequences", "toolchoice", "thinking",
			"outputconfig", "outputformat", "metadata", "cachecontrol":
		default:
			return false
		}
		return true
	})
	return cmp.Or(err, nestedErr)
}

func (a anthropic) checkContent(content gjson.Result, allowed ...string) error {
	if content.Type != gjson.JSON {
		return nil
	}
	for _, b := range content.Array() {
		if err := checkType("a content block", b, allowed...); err != nil {
			return err
		}
		if b.Get("type").Str == "tool_result" {
			if err := a.checkContent(b.Get("content"), "text"); err != nil {
				return err
			}
		}
	}
	return nil
}
