package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/org/fathom-bench/bench/live/cost"
)

type gemini struct{}

func (gemini) getService() service {
	return service{
		baseURL: "https://generativelanguage.googleapis.com", baseVariable: "GOOGLE_GEMINI_BASE_URL",
		keyVariables: []string{"GOOGLE_API_KEY", "GEMINI_API_KEY"},
	}
}

// buildPath uses v1beta, because v1 does not serve every model.
func (gemini) buildPath(model string, stream bool) string {
	path := "/v1beta/models/" + url.PathEscape(strings.TrimPrefix(model, "models/"))
	if stream {
		return path + ":streamGenerateContent?alt=sse"
	}
	return path + ":generateContent"
}

type geminiRequest struct {
	System   *geminiContent  `json:"systemInstruction,omitempty"`
	Contents []geminiContent `json:"contents"`
	Tools    []geminiTools   `json:"tools,omitempty"`
	Config   struct {
		Temperature *float64        `json:"temperature,omitempty"`
		Seed        *int64          `json:"seed,omitempty"`
		MaxTokens   int64           `json:"maxOutputTokens"`
		MIMEType    string          `json:"responseMimeType,omitempty"`
		Schema      json.RawMessage `json:"responseJsonSchema,omitempty"`
	} `json:"generationConfig"`
}

type geminiTools struct {
	Functions []geminiFunction `json:"functionDeclarations"`
}

type geminiContent struct {
	Role  Role `json:"role"`
	Parts any  `json:"parts"`
}

type geminiPart struct {
	Text      string          `json:"text,omitempty"`
	Call      *geminiFunction `json:"functionCall,omitempty"`
	Response  *geminiFunction `json:"functionResponse,omitempty"`
	Signature string          `json:"thoughtSignature,omitempty"`
}

// A geminiFunction is a declaration, a call or a response.
type geminiFunction struct {
	ID          string          `json:"id,omitempty"`
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parametersJsonSchema,omitempty"`
	Args        json.RawMessage `json:"args,omitempty"`
	Response    any             `json:"response,omitempty"`
}

func (g gemini) encodeRequest(r *Request) any {
	var out geminiRequest
	system := r.System
	switch {
	case len(r.OutputSchema) == 0:
	case len(r.Tools) > 0 && rejectsSchemaWithTools(r.Model):
		system += "\n\nGive your final answer as JSON in this schema: " + string(r.OutputSchema)
	default:
		out.Config.MIMEType, out.Config.Schema = "application/json", r.OutputSchema
	}
	if system != "" {
		out.System = &geminiContent{Role: User, Parts: []geminiPart{{Text: system}}}
	}
	for _, m := range r.Messages {
		content := geminiContent{Role: m.Role, Parts: m.rawContent}
		if m.rawContent == nil {
			content.Parts = g.buildParts(m)
		}
		out.Contents = append(out.Contents, content)
	}
	var functions []geminiFunction
	for _, t := range r.Tools {
		functions = append(functions, geminiFunction{Name: t.Name, Description: t.Description, Parameters: t.getSchema()})
	}
	if functions != nil {
		out.Tools = []geminiTools{{functions}}
	}
	out.Config.Temperature, out.Config.Seed, out.Config.MaxTokens = r.Sampling.Temperature, r.Sampling.Seed, r.MaxTokens
	return &out
}

func (gemini) buildParts(m Message) []geminiPart {
	parts := []geminiPart{}
	for _, r := range m.Results {
		var response any = json.RawMessage(r.Content)
		if _, ok := parseObject(r.Content); !ok {
			response = object{"output": r.Content}
		}
		parts = append(parts, geminiPart{Response: &geminiFunction{ID: r.ID, Name: r.Name, Response: response}})
	}
	if m.Text != "" {
		parts = append(parts, geminiPart{Text: m.Text})
	}
	signature := m.Signature
	for _, c := range m.Calls {
		parts = append(parts, geminiPart{Call: &geminiFunction{ID: c.ID, Name: c.Name, Args: c.getArguments()}, Signature: signature})
		signature = ""
	}
	return parts
}

func (gemini) getGenerationConfig(body fieldGetter) gjson.Result {
	return getFirstField(body, "generationConfig", "generation_config")
}

