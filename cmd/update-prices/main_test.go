package main

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/bench/live/cost"
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func serveFeed(t *testing.T, status int, body string) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestUpdatePricesWritesLoadableFile(t *testing.T) {
	outputPath := filepath.Join(t.TempDir(), "prices.toml")
	url := serveFeed(t, http.StatusOK, readFile(t, "testdata/feed.json"))
	if err := updatePrices(t.Context(), []string{"--source", url, "--output", outputPath, "--date", "2030-01-01"}, io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{"schema = 2", "name = 'pydantic/genai-prices'", "version = 'v3, sha256:", "date = '2030-01-01'"} {
		if content := readFile(t, outputPath); !strings.Contains(content, expected) {
			t.Errorf("the output lacks %q:\n%s", expected, content)
		}
	}
	var table cost.Table
	if err := table.Load(outputPath); err != nil {
		t.Fatal(err)
	}
	for model, expected := range map[string]cost.Price{
		"claude-haiku-4-5": {Input: 11, Output: 12, Cached: 1, CacheWrite: 13, CacheWriteHour: 14},
		"claude-scheduled": {Input: 3, Output: 8},
		"claude-off-peak":  {Input: 4, Output: 6},
		"gemini-alias":     {Input: 21, Output: 22, Thinking: 23},
		"gpt-6-luna": {Input: 31, Output: 32, Cached: 3, UpTo: 1000, Above: &cost.Price{
			Input: 41, Output: 42, Cached: 3, UpTo: 2000, Above: &cost.Price{Input: 41, Output: 52, Cached: 3},
		}},
	} {
		actual, err := table.Lookup("any", model)
		if diff := cmp.Diff(expected, actual); diff != "" || err != nil {
			t.Errorf("%s: %v (-expected +actual):\n%s", model, err, diff)
		}
	}
	for _, model := range []string{"gemini-image", "embedding", "per-request", "other-model"} {
		if price, err := table.Lookup("any", model); !errors.Is(err, cost.ErrNoPrice) {
			t.Errorf("%s: got %+v, expected no price", model, price)
		}
	}
}

func TestUpdatePricesKeepsOutputOnInvalidInput(t *testing.T) {
	validFeed := readFile(t, "testdata/feed.json")
	outputPath := filepath.Join(t.TempDir(), "prices.toml")
	if err := os.WriteFile(outputPath, []byte("previous"), 0o600); err != nil {
		t.Fatal(err)
	}
	replaceInFeed := func(old, replacement string) string {
		return serveFeed(t, http.StatusOK, strings.ReplaceAll(validFeed, old, replacement))
	}
	for expectedError, args := range map[string][]string{
		"HTTP 404":                             {"--source", serveFeed(t, http.StatusNotFound, validFeed)},
		"not genai-prices' v3 data":            {"--source", serveFeed(t, http.StatusOK, validFeed[:len(validFeed)/2])},
		"holds no prices":                      {"--source", serveFeed(t, http.StatusOK, "{}")},
		"no usable price for gpt-6-luna":       {"--source", replaceInFeed("gpt-6-luna", "gpt-7")},
		"no usable price for claude-haiku-4-5": {"--source", replaceInFeed(`"input_mtok": 11`, `"input_mtok": -11`)},
		`start_date "1/6/2030"`:                {"--source", replaceInFeed("2030-06-01", "1/6/2030")},
		"is also the --source":                 {"--source", outputPath},
		"is not a date":                        {"--source", "testdata/feed.json", "--date", "tomorrow"},
	} {
		err := updatePrices(t.Context(), append(args, "--output", outputPath), io.Discard)
		if err == nil || !strings.Contains(err.Error(), expectedError) || readFile(t, outputPath) != "previous" {
			t.Errorf("got %v, expected %q and an unchanged file", err, expectedError)
		}
	}
}

func FuzzConvertFeed(f *testing.F) {
	f.Add(readFile(f, "testdata/feed.json"))
	f.Fuzz(func(t *testing.T, data string) {
		file, _ := convertFeed([]byte(data), "2030-01-01")
		for model, entry := range file.Models {
			if *entry.Input <= 0 || *entry.Output <= 0 {
				t.Errorf("%s is free: %v in, %v out", model, *entry.Input, *entry.Output)
			}
		}
	})
}
