package meter_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/bench/live/internal/meter"
	"github.com/org/fathom-bench/bench/live/provider"
)

// A billingServer is a mock provider that bills up to the maximum for each request, sums the
// charges in usd, and often omits the usage from its response.
type billingServer struct {
	mu     sync.Mutex
	random *rand.Rand
	usd    float64
}

// Rates in dollars per million tokens.
const inputRate, outputRate = 3, 15

func (b *billingServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	in, err := provider.ReadRequest(r)
	if err != nil {
		return
	}
	b.mu.Lock()
	outcome, usesMaximum, delay := b.random.IntN(12), b.random.IntN(2) == 0, time.Duration(b.random.IntN(300))*time.Microsecond
	// Without a limit in the request, the model's own limit applies.
	u := cost.Usage{Input: r.ContentLength + 700, Output: cmp.Or(in.Request.MaxTokens, 128_000)}
	if !usesMaximum {
		u = cost.Usage{Input: 1 + b.random.Int64N(u.Input), Output: b.random.Int64N(u.Output)}
	}
	u.Thinking = u.Output / 2
	if in.Wire == provider.Anthropic {
		u.CacheWriteHour = u.Input - 1
	}
	if outcome > 0 {
		b.usd += float64((u.Input+u.CacheWriteHour)*inputRate+u.Output*outputRate) / 1e6
	}
	b.mu.Unlock()
	time.Sleep(delay)

	reply := provider.Reply{Message: provider.Message{Text: "Hello."}, Finish: provider.Stopped, Usage: &u}
	switch outcome {
	case 0:
		in.Wire.WriteError(w, &provider.Error{Status: http.StatusTooManyRequests})
		return
	case 1:
		in.Wire.WriteError(w, &provider.Error{Status: http.StatusBadGateway})
		return
	case 2:
		panic(http.ErrAbortHandler)
	case 3:
		reply.Usage = nil
	case 4:
		reply.Usage = &cost.Usage{}
	}
	pieces, _ := in.Wire.EncodeReply(&in.Request, reply)
	body := bytes.Join(pieces, nil)
	if outcome == 5 {
		body = body[:len(body)*3/4]
	}
	_, _ = w.Write(body)
}

// sendRandomRequest sends one random request to m. One request in eight has a timeout of under
// 1 ms.
func sendRandomRequest(ctx context.Context, m *meter.Meter, random *rand.Rand) (status int) {
	text, stream, limit := strings.Repeat("x", random.IntN(3000)), random.IntN(2) == 0, "null"
	if random.IntN(3) > 0 {
		limit = fmt.Sprint(1 + random.IntN(3000))
	}
	path := []string{chatPath, claudePath, "/v1beta/models/m:generateContent"}[random.IntN(3)]
	body := fmt.Sprintf(`{"model":"m","stream":%t,"max_tokens":%s,"messages":[{"role":"user","content":%q}]}`, stream, limit, text)
	if strings.HasPrefix(path, "/v1beta") {
		body = fmt.Sprintf(`{"generationConfig":{"maxOutputTokens":%s},"contents":[{"parts":[{"text":%q}]}]}`, limit, text)
		if stream {
			path = "/v1beta/models/m:streamGenerateContent?alt=sse"
		}
	}
	if random.IntN(8) == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(random.IntN(1000))*time.Microsecond)
		defer cancel()
	}
	e := m.Endpoint(provider.Gemini)
	r, _ := http.NewRequestWithContext(ctx, http.MethodPost, e.BaseURL+path, strings.NewReader(body))
	r.Header.Set("X-Api-Key", e.Key)
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode
}

func TestBilledCostNeverExceedsCeiling(t *testing.T) {
	var billed, allowed float64
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		ceiling, agents := random.Float64(), 1+random.IntN(16)
		prices := cost.Builtin()
		prices.Set("m", cost.Price{Input: inputRate, Output: outputRate})
		ledger := cost.NewLedger(ceiling, prices)
		b := &billingServer{random: random}
		upstream := httptest.NewServer(b)
		config := meter.Config{Ledger: ledger}
		for _, wire := range provider.Wires() {
			config.Upstreams = append(config.Upstreams, wire.At(upstream.URL, realKey))
		}
		// Two meters share the ledger, as base and head do in a comparison.
		meters := []*meter.Meter{startMeter(t, config), startMeter(t, config)}

		var running sync.WaitGroup
		for agent := range agents {
			running.Go(func() {
				random := rand.New(rand.NewPCG(seed, uint64(agent)+1))
				for range 1000 {
					if sendRandomRequest(t.Context(), meters[agent%2], random) == http.StatusPaymentRequired {
						return
					}
				}
				t.Errorf("seed %d: an agent was never stopped", seed)
			})
		}
		running.Wait()
		meters[0].Close()
		meters[1].Close()
		upstream.Close()

		const rounding = 1e-9
		if spent := ledger.Totals().SpentUSD; b.usd > spent+rounding || spent > ceiling+rounding {
			t.Errorf("seed %d, %d agents: billed $%f, counted $%f, ceiling $%f", seed, agents, b.usd, spent, ceiling)
		}
		if !slices.ContainsFunc(meters[0].TakeExchanges(), func(x meter.Exchange) bool { return errors.Is(x.Err, cost.ErrCeiling) }) {
			t.Errorf("seed %d: no exchange records ErrCeiling", seed)
		}
		billed, allowed = billed+b.usd, allowed+ceiling
	}
	if billed < allowed/2 {
		t.Errorf("only $%f of $%f was used, which is too little to test the ceiling", billed, allowed)
	}
}