func (g gemini) decodeRequest(document gjson.Result) Request {
	body := indexedObject(document.Map())
	config := g.getGenerationConfig(body)
	r := Request{
		System:       extractText(getFirstField(body, "systemInstruction", "system_instruction").Get("parts")),
		OutputSchema: toRawMessage(getFirstField(config, "responseJsonSchema", "response_json_schema", "responseSchema", "response_schema")),
		MaxTokens:    getFirstField(config, "maxOutputTokens", "max_output_tokens").Int(),
		Sampling:     decodeSampling(config),
	}
	for _, tool := range body.Get("tools").Array() {
		for _, f := range getFirstField(tool, "functionDeclarations", "function_declarations").Array() {
			r.Tools = append(r.Tools, Tool{
				Name: f.Get("name").Str, Description: f.Get("description").Str,
				Parameters: toRawMessage(getFirstField(f, "parametersJsonSchema", "parameters_json_schema", "parameters")),
			})
		}
	}
	for _, content := range body.Get("contents").Array() {
		m := g.decodeMessage(content.Get("parts").Array())
		m.Role = User
		if content.Get("role").Str == string(Model) {
			m.Role = Model
		}
		r.Messages = append(r.Messages, m)
	}
	return r
}

func (gemini) decodeMessage(parts []gjson.Result) Message {
	var m Message
	var text strings.Builder
	for _, part := range parts {
		if call := getFirstField(part, "functionCall", "function_call"); call.IsObject() {
			if m.Calls == nil {
				m.Signature = getFirstField(part, "thoughtSignature", "thought_signature").Str
			}
			m.Calls = append(m.Calls, Call{ID: call.Get("id").Str, Name: call.Get("name").Str, Arguments: getValueOrDefault(toRawMessage(call.Get("args")), "{}")})
		} else if r := getFirstField(part, "functionResponse", "function_response"); r.IsObject() {
			m.Results = append(m.Results, Result{ID: r.Get("id").Str, Name: r.Get("name").Str, Content: r.Get("response").Raw})
		} else if !part.Get("thought").Bool() {
			text.WriteString(part.Get("text").Str)
		}
	}
	m.Text = text.String()
	return m
}

func (g gemini) encodeReply(r *Request, reply Reply) any {
	return g.buildChunk(r, g.buildParts(reply.Message), &reply)
}

func (g gemini) encodeStream(r *Request, reply Reply) []event {
	var events []event
	for _, text := range splitInHalf(reply.Message.Text) {
		events = append(events, event{data: g.buildChunk(r, []object{{"text": text}}, nil)})
	}
	if reply.Message.Text = ""; len(reply.Message.Calls) > 0 {
		events = append(events, event{data: g.buildChunk(r, g.buildParts(reply.Message), nil)})
	}
	return append(events, event{data: g.buildChunk(r, []object{{"text": ""}}, &reply)})
}

// buildChunk returns a response chunk with parts. If last is not nil, the chunk includes its
// finish reason and usage.
func (gemini) buildChunk(r *Request, parts any, last *Reply) object {
	candidate := object{"index": 0, "content": geminiContent{Role: Model, Parts: parts}}
	chunk := object{"candidates": []object{candidate}, "modelVersion": r.Model, "responseId": formatReplyID("resp_", r)}
	if last == nil {
		return chunk
	}
	candidate["finishReason"] = last.Finish.selectName("STOP", "MAX_TOKENS", "SAFETY")
	if u := last.Usage; u != nil {
		chunk["usageMetadata"] = object{
			"promptTokenCount": u.Input, "cachedContentTokenCount": u.Cached,
			"candidatesTokenCount": u.Output - u.Thinking, "thoughtsTokenCount": u.Thinking,
			"totalTokenCount": u.Input + u.Output,
		}
	}
	return chunk
}

func (g gemini) decodeReply(body gjson.Result) Reply {
	reply, _ := g.decodeStream([]gjson.Result{body})
	return reply
}

