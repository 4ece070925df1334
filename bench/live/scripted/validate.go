package scripted

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench/live/provider"
)

// validateRequest returns the error with which the real provider would reject in, or nil.
func validateRequest(in *provider.Incoming, r *http.Request) error {
	switch {
	case r.URL.EscapedPath() != in.Path():
		return &provider.Error{Status: http.StatusNotFound, Message: fmt.Sprintf("%s is not served; the path is %s", r.URL.EscapedPath(), in.Path())}
	case in.Key == "":
		return &provider.Error{Status: http.StatusUnauthorized, Message: "the request has no key; send any non-empty API key"}
	}
	if err := in.CheckModelParameters(); err != nil {
		return err
	}
	if err := checkTools(in.Request.Tools); err != nil {
		return err
	}
	if err := checkToolResults(in.Wire, in.Request.Messages); err != nil {
		return err
	}
	switch in.Wire {
	case provider.Gemini:
		return checkSignatures(&in.Request)
	case provider.Anthropic:
		return checkAnthropic(&in.Request, r.Header.Get("Anthropic-Version"))
	}
	return nil
}

func checkTools(tools []provider.Tool) error {
	seen := map[string]bool{}
	for _, t := range tools {
		if t.Name == "" || seen[t.Name] {
			return fmt.Errorf("the tool name %q is empty or repeated", t.Name)
		}
		seen[t.Name] = true
	}
	return nil
}

// checkToolResults checks that each tool call in messages has exactly one result in the next
// message.
func checkToolResults(wire provider.Wire, messages []provider.Message) error {
	// Gemini clients may omit IDs, so results are matched by name.
	key := func(id, name string) string {
		if wire == provider.Gemini {
			return name
		}
		return id
	}
	var calls []provider.Call
	for _, m := range append(slices.Clip(messages), provider.Message{}) {
		pendingCounts, ids := map[string]int{}, map[string]bool{}
		for _, c := range calls {
			pendingCounts[key(c.ID, c.Name)]++
			ids[c.ID] = true
		}
		for _, r := range m.Results {
			k := key(r.ID, r.Name)
			if pendingCounts[k]--; pendingCounts[k] < 0 || (r.ID != "" && !ids[r.ID] && !ids[""]) {
				return fmt.Errorf("the result with the id %q matches no pending call in the previous message", r.ID)
			}
			if wire == provider.Gemini && !strings.HasPrefix(r.Content, "{") {
				return fmt.Errorf("the response of %s must be a JSON object", r.Name)
			}
		}
		for _, c := range calls {
			if pendingCounts[key(c.ID, c.Name)] > 0 {
				return fmt.Errorf("the call of %s (id %q) is not answered in the message after it", c.Name, c.ID)
			}
		}
		calls = m.Calls
	}
	return nil
}

// checkSignatures checks that r includes the unmodified thought signatures, which Gemini 3 and
// later require.
func checkSignatures(r *provider.Request) error {
	if strings.HasPrefix(r.Model, "gemini-1") || strings.HasPrefix(r.Model, "gemini-2") {
		return nil
	}
	turn := 0
	for _, m := range r.Messages {
		if len(m.Calls) == 0 {
			continue
		}
		name := m.Calls[0].Name
		if m.Signature == "" {
			return fmt.Errorf("the call of %s has no thought signature; return the model's parts unmodified", name)
		}
		if m.Signature != computeSignature(turn, name) && !isSignaturePlaceholder(m.Signature) {
			return fmt.Errorf("the call of %s has a corrupt thought signature", name)
		}
		turn++
	}
	return nil
}

// isSignaturePlaceholder reports whether signature is the value that disables Gemini's
// signature validation.
func isSignaturePlaceholder(signature string) bool {
	const placeholder = "skip_thought_signature_validator"
	return signature == placeholder || signature == base64.StdEncoding.EncodeToString([]byte(placeholder))
}

func checkAnthropic(r *provider.Request, version string) error {
	switch {
	case version != "2023-06-01" && version != "2026-10-21":
		return errors.New("the anthropic-version header must be 2023-06-01 or 2026-10-21")
	case r.MaxTokens < 1:
		return errors.New("max_tokens is required")
	case version == "2026-10-21" && r.Sampling.Temperature != nil:
		return errors.New("version 2026-10-21 takes no temperature")
	}
	return nil
}
