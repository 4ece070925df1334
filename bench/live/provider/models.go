package provider

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Sampling holds the parameters that make a model's output reproducible. Nil and empty fields
// are not sent.
type Sampling struct {
	Temperature *float64
	Seed        *int64
	// ReasoningEffort is the reasoning_effort of OpenAI's chat completions.
	ReasoningEffort string
}

// noReasoning is the reasoning effort that disables reasoning.
const noReasoning = "none"

// SelectSampling returns temperature 0 and a fixed seed, each only if model accepts
// it, and the reasoning effort that model requires with tools or a temperature.
func SelectSampling(w Wire, model string) Sampling {
	var s Sampling
	if w != Anthropic {
		s.Seed = new(int64(42))
	}
	if w == OpenAI && requiresReasoningDisabled(model) && !requiresReasoning(model) {
		s.ReasoningEffort = noReasoning
	}
	if s.ReasoningEffort == noReasoning || acceptsTemperature(w, model) {
		s.Temperature = new(0.0)
	}
	return s
}

// GetDefaultMaxTokens returns the output token limit, including thinking tokens, for a request
// to model that specifies none.
func GetDefaultMaxTokens(model string) int64 {
	model = strings.TrimPrefix(model, "models/")
	if strings.HasPrefix(model, "gemini-helium") || parseVersion(model, "gemini-") >= 4 {
		return 32768 // the minimum that Google recommends for these models
	}
	return DefaultMaxTokens
}

// CheckModelParameters returns the error with which the real service rejects
// in's parameters for its model, or nil. Unknown model names accept everything.
func (in *Incoming) CheckModelParameters() error {
	r := &in.Request
	hasTemperature := r.Sampling.Temperature != nil && *r.Sampling.Temperature != 1
	if in.Wire == Anthropic && hasTemperature && !acceptsTemperature(Anthropic, r.Model) {
		return fmt.Errorf("%s accepts only the default temperature", r.Model)
	}
	if in.Wire != OpenAI || !isReasoningModel(r.Model) {
		return nil
	}
	version, effort := parseVersion(r.Model, "gpt-"), r.Sampling.ReasoningEffort
	// GPT-5.1 to GPT-5.4 reason only on request.
	isReasoning := effort != noReasoning && (effort != "" || version < 5.1 || version >= 5.5)
	restrictsTools := requiresReasoningDisabled(r.Model) || version == 5.4
	switch {
	case in.body.Get("max_tokens").Type != gjson.Null:
		return fmt.Errorf("%s does not accept max_tokens; send max_completion_tokens", r.Model)
	case len(r.Tools) > 0 && restrictsTools && requiresReasoning(r.Model):
		return fmt.Errorf("%s accepts tools only through the Responses API, which is not supported; choose another model", r.Model)
	case effort == noReasoning && requiresReasoning(r.Model):
		return fmt.Errorf("%s does not accept reasoning_effort %q", r.Model, effort)
	case len(r.Tools) > 0 && restrictsTools && isReasoning:
		return fmt.Errorf("%s accepts tools on chat completions only with reasoning_effort %q", r.Model, noReasoning)
	case hasTemperature && isReasoning:
		return fmt.Errorf("%s accepts only the default temperature while reasoning is enabled", r.Model)
	}
	return nil
}

// acceptsTemperature reports whether model accepts a temperature at its default reasoning
// effort.
func acceptsTemperature(w Wire, model string) bool {
	switch w {
	case Gemini:
		// A name without a version, such as gemini-helium or gemini-flash-latest, is a later model.
		model = strings.TrimPrefix(model, "models/")
		version := parseVersion(model, "gemini-")
		return !strings.HasPrefix(model, "gemini-") || (version > 0 && version < 3.5 && !strings.HasSuffix(model, "-latest"))
	case OpenAI:
		return !isReasoningModel(model)
	}
	// Claude models accept a temperature up to version 4.6.
	for _, family := range []string{"claude-haiku-4", "claude-sonnet-4", "claude-opus-4"} {
		if rest, ok := strings.CutPrefix(model, family); ok {
			minor := parseVersion(rest, "-")
			return minor <= 6 || minor > 2e7 // or no minor version, only a date
		}
	}
	return strings.HasPrefix(model, "claude-3") || !strings.HasPrefix(model, "claude-")
}

// rejectsSchemaWithTools reports whether a Gemini model rejects a request that has both an
// output schema and tools.
func rejectsSchemaWithTools(model string) bool {
	version := parseVersion(strings.TrimPrefix(model, "models/"), "gemini-")
	return version > 0 && version < 3
}

// isReasoningModel reports whether model is in OpenAI's o-series, or GPT-5 or later.
func isReasoningModel(model string) bool {
	return parseVersion(model, "gpt-") >= 5 || parseVersion(model, "o") > 0
}

// requiresReasoningDisabled reports whether chat completions reject tools for
// an OpenAI model unless the request sets reasoning_effort to "none".
func requiresReasoningDisabled(model string) bool { return parseVersion(model, "gpt-") >= 5.6 }

// requiresReasoning reports whether an OpenAI reasoning model rejects the reasoning effort "none".
func requiresReasoning(model string) bool {
	version := parseVersion(model, "gpt-")
	return version < 5.1 || strings.Contains(model, "-astra") || (version >= 6.1 && strings.Contains(model, "-sol"))
}

// selectMaxTokensField returns the name of the output token limit for model. OpenAI's
// reasoning models reject max_tokens, and Ollama ignores max_completion_tokens.
func selectMaxTokensField(model string) string {
	if parseVersion(model, "gpt-") > 0 || parseVersion(model, "o") > 0 {
		return "max_completion_tokens"
	}
	return "max_tokens"
}

// parseVersion returns the number that follows prefix at the start of model, or 0.
func parseVersion(model, prefix string) float64 {
	rest, ok := strings.CutPrefix(model, prefix)
	if !ok {
		return 0
	}
	suffix := strings.TrimLeft(rest, "0123456789.")
	version, _ := strconv.ParseFloat(rest[:len(rest)-len(suffix)], 64)
	return version
}
