package cost

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/org/fathom-bench/internal/textfile"
)

// FileSchema is the newest version of [File]. Version 2 added source, aliases and tiers.
const FileSchema = 2

// A File is the content of a price file in TOML.
type File struct {
	Schema int                  `toml:"schema"`
	Source FileSource           `toml:"source"`
	Models map[string]FileModel `toml:"models"`
}

// A FileSource identifies the data from which a [File] was generated.
type FileSource struct {
	Name    string `toml:"name"`
	URL     string `toml:"url"`
	License string `toml:"license"`
	Version string `toml:"version"`
	// Date is the day on which the data was read, as YYYY-MM-DD.
	Date string `toml:"date"`
}

// A FileModel is one model's entry in a [File].
type FileModel struct {
	FileRates
	// Aliases are other names with the same price. A model's own entry takes precedence.
	Aliases []string `toml:"aliases,omitempty"`
	// Tiers is sorted by increasing Above.
	Tiers []FileTier `toml:"tiers,omitempty,inline"`
}

// A FileTier holds the rates for a request with more than Above prompt tokens.
type FileTier struct {
	Above int64 `toml:"above"`
	FileRates
}

// FileRates are the rates of a [Price]. Input and Output are required.
type FileRates struct {
	Input          *float64 `toml:"input"`
	Output         *float64 `toml:"output"`
	Cached         float64  `toml:"cached,omitempty"`
	CacheWrite     float64  `toml:"cache-write,omitempty"`
	CacheWriteHour float64  `toml:"cache-write-hour,omitempty"`
	Thinking       float64  `toml:"thinking,omitempty"`
}

func parseTOML(name string, data []byte) (map[string]Price, error) {
	if err := textfile.CheckTOML(data); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	file, err := decodeTOML(name, data)
	if err != nil {
		return nil, err
	}
	prices, err := file.buildPrices()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return prices, nil
}

func decodeTOML(name string, data []byte) (file File, _ error) {
	err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&file)
	if file.Schema > FileSchema {
		return file, fmt.Errorf("%s: schema %d is newer than this program, which reads schema %d", name, file.Schema, FileSchema)
	}
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return file, fmt.Errorf(`%s:%d: unknown key %s; under [models."NAME"], with the quotes, write input, output, cached, cache-write, cache-write-hour, thinking, aliases or tiers`,
			name, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if decodeError, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decodeError.Position()
		if strings.Contains(decodeError.Error(), "cannot decode") { // go-toml has no error type for this, and its message names Go types
			return file, fmt.Errorf(`%s:%d: wrong value type; write each rate as a plain number, such as input = 0.30, aliases and tiers as lists, and the keys of [source] in quotes`, name, line)
		}
		return file, fmt.Errorf("%s:%d: %w", name, line, err)
	}
	if err != nil {
		return file, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

// buildPrices returns the price of each model and alias in f.
func (f File) buildPrices() (map[string]Price, error) {
	prices := map[string]Price{}
	for _, model := range slices.Sorted(maps.Keys(f.Models)) {
		entry := f.Models[model]
		price, err := buildTieredPrice(FileTier{FileRates: entry.FileRates}, entry.Tiers)
		if err != nil {
			return nil, fmt.Errorf("model %q %w", model, err)
		}
		prices[model] = *price
		for _, alias := range entry.Aliases {
			if _, exists := prices[alias]; !exists {
				prices[alias] = *price
			}
		}
	}
	return prices, nil
}

// buildTieredPrice returns the price of tier, linked to those of higherTiers.
func buildTieredPrice(tier FileTier, higherTiers []FileTier) (_ *Price, err error) {
	if tier.Input == nil || tier.Output == nil {
		return nil, errors.New("needs both input and output, in dollars per million tokens")
	}
	price := &Price{
		Input: *tier.Input, Output: *tier.Output, Thinking: tier.Thinking,
		Cached: tier.Cached, CacheWrite: tier.CacheWrite, CacheWriteHour: tier.CacheWriteHour,
	}
	if len(higherTiers) == 0 {
		return price, nil
	}
	if price.UpTo = higherTiers[0].Above; price.UpTo <= tier.Above {
		return nil, fmt.Errorf("has a tier with above = %d; it must be greater than %d", price.UpTo, tier.Above)
	}
	price.Above, err = buildTieredPrice(higherTiers[0], higherTiers[1:])
	return price, err
}
