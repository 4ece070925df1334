package cost_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/org/fathom-bench/bench/live/cost"
)

func isApproximatelyEqual(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestPriceAppliesRatePerTokenType(t *testing.T) {
	p := cost.Price{Input: 2, Output: 10, Cached: 0.2, Thinking: 20}
	u := cost.Usage{Input: 10e6, Cached: 4e6, CacheWrite: 2e6, CacheWriteHour: 1e6, Output: 3e6, Thinking: 1e6}
	if actual, expected := p.ComputeCost(u), 3*2+4*0.2+2*2.5+1*4+2*10+1*20; !isApproximatelyEqual(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}

func TestLookupRejectsUnknownModel(t *testing.T) {
	for model, known := range map[string]bool{
		"gemini-3.5-flash-lite": true, "models/gemini-3.5-flash": true, "claude-haiku-4-5-20251001": true, "gpt-4.1-mini-2025-04-14": true,
		"gemini-3.5-flash-image": false, "gpt-6-luna-mini": false, "llama3.2": false, "": false,
	} {
		p, err := cost.Builtin().Lookup("any", model)
		if known != (err == nil && p.Input > 0 && p.Output > 0) || known == errors.Is(err, cost.ErrNoPrice) {
			t.Errorf("%q: got %+v, %v", model, p, err)
		}
	}
}

const liteLLM = `{
  "sample_spec": {"input_cost_per_token": 0, "output_cost_per_token": 0, "max_tokens": "a number"},
  "m": {"input_cost_per_token": 9e-6, "output_cost_per_token": 9e-6},
  "gemini/m": {"input_cost_per_token": 1e-6, "output_cost_per_token": 4e-6, "cache_read_input_token_cost": 1e-7,
    "input_cost_per_token_above_200k_tokens": 2e-6, "output_cost_per_token_above_200k_tokens": 6e-6, "input_cost_per_token_batches": 5e-7},
  "embedder": {"input_cost_per_token": 1e-7}
}`

func TestParseReadsLiteLLMFormat(t *testing.T) {
	table := cost.Builtin()
	if err := table.Parse("prices.json", []byte(liteLLM)); err != nil {
		t.Fatal(err)
	}
	p, _ := table.Lookup("gemini", "m")
	if short, long := p.ComputeCost(cost.Usage{Input: 2e5, Cached: 1e5, Output: 1e6}), p.ComputeCost(cost.Usage{Input: 1e6, Output: 1e6}); !isApproximatelyEqual(short, 4.11) || !isApproximatelyEqual(long, 8) {
		t.Errorf("a short prompt costs %v and a long one %v", short, long)
	}
	r, err := cost.NewLedger(100, table).Reserve(t.Context(), cost.Bound{Provider: "gemini", Model: "m", Input: 1e6, Output: 1e6})
	if actual := r.Settle(nil); err != nil || actual < 8 {
		t.Errorf("a long prompt reserved %v, %v", actual, err)
	}
	for _, model := range []string{"embedder", "sample_spec"} {
		if _, err := table.Lookup("openai", model); !errors.Is(err, cost.ErrNoPrice) {
			t.Errorf("%s: got %v", model, err)
		}
	}
}

func TestLoadAcceptsBOMAndCRLF(t *testing.T) {
	path := filepath.Join(t.TempDir(), "prices.toml")
	text := "\ufeff[models.\"llama3.2\"]\r\ninput = 0\r\noutput = 0\r\n\r\n[models.gpt-6-luna]\r\nInput = 7\r\noutput = 8.5\r\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	table := cost.Builtin()
	if err := table.Load(path); err != nil {
		t.Fatal(err)
	}
	for model, expected := range map[string]cost.Price{"llama3.2": {}, "gpt-6-luna": {Input: 7, Output: 8.5}} {
		if actual, err := table.Lookup("openai", model); actual != expected || err != nil {
			t.Errorf("%s: got %+v, %v", model, actual, err)
		}
	}
}

func TestParseErrorNamesLocationAndCause(t *testing.T) {
	for text, expected := range map[string]string{
		"":                                    "f: holds no prices",
		"[models.a]\ninput = 1":               `f: model "a" needs both input and output`,
		"[models.a]\ninput = 1\nout = 2":      "f:3: unknown key models.a.out",
		"[models.llama3.2]\ninput = 0":        "with the quotes",
		"[models.a]\ninput = \"$1\"":          "f:2: wrong value type",
		"[models.a]\ninput = -1\noutput = 1":  "zero or more",
		"[models.a]\ninput = nan\noutput = 1": "zero or more",
		"schema = 3\nnovelty = 1":             "f: schema 3 is newer",
		"[models.a]\ninput = 1\noutput = 1\ntiers = [{input = 2, output = 2}]": `f: model "a" has a tier with above = 0`,
		"[models.a]\ninput = 1\noutput = 1\ntiers = [{above = 9, input = 2}]":  `f: model "a" needs both input and output`,
		"{\n\"a\": {,}}":                   "f:2: invalid character",
		`{"a": {"input": 1, "output": 2}}`: "f: holds no prices",
	} {
		if err := cost.Builtin().Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", text, err, expected)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(liteLLM)
	f.Add("[models.m]\ninput = 1\noutput = 2\ncache-write = 3\naliases = ['n']\ntiers = [{above = 9, input = 2, output = 3}]")
	f.Fuzz(func(t *testing.T, text string) {
		table := cost.Builtin()
		parseErr := table.Parse("f", []byte(text))
		p, err := table.Lookup("gemini", "m")
		if usd := p.ComputeCost(cost.Usage{Input: 3e5, Output: 10}); err == nil && (parseErr != nil || usd < 0 || math.IsNaN(usd)) {
			t.Errorf("got the price %+v after %v", p, parseErr)
		}
	})
}

// oneDollarBound has a maximum cost of $1 at the prices of newLedger.
var oneDollarBound = cost.Bound{Model: "m", Input: 10, Output: 100}

func newLedger(ceiling float64) *cost.Ledger {
	table := cost.Builtin()
	table.Set("m", cost.Price{Output: 1e4})
	table.Set("free", cost.Price{})
	return cost.NewLedger(ceiling, table)
}

func mustReserve(t *testing.T, l *cost.Ledger) cost.Reservation {
	t.Helper()
	r, err := l.Reserve(t.Context(), oneDollarBound)
	if err != nil {
		t.Error(err)
	}
	return r
}

func TestReserveBlocksOnPendingReservationsAndFailsAtCeiling(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLedger(1.5)
		first := mustReserve(t, l)
		go func() { mustReserve(t, l).Settle(nil) }()
		synctest.Wait()
		if n := l.Totals().Requests; n != 1 {
			t.Errorf("%d requests were reserved", n)
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := l.Reserve(cancelled, oneDollarBound); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled wait gave %v", err)
		}
		first.Settle(&cost.Usage{Input: 5, Output: 10})
		synctest.Wait()
		if actual := l.Totals(); !isApproximatelyEqual(actual.SpentUSD, 1.1) || !isApproximatelyEqual(actual.AssumedUSD, 1) {
			t.Errorf("got %+v", actual)
		}
		if _, err := l.Reserve(t.Context(), oneDollarBound); !errors.Is(err, cost.ErrCeiling) {
			t.Errorf("got %v", err)
		}
	})
}

func TestSettleChargesReservationForInvalidUsage(t *testing.T) {
	for _, u := range []cost.Usage{{}, {Input: 5, Output: -9}, {Input: 5, Cached: 6}, {Input: 5, Output: 1, Thinking: 2}} {
		if actual := mustReserve(t, newLedger(1)).Settle(&u); actual != 1 {
			t.Errorf("%+v cost $%v", u, actual)
		}
	}
}

func TestReserveFailsAfterChargeExceedsReservation(t *testing.T) {
	l := newLedger(100)
	mustReserve(t, l).Settle(&cost.Usage{Input: 5, Output: 200})
	if _, err := l.Reserve(t.Context(), oneDollarBound); !errors.Is(err, cost.ErrCeiling) || l.Totals().SpentUSD != 2 {
		t.Errorf("got %v and %+v", err, l.Totals())
	}
}

func TestNonPositiveCeilingAllowsOnlyFreeModels(t *testing.T) {
	for _, ceiling := range []float64{0, -1, math.NaN()} {
		if _, err := newLedger(ceiling).Reserve(t.Context(), oneDollarBound); !errors.Is(err, cost.ErrCeiling) {
			t.Errorf("%v: got %v", ceiling, err)
		}
		if _, err := newLedger(ceiling).Reserve(t.Context(), cost.Bound{Model: "free", Input: 9, Output: 9}); err != nil {
			t.Errorf("%v: a free model got %v", ceiling, err)
		}
	}
}

func TestSettleAppliesLongPromptTier(t *testing.T) {
	for model, expected := range map[string]float64{"gemini-3.5-flash-lite": 0.09, "claude-haiku-5-5": 0.15, "gpt-6.1-terra": 0.6} {
		r, err := newLedger(100).Reserve(t.Context(), cost.Bound{Model: model, Input: 300_000, Output: 1})
		if actual := r.Settle(&cost.Usage{Input: 300_000}); err != nil || !isApproximatelyEqual(actual, expected) {
			t.Errorf("%s: got $%v, %v; expected $%v", model, actual, err, expected)
		}
	}
}

func TestReserveLowersOutputToRemainingBudget(t *testing.T) {
	for ceiling, expected := range map[float64]int64{5: 100, 0.505: 50, 0.2: 20, 0.19: 0} {
		b := oneDollarBound
		b.LeastOutput = 20
		if r, err := newLedger(ceiling).Reserve(t.Context(), b); r.Output != expected || errors.Is(err, cost.ErrCeiling) != (expected == 0) {
			t.Errorf("under $%v: got %d tokens, %v; expected %d", ceiling, r.Output, err, expected)
		}
	}
}

func TestBuiltinPricesCurrentModels(t *testing.T) {
	table := cost.Builtin()
	for _, model := range []string{
		"gemini-helium", "gemini-4-hydrogen", "gemini-4-neon", "gemini-4-carbon", "gemini-flash-latest",
		"claude-opus-5-6", "claude-sonnet-5-6", "gpt-6-luna", "gpt-6-sol", "gpt-6.2-sol", "gpt-5.6",
	} {
		if p, err := table.Lookup("any", model); err != nil || p.Cached <= 0 || p.Input <= p.Cached || p.Output <= p.Input {
			t.Errorf("%s: got %+v, %v", model, p, err)
		}
	}
}

func TestOverrideAppliesToDatedSnapshots(t *testing.T) {
	table := cost.Builtin()
	expected := cost.Price{Input: 7, Output: 9}
	table.Set("gpt-6-luna", expected)
	if actual, err := table.Lookup("openai", "gpt-6-luna-2026-11-01"); actual != expected || err != nil {
		t.Errorf("got %+v, %v", actual, err)
	}
}
