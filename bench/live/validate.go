package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live/internal/agentloop"
	"github.com/org/fathom-bench/bench/live/internal/meter"
	"github.com/org/fathom-bench/bench/live/provider"
)

// A modelError describes a run whose replies do not satisfy the workload.
type modelError string

func (m modelError) Error() string { return string(m) }

// validateLaunch returns an error if the measurements of l are invalid. It checks request
// errors before process errors, because a rejected request makes the agent fail too.
func (s *Suite) validateLaunch(ctx context.Context, l launch, runs []run) error {
	if ctx.Err() != nil && l.err != nil {
		if n := len(l.exchanges); n > 0 && l.exchanges[n-1].Err != nil && s.runner.config.Paid() {
			err := fmt.Errorf("%w: %w with no successful reply from the provider", bench.ErrHalted, context.Cause(ctx))
			if last := l.exchanges[n-1].Err; !errors.Is(last, context.Canceled) {
				return fmt.Errorf("%w: %w", err, last)
			}
			return fmt.Errorf("%w; if it is only slow, raise the timeout", err)
		}
		return l.err
	}
	for _, check := range []func(meter.Exchange) error{s.checkRequest, s.checkReply} {
		for _, e := range l.exchanges {
			if err := check(e); err != nil {
				return err
			}
		}
	}
	if l.err != nil {
		return l.err
	}
	if len(runs) == 0 {
		return &bench.RunError{ReasonCode: bench.ReasonRunFailed, Output: l.output, Reason: "sent no request through the meter, so nothing was measured; " +
			"it must use the URL in OPENAI_BASE_URL, ANTHROPIC_BASE_URL or GOOGLE_GEMINI_BASE_URL"}
	}
	for _, r := range runs {
		if err := s.checkRun(r); err != nil {
			return err
		}
	}
	return nil
}

func (s *Suite) checkRequest(e meter.Exchange) error {
	apiError, _ := errors.AsType[*provider.Error](e.Err)
	expectedEffort := provider.SelectSampling(e.Wire, e.Request.Model).ReasoningEffort
	switch {
	case errors.Is(e.Err, meter.ErrWrongModel):
		return fmt.Errorf("%w; it must use the model in the workload file that it is given", e.Err)
	case apiError != nil && apiError.Status == http.StatusBadRequest && expectedEffort != "" && e.Request.Sampling.ReasoningEffort != expectedEffort:
		// Only this harness is at fault, so the other agents continue.
		return fmt.Errorf("%w; the harness must send the value of %s (%q for %s) as reasoning_effort",
			e.Err, ebp.ReasoningEffortVariable, expectedEffort, e.Request.Model)
	case e.Err != nil && s.runner.config.Paid():
		return fmt.Errorf("%w: %w", bench.ErrHalted, e.Err)
	}
	return e.Err
}

func (s *Suite) checkReply(e meter.Exchange) error {
	switch e.Reply.Finish {
	case provider.Stopped:
	case provider.Truncated:
		return modelError("the model reached its output token limit")
	default:
		return modelError("the model's reply was blocked or malformed")
	}
	// Skip schema validation for the scripted provider, whose generated values do not satisfy
	// every schema.
	paid := s.runner.config.Paid()
	for _, call := range e.Reply.Message.Calls {
		tool, ok := s.workload.Agent.Tools.Find(call.Name)
		if !ok {
			return modelError(fmt.Sprintf("the model called %.80q, which is not one of its tools", call.Name))
		}
		if !paid {
			continue
		}
		if err := validateAgainstSchema(call.Arguments, tool.Parameters); err != nil {
			return modelError(fmt.Sprintf("the model called %s with invalid arguments: %.200s", call.Name, err))
		}
	}
	if answer := e.Reply.Message; paid && len(answer.Calls) == 0 && s.workload.OutputSchema != nil {
		if err := validateAgainstSchema([]byte(stripCodeFence(answer.Text)), s.workload.OutputSchema); err != nil {
			return modelError(fmt.Sprintf("the model's answer does not match outputSchema: %.200s", err))
		}
	}
	return nil
}

// stripCodeFence removes a Markdown code fence that encloses text.
func stripCodeFence(text string) string {
	return strings.TrimPrefix(strings.Trim(strings.TrimSpace(text), "`"), "json")
}

// validateAgainstSchema validates the JSON in text against schemaText. If the schema cannot be
// resolved, it checks only the syntax of text.
func validateAgainstSchema(text, schemaText []byte) error {
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		return err
	}
	var schema jsonschema.Schema
	if json.Unmarshal(schemaText, &schema) == nil {
		schema.Schema = ""
		if resolved, err := schema.Resolve(nil); err == nil {
			return resolved.Validate(value)
		}
	}
	return nil
}

func (s *Suite) checkRun(r run) error {
	if !r.hasFinalAnswer() {
		return modelError(fmt.Sprintf("there was no answer after %d turns, where %d are expected", len(r), s.workload.ExpectedTurns))
	}
	var called [][]string
	for _, e := range r {
		called = append(called, agentloop.ListCallNames(e.Reply.Message.Calls))
	}
	if skipped := s.workload.Skipped(called); skipped != "" {
		return modelError("the model " + skipped)
	}
	for _, g := range r.computeGaps(s.workload) {
		// Timers may fire slightly early, and streamed tool calls may start before the reply
		// ends.
		const timerTolerance = 2 * time.Millisecond
		if g.tools > 0 && g.duration < g.tools/2-timerTolerance && !s.runner.config.Stream {
			return fmt.Errorf("answered a tool call in %v, where the workload declares %v; it must wait for simulatedLatencyMs",
				g.duration.Round(10*time.Microsecond), g.tools)
		}
	}
	return nil
}
