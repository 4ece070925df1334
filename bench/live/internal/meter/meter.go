// Package meter implements the loopback proxy between an agent and its provider.
//
// The agent receives only a dummy API key, so all of its requests are charged to the meter's
// ledger. The meter also records each request, which measures the overhead of any framework
// externally, as the time between consecutive [Exchange] values.
package meter

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/bench/live/internal/loopback"
	"github.com/org/fathom-bench/bench/live/provider"
)

// ErrWrongModel reports a request that was rejected because its model is not [Config.Model].
var ErrWrongModel = errors.New("asked for another model")

// Config configures a [Meter].
type Config struct {
	// Upstreams holds at most one endpoint for each protocol. Requests on other protocols are
	// rejected.
	Upstreams []provider.Endpoint
	// Ledger is charged for every request, at the price of the requested model. If it is nil,
	// requests are neither limited nor rejected for their cost.
	Ledger *cost.Ledger
	// Model, if set, is the only model that requests may specify.
	Model string
	// Backoff is as in [provider.Config].
	Backoff time.Duration
	// OnRequest, if set, is called before each request is forwarded, while the agent is
	// blocked. It may be called concurrently.
	OnRequest func()
}

// An Exchange is one request of an agent and its outcome.
type Exchange struct {
	Wire    provider.Wire
	Request provider.Request
	Reply   provider.Reply
	// Received is when the request headers arrived. Done is just before the end of the
	// response was written. The interval includes retries and the meter's processing time.
	Received, Done time.Time
	// Err is the error returned to the agent, if any.
	Err error
}

// A Meter is a running proxy.
type Meter struct {
	server     *loopback.Server
	key, model string
	clients    map[provider.Wire]*provider.Client
	onRequest  func()

	mu      sync.Mutex
	records []*record
	closed  bool
}

// A record may be read once finished is closed.
type record struct {
	Exchange
	finished chan struct{}
}

// Start starts a meter on a free loopback port.
func Start(config Config) (*Meter, error) {
	// The key is random, so that other local processes cannot send billed requests.
	m := &Meter{key: "dummy-" + rand.Text(), model: config.Model, clients: map[provider.Wire]*provider.Client{}, onRequest: config.OnRequest}
	for _, e := range config.Upstreams {
		m.clients[e.Wire] = provider.New(provider.Config{Endpoint: e, Ledger: config.Ledger, Backoff: config.Backoff})
	}
	var err error
	if m.server, err = loopback.Serve(m.handleRequest); err != nil {
		return nil, fmt.Errorf("starting the meter: %w", err)
	}
	return m, nil
}

// Endpoint returns the meter's endpoint for protocol w.
func (m *Meter) Endpoint(w provider.Wire) provider.Endpoint { return w.At(m.server.Origin, m.key) }

// Env returns the KEY=VALUE pairs to append to an agent's environment. They set every base URL
// to the meter and override every provider's API key.
func (m *Meter) Env() []string {
	env := []string{
		// On Vertex AI, Google's SDKs would use the user's own credentials and bill outside the meter.
		"GOOGLE_GENAI_USE_VERTEXAI=false", "GOOGLE_GENAI_USE_ENTERPRISE=false",
		// LangChain and LiteLLM read these before, or instead of, the official SDKs' variables.
		"OPENAI_API_BASE=" + m.Endpoint(provider.OpenAI).BaseURL,
		"ANTHROPIC_API_URL=" + m.Endpoint(provider.Anthropic).BaseURL,
		"ANTHROPIC_API_BASE=" + m.Endpoint(provider.Anthropic).BaseURL,
		"GEMINI_API_BASE=" + m.Endpoint(provider.Gemini).BaseURL + "/v1beta",
		// The OpenAI Agents SDK uploads prompts as traces to api.openai.com, whatever the base URL.
		"OPENAI_AGENTS_DISABLE_TRACING=1",
	}
	for _, w := range provider.Wires() {
		env = append(env, m.Endpoint(w).Env()...)
	}
	return env
}

