package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/org/fathom-bench/bench/internal/redact"
	"github.com/org/fathom-bench/bench/live/cost"
)

const (
	maxRetries = 3
	// maxTotalRetryDelay limits the sum of the retry delays of one request.
	maxTotalRetryDelay = time.Minute
	// providerPromptTokens is an upper bound on the prompt tokens that a provider adds for
	// tools and schemas.
	providerPromptTokens = 2048
	// minOutputTokens is the minimum to which the cost ceiling may lower an output token
	// limit.
	minOutputTokens = 256
)

// Config configures a [Client].
type Config struct {
	Endpoint Endpoint
	// Ledger is charged for every attempt. If it is nil, no cost ceiling applies.
	Ledger *cost.Ledger
	// Backoff is the delay before the first retry, unless the server specifies one. It doubles
	// with each retry. Zero means 500 ms.
	Backoff time.Duration
}

// A Client sends requests to one endpoint. It is safe for concurrent use.
type Client struct {
	config    Config
	transport *http.Transport
	redactor  *redact.Redactor
}

// New returns a client that keeps its connections until [Client.Close].
func New(config Config) *Client {
	config.Backoff = cmp.Or(config.Backoff, 500*time.Millisecond)
	// Unlike http.Client, a Transport does not follow redirects, so no other host receives the
	// API key.
	return &Client{config: config, redactor: redact.New(config.Endpoint.Key), transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 30 * time.Second,
		IdleConnTimeout:     time.Minute,
		MaxIdleConnsPerHost: 1024,
		ForceAttemptHTTP2:   true,
	}}
}

// Close closes the idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Complete sends request and returns the model's reply. It retries up to three times after a
// rate limit, a server error or a connection failure. The API key is redacted from errors.
func (c *Client) Complete(ctx context.Context, request *Request) (Reply, error) {
	wire := c.config.Endpoint.Wire
	codec, err := wire.getCodec()
	if err != nil {
		return Reply{}, err
	}
	r := *request
	if r.MaxTokens <= 0 {
		r.MaxTokens = GetDefaultMaxTokens(r.Model)
	}
	r.Sampling = SelectSampling(wire, r.Model)
	body, err := marshalJSON(codec.encodeRequest(&r))
	if err != nil {
		return Reply{}, fmt.Errorf("encoding the request: %w", err)
	}
	out := &encodedRequest{codec: codec, request: &r, path: codec.buildPath(r.Model, r.Stream), body: string(body), header: http.Header{}, maxTokens: r.MaxTokens}
	if wire == Anthropic {
		out.header.Set("Anthropic-Version", anthropic{}.selectAPIVersion(r.Sampling))
	}
	if c.config.Ledger != nil {
		if err := checkCostBounded(codec, gjson.Parse(out.body)); err != nil {
			return Reply{}, err
		}
	}
	return c.sendWithRetries(ctx, out)
}

func checkCostBounded(c codec, body gjson.Result) error {
	if err := c.checkCostBounded(body); err != nil {
		return fmt.Errorf("the request was not sent, because its cost has no known bound: %w", err)
	}
	return nil
}

// An encodedRequest is a request body and its metadata, ready to send.
type encodedRequest struct {
	codec      codec
	request    *Request
	path, body string
	header     http.Header
	// thinking is the request's thinking budget, which is part of maxTokens. The output token
	// limit must exceed it.
	maxTokens, thinking int64
	// relay, if not nil, receives the body of an HTTP 200 response: in one call, or for a
	// stream in complete lines.
	relay func(string)
}

func (c *Client) sendWithRetries(ctx context.Context, out *encodedRequest) (Reply, error) {
	e := c.config.Endpoint
	out.header.Set("Content-Type", "application/json")
	out.header.Set("User-Agent", "fathom-bench")
	switch {
	case e.Key == "":
	case e.Wire == Gemini:
		out.header.Set("X-Goog-Api-Key", e.Key)
	default:
		out.header.Set("Authorization", "Bearer "+e.Key)
	}
	// A token is at least one byte, so the body length bounds the input token count.
	bound := cost.Bound{
		Provider: string(e.Wire), Model: out.request.Model,
		Input: int64(len(out.body)) + providerPromptTokens, Output: out.maxTokens, LeastOutput: out.thinking + minOutputTokens,
	}

	sent := time.Now()
	var waited time.Duration
	for retries := 0; ; retries++ {
		bound.Retry = retries > 0
		reservation, err := c.config.Ledger.Reserve(ctx, bound)
		if err != nil {
			return Reply{Sent: sent, Lost: time.Since(sent), Retries: max(retries-1, 0)}, err
		}
		capped := *out
		if c.config.Ledger != nil {
			capped.body = out.codec.setMaxTokens(gjson.Parse(out.body), out.request, reservation.Output)
		}
		a := c.sendAttempt(ctx, &capped)
		reply := a.reply
		if a.unbilled {
			reservation.Release()
		} else {
			reply.USD = reservation.Settle(reply.Usage)
		}
		reply.Sent, reply.Lost, reply.Latency = sent, a.start.Sub(sent), a.end.Sub(a.start)
		reply.Retries = retries
		if reply.Finish == Truncated && reservation.Output < out.maxTokens {
			return reply, fmt.Errorf("%w: the remaining budget allowed %d output tokens, and %s needed more", cost.ErrCeiling, reservation.Output, bound.Model)
		}
		if a.err == nil {
			return reply, nil
		}
		wait, err := c.computeRetryDelay(a, retries, waited)
		if err == nil {
			waited += wait
			err = sleepWithContext(ctx, wait)
		}
		if err != nil {
			return reply, fmt.Errorf("%s: %w", e, err)
		}
	}
}

// computeRetryDelay returns the delay before retrying a, or an error if a must not be retried.
// waited is the sum of the earlier delays.
func (c *Client) computeRetryDelay(a attempt, retries int, waited time.Duration) (time.Duration, error) {
	wait := c.config.Backoff << retries
	wait -= rand.N(wait/4 + 1) // jitter desynchronizes the retries of concurrent agents
	apiError, _ := errors.AsType[*Error](a.err)
	if apiError != nil && apiError.RetryAfter > 0 {
		wait = apiError.RetryAfter
	}
	switch {
	case apiError != nil && apiError.Status == http.StatusUnauthorized:
		return 0, fmt.Errorf("%w; check the key in %s", a.err, strings.Join(c.config.Endpoint.Wire.getCodecOrDefault().getService().keyVariables, " or "))
	case !a.transient:
		return 0, a.err
	case retries == maxRetries:
		return 0, fmt.Errorf("%w; gave up after %d retries", a.err, retries)
	case wait >= maxTotalRetryDelay-waited:
		return 0, fmt.Errorf("%w; the server asks for a wait of %s, and the total retry delay must be under %s", a.err, wait.Round(time.Second), maxTotalRetryDelay)
	}
	return wait, nil
}

func sleepWithContext(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
