package provider

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// maxBodyBytes limits the size of a request or response body.
const maxBodyBytes = 32 << 20

// An Incoming is a decoded request on the server side.
type Incoming struct {
	Wire    Wire
	Key     string
	Request Request

	body   gjson.Result
	header http.Header
	// path is the upstream path, relative to the base URL.
	path string
}

// ReadRequest decodes r, and detects its protocol from the suffix of the URL path. An error is
// an [*Error] to send to the client. The Incoming is never nil, and has Wire set if the
// protocol was detected.
func ReadRequest(r *http.Request) (*Incoming, error) {
	in := &Incoming{header: r.Header}
	bearer, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	in.Key = cmp.Or(r.Header.Get("X-Goog-Api-Key"), r.Header.Get("X-Api-Key"), bearer)
	_, call, _ := strings.Cut(r.URL.Path, "/models/")
	model, stream := strings.CutSuffix(call, ":streamGenerateContent")
	model, isUnary := strings.CutSuffix(model, ":generateContent")
	switch {
	case r.Method != http.MethodPost:
	case strings.HasSuffix(r.URL.Path, "/chat/completions"):
		in.Wire = OpenAI
	case strings.HasSuffix(r.URL.Path, "/messages"):
		in.Wire = Anthropic
	case isUnary || (stream && r.URL.Query().Get("alt") == "sse"):
		in.Wire, in.Key = Gemini, cmp.Or(in.Key, r.URL.Query().Get("key"))
	}
	if in.Wire == "" {
		return in, &Error{Status: http.StatusNotFound, Message: fmt.Sprintf(
			"%s %s is not served; use Gemini's generateContent (streams with alt=sse), OpenAI's chat completions or Anthropic's messages", r.Method, formatExcerpt(r.URL.Path))}
	}

	var body bytes.Buffer
	body.Grow(int(min(max(r.ContentLength, 0), 1<<20)) + bytes.MinRead)
	if _, err := body.ReadFrom(io.LimitReader(r.Body, maxBodyBytes+1)); err != nil {
		return in, &Error{Status: http.StatusBadRequest, Message: "reading the request: " + err.Error()}
	}
	if body.Len() > maxBodyBytes {
		return in, &Error{Status: http.StatusRequestEntityTooLarge, Message: fmt.Sprintf("a request may be at most %d MiB", maxBodyBytes>>20)}
	}
	var ok bool
	if in.body, ok = parseObject(body.String()); !ok {
		return in, &Error{Status: http.StatusBadRequest, Message: "the request is not a JSON object"}
	}
	in.Request = in.Wire.getCodecOrDefault().decodeRequest(in.body)
	if in.Wire == Gemini {
		in.Request.Model, in.Request.Stream = model, stream
	}
	if in.Request.Model == "" || len(in.Request.Messages) == 0 {
		return in, &Error{Status: http.StatusBadRequest, Message: "a request needs a model and at least one message"}
	}
	fillResultNames(in.Request.Messages)
	in.path = in.Wire.getCodecOrDefault().buildPath(in.Request.Model, in.Request.Stream)
	if strings.HasPrefix(r.URL.Path, "/v1/models/") {
		in.path = strings.Replace(in.path, "/v1beta/", "/v1/", 1)
	}
	return in, nil
}

// fillResultNames sets the Name of each tool result in messages from the call with the same
// ID. Only Gemini's protocol includes the name.
func fillResultNames(messages []Message) {
	names := map[string]string{}
	for _, m := range messages {
		for _, c := range m.Calls {
			names[c.ID] = c.Name
		}
		for i, r := range m.Results {
			m.Results[i].Name = cmp.Or(r.Name, names[r.ID])
		}
	}
}

// Path returns the URL path at which the real provider serves in.
func (in *Incoming) Path() string {
	path, _, _ := strings.Cut(in.path, "?")
	return in.Wire.getCodecOrDefault().getService().prefix + path
}

// RequestsUsage reports whether the response must include token usage. OpenAI streams include it
// only on request.
func (in *Incoming) RequestsUsage() bool {
	return in.Wire != OpenAI || !in.Request.Stream || in.body.Get("stream_options.include_usage").Bool()
}

// ContentType returns the content type of a successful response.
func (in *Incoming) ContentType() string {
	if in.Request.Stream {
		return "text/event-stream"
	}
	return "application/json"
}

// EncodeReply encodes reply as the response to r. It returns one chunk, or one for each event
// if r.Stream is set.
func (w Wire) EncodeReply(r *Request, reply Reply) ([][]byte, error) {
	if !r.Stream {
		body, err := marshalJSON(w.getCodecOrDefault().encodeReply(r, reply))
		return [][]byte{body}, err
	}
	var chunks [][]byte
	for _, e := range w.getCodecOrDefault().encodeStream(r, reply) {
		chunk, err := e.encode()
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, chunk)
	}
	return chunks, nil
}

// EncodeError returns e as a body, or as an event of a stream.
func (w Wire) EncodeError(e *Error, stream bool) []byte {
	// Encoding cannot fail, because the value has only strings and numbers.
	if !stream {
		body, _ := marshalJSON(w.getCodecOrDefault().encodeError(e))
		return body
	}
	ev := event{data: w.getCodecOrDefault().encodeError(e)}
	if w == Anthropic {
		ev.name = "error"
	}
	body, _ := ev.encode()
	return body
}

// WriteError writes err to out in w's error format, with status 400 unless err is an [*Error].
func (w Wire) WriteError(out http.ResponseWriter, err error) {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		e = &Error{Status: http.StatusBadRequest, Message: err.Error()}
	}
	h := out.Header()
	h.Set("Content-Type", "application/json")
	if e.Final {
		h.Set("X-Should-Retry", "false")
	}
	// Gemini gives the delay in the body.
	if e.RetryAfter > 0 && w != Gemini {
		h.Set("Retry-After", strconv.Itoa(int(math.Ceil(e.RetryAfter.Seconds()))))
		h.Set("Retry-After-Ms", strconv.FormatInt(e.RetryAfter.Milliseconds(), 10))
	}
	out.WriteHeader(e.Status)
	_, _ = out.Write(w.EncodeError(e, false)) // the client may have disconnected
}

// formatReplyID returns a different ID for each turn of r, because frameworks merge messages
// with the same ID.
func formatReplyID(prefix string, r *Request) string { return prefix + strconv.Itoa(len(r.Messages)) }

// selectName returns the argument that corresponds to f.
func (f Finish) selectName(stopped, truncated, blocked string) string {
	switch f {
	case Truncated:
		return truncated
	case Blocked:
		return blocked
	}
	return stopped
}