func (g gemini) decodeStream(events []gjson.Result) (Reply, bool) {
	var reply Reply
	var parts []gjson.Result
	var rawContent []string
	for _, e := range events {
		candidate := e.Get("candidates.0")
		for _, part := range candidate.Get("content.parts").Array() {
			// Keep an empty text part only if it has a thought signature.
			if part.Get("text").Raw != `""` || part.Get("thoughtSignature").Exists() {
				parts, rawContent = append(parts, part), append(rawContent, part.Raw)
			}
		}
		switch reason := candidate.Get("finishReason").Str; {
		case reason == "STOP":
			reply.Finish = Stopped
		case reason == "MAX_TOKENS" || reason == "CONTINUATION":
			reply.Finish = Truncated
		case reason != "" || e.Get("promptFeedback.blockReason").Exists():
			reply.Finish = Blocked
		}
		// Token counts are cumulative, so only those of the final chunk are complete.
		if u := e.Get("usageMetadata"); u.IsObject() && reply.Finish != "" {
			thinking := u.Get("thoughtsTokenCount").Int()
			reply.Usage = &cost.Usage{
				Input:  u.Get("promptTokenCount").Int() + u.Get("toolUsePromptTokenCount").Int(),
				Cached: u.Get("cachedContentTokenCount").Int(),
				Output: u.Get("candidatesTokenCount").Int() + thinking, Thinking: thinking,
			}
		}
	}
	reply.Message = g.decodeMessage(parts)
	reply.Message.rawContent = json.RawMessage(formatArray(rawContent))
	return reply, reply.Finish != ""
}

func (gemini) encodeError(e *Error) any {
	status := map[int]string{
		http.StatusBadRequest: "INVALID_ARGUMENT", http.StatusUnauthorized: "UNAUTHENTICATED", http.StatusNotFound: "NOT_FOUND",
		http.StatusTooManyRequests: "RESOURCE_EXHAUSTED", http.StatusInternalServerError: "INTERNAL", http.StatusServiceUnavailable: "UNAVAILABLE",
	}[e.Status]
	body := object{"code": e.Status, "message": e.Message, "status": cmp.Or(status, "FAILED_PRECONDITION")}
	if e.RetryAfter > 0 {
		body["details"] = []object{{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": fmt.Sprintf("%gs", e.RetryAfter.Seconds())}}
	}
	return object{"error": body}
}

func (g gemini) setMaxTokens(body gjson.Result, r *Request, tokens int64) string {
	if tokens == r.MaxTokens {
		return body.Raw
	}
	return setField(body, "generationConfig", setField(g.getGenerationConfig(body), "maxOutputTokens", strconv.FormatInt(tokens, 10)))
}

func (g gemini) checkCostBounded(body gjson.Result) error {
	var nestedErr error
	err := checkFields("the request", body, func(name string, v gjson.Result) bool {
		switch name {
		case "contents", "systeminstruction":
			nestedErr = cmp.Or(nestedErr, g.checkContents(v))
		case "generationconfig":
			nestedErr = cmp.Or(nestedErr, checkFields("generationConfig", v, g.isAllowedSetting))
		case "tools":
			for _, tool := range v.Array() {
				nestedErr = cmp.Or(nestedErr, checkFields("a tool", tool, func(name string, _ gjson.Result) bool { return name == "functiondeclarations" }))
			}
		case "servicetier":
			return strings.EqualFold(v.Str, "standard") || strings.EqualFold(v.Str, "flex")
		case "toolconfig", "safetysettings", "labels", "store":
		default:
			return false
		}
		return true
	})
	return cmp.Or(err, nestedErr)
}

func (gemini) isAllowedSetting(name string, v gjson.Result) bool {
	switch name {
	case "candidatecount":
		return isOne(v)
	case "maxoutputtokens":
		return isTokenLimit(v)
	case "responsemodalities":
		return isTextOnly(v)
	case "temperature", "topp", "topk", "seed", "stopsequences", "presencepenalty", "frequencypenalty", "thinkingconfig",
		"responsemimetype", "responseschema", "responsejsonschema", "responselogprobs", "logprobs":
		return true
	}
	return false
}

func (gemini) checkContents(contents gjson.Result) error {
	for _, content := range contents.Array() {
		for _, part := range content.Get("parts").Array() {
			err := checkFields("a part", part, func(name string, v gjson.Result) bool {
				switch name {
				case "text", "thought", "thoughtsignature", "functioncall":
					return true
				case "functionresponse":
					return len(v.Get("parts").Array()) == 0
				}
				return false
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
