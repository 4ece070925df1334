package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// StatusOverloaded is Anthropic's HTTP status for an overloaded service.
const StatusOverloaded = 529

// ErrIncompleteReply reports a response that ended prematurely. The request is not retried,
// because it was probably billed.
var ErrIncompleteReply = errors.New("the reply was cut off")

// An Error is an error response from a provider's API.
type Error struct {
	// Status is the HTTP status. It is 200 for an error in the body of a successful response.
	Status  int
	Message string
	// RetryAfter is how long the server asked the client to wait, or 0.
	RetryAfter time.Duration
	// Final means that the request must not be retried, regardless of Status.
	Final bool
}

func (e *Error) Error() string {
	if e.Status == http.StatusOK {
		return "error inside the reply: " + e.Message
	}
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Status, http.StatusText(e.Status)))
	if e.Message == "" {
		return status
	}
	return status + ": " + e.Message
}

// IsTransient reports whether the same request might succeed later.
func (e *Error) IsTransient() bool {
	return !e.Final && (e.Status == http.StatusRequestTimeout || e.Status == http.StatusConflict ||
		e.Status == http.StatusTooManyRequests || e.Status >= http.StatusInternalServerError)
}

// isUnbilled reports whether the server rejected the request before inference. A 503 whose
// body is not in the API's error format may come from a proxy, after inference.
func (e *Error) isUnbilled(body string) bool {
	const clientClosed = 499
	if e.Status == http.StatusServiceUnavailable {
		v, ok := parseObject(body)
		return ok && extractErrorMessage(v) != ""
	}
	return e.Status == StatusOverloaded || (e.Status >= http.StatusMultipleChoices && e.Status < clientClosed && e.Status != http.StatusRequestTimeout)
}

// parseErrorResponse converts a response with a status other than 200, and its body, to an
// Error.
func parseErrorResponse(response *http.Response, body string) *Error {
	e := &Error{Status: response.StatusCode, Message: formatExcerpt(body), Final: response.Header.Get("X-Should-Retry") == "false"}
	if response.Header.Get("Location") != "" {
		e.Message = "redirects are not followed, because they would expose the API key; correct the base URL"
	}
	var delay string
	if v, ok := parseObject(body); ok {
		e.Message = cmp.Or(extractErrorMessage(v), e.Message)
		delay = v.Get("error.details.#(retryDelay).retryDelay").Str
	}
	after := response.Header.Get("Retry-After")
	for _, text := range []string{response.Header.Get("Retry-After-Ms") + "ms", after + "s", delay} {
		if d, err := time.ParseDuration(text); err == nil && d > 0 {
			e.RetryAfter = d
			return e
		}
	}
	if when, err := http.ParseTime(after); err == nil {
		e.RetryAfter = max(0, time.Until(when))
	}
	return e
}

// extractErrorMessage returns the error message in v, a response body or stream event of any
// protocol, or "" if there is none.
func extractErrorMessage(v gjson.Result) string {
	e := getFirstField(v, "error", "choices.0.error")
	if e.Type == gjson.Null {
		return ""
	}
	return formatExcerpt(cmp.Or(e.Get("message").Str, e.String()))
}