// TakeExchanges returns the exchanges started since the last call, in order of arrival. It
// waits for those in flight, which end at the latest when the agent disconnects.
func (m *Meter) TakeExchanges() []Exchange {
	m.mu.Lock()
	records := m.records
	m.records = nil
	m.mu.Unlock()
	exchanges := make([]Exchange, len(records))
	for i, r := range records {
		<-r.finished
		exchanges[i] = r.Exchange
	}
	return exchanges
}

// Close aborts requests in flight, and returns after the ledger has been charged for them.
func (m *Meter) Close() {
	m.server.Close()
	m.mu.Lock()
	records := m.records
	m.closed = true
	m.mu.Unlock()
	for _, r := range records {
		<-r.finished
	}
	for _, c := range m.clients {
		c.Close()
	}
}

func (m *Meter) handleRequest(w http.ResponseWriter, r *http.Request) {
	x := &record{finished: make(chan struct{})}
	defer close(x.finished)
	m.mu.Lock()
	if m.closed {
		m.mu.Unlock()
		return
	}
	x.Received = time.Now()
	m.records = append(m.records, x)
	m.mu.Unlock()

	in, err := provider.ReadRequest(r)
	x.Wire, x.Request = in.Wire, in.Request
	if err == nil {
		err = m.authorizeRequest(in)
	}
	w.Header().Set("Content-Type", in.ContentType())
	var remainder string
	hasStarted := false
	if err == nil {
		if m.onRequest != nil {
			m.onRequest()
		}
		x.Reply, remainder, err = m.clients[in.Wire].Forward(r.Context(), in, func(events string) {
			hasStarted = true
			loopback.WriteChunk(w, []byte(events))
		})
	}
	// Record Done before the final write. Afterwards, it could be later than the agent's next
	// request.
	x.Err, x.Done = err, time.Now()
	switch {
	case err != nil && !hasStarted:
		in.Wire.WriteError(w, toNonRetryableError(err))
	case errors.Is(err, provider.ErrIncompleteReply):
		panic(http.ErrAbortHandler) // abort the connection, so that the agent detects the incomplete reply
	default:
		if !in.Request.Stream {
			w.Header().Set("Content-Length", strconv.Itoa(len(remainder)))
		}
		_, _ = io.WriteString(w, remainder) // the agent may have disconnected
	}
}

func (m *Meter) authorizeRequest(in *provider.Incoming) error {
	if subtle.ConstantTimeCompare([]byte(in.Key), []byte(m.key)) != 1 {
		return &provider.Error{Status: http.StatusUnauthorized, Message: "the request lacks the meter's key; take the key from the environment"}
	}
	if m.clients[in.Wire] == nil {
		return &provider.Error{Status: http.StatusNotFound, Message: fmt.Sprintf("the request is for %s, which is not this run's provider", in.Wire)}
	}
	if m.model != "" && strings.TrimPrefix(in.Request.Model, "models/") != strings.TrimPrefix(m.model, "models/") {
		return fmt.Errorf("%w: %.80q, not %q", ErrWrongModel, in.Request.Model, m.model)
	}
	return nil
}

// toNonRetryableError converts err to an error that SDKs do not retry, because the meter has
// already retried. It also changes the status, since some SDKs ignore X-Should-Retry.
func toNonRetryableError(err error) *provider.Error {
	e := &provider.Error{Status: http.StatusFailedDependency, Message: err.Error(), Final: true}
	if apiError, ok := errors.AsType[*provider.Error](err); ok && apiError.Status >= http.StatusBadRequest && !apiError.IsTransient() && !apiError.Final {
		e.Status, e.Message = apiError.Status, apiError.Message
	} else if errors.Is(err, cost.ErrCeiling) {
		e.Status = http.StatusPaymentRequired
	}
	return e
}
