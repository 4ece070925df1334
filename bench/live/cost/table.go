package cost

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"
)

// ErrNoPrice marks a model whose price is not known.
var ErrNoPrice = errors.New("no price is known")

// builtinFile is written by cmd/update-prices.
//
//go:embed prices.toml
var builtinFile string

// A Table maps models to prices. Concurrent calls of Lookup are safe if there are no
// concurrent writes. The zero Table is empty.
type Table struct {
	// Date is the day on which the built-in prices were read from their source.
	Date               string
	builtin, overrides map[string]Price
}

// Builtin returns a table of list prices for the standard tier. They come from
// github.com/pydantic/genai-prices.
func Builtin() *Table {
	file, err := decodeTOML("prices.toml", []byte(builtinFile))
	if err != nil {
		panic(err)
	}
	prices, err := file.buildPrices()
	if err != nil {
		panic(err)
	}
	return &Table{Date: file.Source.Date, builtin: prices}
}

// Set overrides the price of model, which may have the form PROVIDER/MODEL. Use the zero Price
// for a free model, such as a local one.
func (t *Table) Set(model string, p Price) {
	if t.overrides == nil {
		t.overrides = map[string]Price{}
	}
	t.overrides[model] = p
}

// Lookup returns the price of provider's model. Overrides take precedence over built-in
// prices, and PROVIDER/MODEL over MODEL, because LiteLLM uses unqualified Gemini names for
// Vertex AI. A dated snapshot without an entry has the price of its base model.
func (t *Table) Lookup(provider, model string) (Price, error) {
	model = strings.TrimPrefix(model, "models/")
	p, ok := t.overrides[provider+"/"+model]
	if !ok {
		p, ok = t.overrides[model]
	}
	if !ok {
		p, ok = t.builtin[model]
	}
	if !ok {
		p, ok = t.overrides[trimDateSuffix(model)]
	}
	if !ok {
		p, ok = t.builtin[trimDateSuffix(model)]
	}
	if !ok {
		return Price{}, fmt.Errorf("%w for model %q (the built-in prices are of %s); give it in a price file, as 0 if the model is free", ErrNoPrice, model, t.Date)
	}
	if err := p.validateRates(); err != nil {
		return Price{}, fmt.Errorf("price of %q: %w", model, err)
	}
	return p, nil
}

// trimDateSuffix returns model without a suffix such as -20251001 or -2025-04-14.
func trimDateSuffix(model string) string {
	for _, layout := range []string{"-20060102", "-2006-01-02"} {
		if cut := len(model) - len(layout); cut > 0 {
			if _, err := time.Parse(layout, model[cut:]); err == nil {
				return model[:cut]
			}
		}
	}
	return model
}
