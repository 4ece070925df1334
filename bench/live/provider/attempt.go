package provider

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// An attempt is the outcome of one HTTP request.
type attempt struct {
	reply      Reply
	start, end time.Time
	err        error
	// transient is true if a retry may succeed. unbilled is true if the provider cannot have
	// charged for this attempt.
	transient, unbilled bool
}

func (c *Client) sendAttempt(ctx context.Context, out *encodedRequest) attempt {
	e := c.config.Endpoint
	a := attempt{start: time.Now(), unbilled: true}
	a.end = a.start
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { a.start, a.unbilled = time.Now(), false },
	})
	request, err := http.NewRequestWithContext(traced, http.MethodPost, e.BaseURL+out.path, strings.NewReader(out.body))
	if err != nil {
		a.err = errors.New(c.redactor.ReplaceKeys(err.Error()))
		return a
	}
	request.Header = out.header
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		a.end = time.Now()
		if a.err = context.Cause(ctx); a.err == nil {
			a.err, a.transient = errors.New(c.redactor.ReplaceKeys(err.Error())), true
		}
		return a
	}
	defer response.Body.Close()

	isSuccess := response.StatusCode == http.StatusOK
	var onLines func(string)
	if isSuccess && out.relay != nil && out.request.Stream {
		onLines = func(text string) { out.relay(c.redactor.ReplaceKeys(text)) }
	}
	body, readErr := readBody(response, onLines)
	a.end = time.Now()
	if readErr != nil {
		body = c.redactor.ReplaceKeysInTruncated(body)
	} else {
		body = c.redactor.ReplaceKeys(body)
	}
	if !isSuccess {
		apiError := parseErrorResponse(response, body)
		a.err, a.transient, a.unbilled = apiError, apiError.IsTransient(), apiError.isUnbilled(body)
		return a
	}
	if out.relay != nil && onLines == nil && readErr == nil {
		out.relay(body)
	}
	// Ignore readErr if the body decodes: a client may disconnect after the last event.
	if a.reply, a.err = decodeResponse(out.codec, body, out.request.Stream); a.err != nil && readErr != nil {
		if _, apiError := errors.AsType[*Error](a.err); !apiError {
			a.err = fmt.Errorf("%w after %d bytes: %w", ErrIncompleteReply, len(body), readErr)
		}
	}
	return a
}

// readBody returns the body of response, or the part read before an error. If onLines is not
// nil, it receives complete lines as they arrive.
func readBody(response *http.Response, onLines func(string)) (string, error) {
	body := make([]byte, 0, min(max(response.ContentLength, 2048), 1<<20)+bytes.MinRead)
	relayedCount := 0
	for {
		body = slices.Grow(body, bytes.MinRead)
		previousLength := len(body)
		n, err := response.Body.Read(body[previousLength:cap(body)])
		body = body[:previousLength+n]
		ended := errors.Is(err, io.EOF)
		if onLines != nil {
			end := relayedCount
			if ended {
				end = len(body)
			} else if i := bytes.LastIndexByte(body[previousLength:], '\n'); i >= 0 {
				end = previousLength + i + 1
			}
			if end > relayedCount {
				onLines(string(body[relayedCount:end]))
				relayedCount = end
			}
		}
		switch {
		case len(body) > maxBodyBytes:
			return "", fmt.Errorf("a reply may be at most %d MiB", maxBodyBytes>>20)
		case ended:
			return string(body), nil
		case err != nil:
			return string(body), err
		}
	}
}

// decodeResponse decodes the body of an HTTP 200 response.
func decodeResponse(c codec, body string, stream bool) (Reply, error) {
	// A streaming request can also fail with a single JSON object as its body.
	document, isSingleObject := parseObject(body)
	events := []gjson.Result{document}
	if !isSingleObject {
		events = parseEvents(body)
	}
	for _, e := range events {
		if message := extractErrorMessage(e); message != "" {
			return Reply{}, &Error{Status: http.StatusOK, Message: message}
		}
	}
	var reply Reply
	switch {
	case isSingleObject:
		reply = c.decodeReply(document)
	case stream && (body == "" || strings.Contains(body, "data:")):
		var ended bool
		if reply, ended = c.decodeStream(events); !ended {
			return Reply{}, fmt.Errorf("%w: the stream ended early, after %d events", ErrIncompleteReply, len(events))
		}
	}
	if reply.Finish == "" {
		return Reply{}, fmt.Errorf("the response is not a model reply; check the base URL. The body is %q", formatExcerpt(body))
	}
	reply.Message.Role = Model
	if reply.Usage != nil && !reply.Usage.IsPlausible() {
		reply.Usage = nil
	}
	return reply, nil
}
