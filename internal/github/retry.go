package github

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	maxAttempts = 5
	// maxRetryDelay is the delay that GitHub requires after a secondary rate limit. A request that needs a longer one fails.
	maxRetryDelay = time.Minute
	// maxResponseBytes bounds every response body, including archives.
	maxResponseBytes = 32 << 20
)

var (
	errResponseTooLarge = fmt.Errorf("the reply is larger than %d MiB", maxResponseBytes>>20)
	errResponseLost     = errors.New("the request took effect, but its reply was lost")
)

type nonIdempotentKey struct{}

// markNonIdempotent returns a context for a request that must not take effect twice. The request
// is retried only after a rate limit, the only failure that guarantees it had no effect.
func markNonIdempotent(ctx context.Context) context.Context {
	return context.WithValue(ctx, nonIdempotentKey{}, true)
}

// retryTransport retries requests after transient failures.
type retryTransport struct{ backoff, timeout time.Duration }

func (t retryTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	for attempt := 1; ; attempt++ {
		resp, body, err := t.sendOnce(req)
		if err == nil && attempt > 1 && resp.StatusCode == http.StatusConflict {
			return nil, errResponseLost
		}
		delay, shouldRetry := t.backoff<<(attempt-1), false
		if err == nil {
			delay, shouldRetry = parseRateLimit(resp, body, delay)
		}
		if !shouldRetry && ctx.Value(nonIdempotentKey{}) == nil {
			shouldRetry = err != nil && !errors.Is(err, errResponseTooLarge) || err == nil && isTransientStatus(resp.StatusCode)
		}
		if !shouldRetry || attempt == maxAttempts || delay > maxRetryDelay || !waitForRetry(ctx, delay) {
			return resp, err
		}
	}
}

// sendOnce reads the whole body, so that a truncated response can be retried.
func (t retryTransport) sendOnce(req *http.Request) (*http.Response, []byte, error) {
	ctx, cancel := context.WithTimeout(req.Context(), t.timeout)
	defer cancel()
	req = req.Clone(ctx)
	if req.GetBody != nil {
		var err error
		if req.Body, err = req.GetBody(); err != nil {
			return nil, nil, err
		}
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxResponseBytes+1))
	if err != nil {
		return nil, nil, err
	}
	if len(body) > maxResponseBytes {
		return nil, nil, errResponseTooLarge
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, body, nil
}

func isTransientStatus(status int) bool {
	return status >= http.StatusInternalServerError && status != http.StatusNotImplemented
}

// parseRateLimit reports whether resp is a rate limit, and returns the delay that it requires or else defaultDelay.
func parseRateLimit(resp *http.Response, body []byte, defaultDelay time.Duration) (delay time.Duration, isRateLimited bool) {
	if resp.StatusCode != http.StatusForbidden && resp.StatusCode != http.StatusTooManyRequests {
		return defaultDelay, false
	}
	if seconds, err := strconv.ParseInt(resp.Header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if reset, err := strconv.ParseInt(resp.Header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && resp.Header.Get("X-Ratelimit-Remaining") == "0" {
		return max(defaultDelay, time.Until(time.Unix(reset, 0))), true
	}
	if bytes.Contains(body, []byte("secondary rate limit")) {
		return maxRetryDelay, true
	}
	return defaultDelay, resp.StatusCode == http.StatusTooManyRequests
}

// waitForRetry sleeps for delay and reports whether ctx is still active. It returns false at once if the deadline of ctx is earlier.
func waitForRetry(ctx context.Context, delay time.Duration) bool {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < delay {
		return false
	}
	select {
	case <-time.After(delay):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
