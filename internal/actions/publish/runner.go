package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/report"
)

// WriteToRunner publishes r to the destinations that need no token: the log, the job
// summary and the outputs. It reports failures in one warning.
func WriteToRunner(ctx context.Context, step *workflow.Step, invocation workflow.Invocation, r Report) {
	jsonFileName := "fathom-report-" + workflow.BuildSlug(invocation.Title(), step.GetInput("shard")) + ".json"
	if errs := publishAll(ctx, r, logPublisher{step}, summaryPublisher{step}, outputPublisher{step, jsonFileName}); errs != nil {
		step.Warnf("Part of the report was not written: %v", errors.Join(errs...))
	}
}

type logPublisher struct{ step *workflow.Step }

func (p logPublisher) Publish(_ context.Context, r Report) error {
	return r.write(p.step, report.Options{Format: report.Table})
}

type summaryPublisher struct{ step *workflow.Step }

func (p summaryPublisher) Publish(_ context.Context, r Report) error {
	markdown, err := r.Render(report.Options{Format: report.Markdown, MaxBytes: workflow.MaxSummaryBytes, Rest: "the artifact"})
	if err != nil {
		return err
	}
	return p.step.AppendSummary(markdown)
}

// An outputPublisher sets the step outputs, and writes the file that the output json-file names.
type outputPublisher struct {
	step         *workflow.Step
	jsonFileName string
}

func (p outputPublisher) Publish(_ context.Context, r Report) (err error) {
	outputs := buildOutputs(r)
	outputs["json-file"], err = p.writeJSONFile(r)
	return errors.Join(err, setOutputs(p.step, outputs))
}

// writeJSONFile returns a path relative to RUNNER_TEMP, whose absolute path differs between the container and later steps.
func (p outputPublisher) writeJSONFile(r Report) (string, error) {
	directory := p.step.Getenv("RUNNER_TEMP")
	if info, err := os.Stat(directory); err != nil || !info.IsDir() {
		return "", nil //nolint:nilerr // older runners do not mount it, and the artifact has the same JSON
	}
	content, err := r.Render(report.Options{Format: report.JSON})
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(directory, p.jsonFileName), []byte(content), 0o644); err != nil {
		return "", err
	}
	return p.jsonFileName, nil
}

func buildOutputs(r Report) map[string]string {
	if r.Comparison == nil {
		outputs := map[string]string{"verdict": "measured", "failed": strconv.Itoa(len(r.Results.Failures)), "artifact": r.Artifact}
		if len(r.Results.Failures) > 0 {
			outputs["verdict"] = string(bench.Error)
		}
		return outputs
	}
	rowCounts := map[verdict.Verdict]int{}
	for _, row := range r.Comparison.Rows {
		rowCounts[row.Verdict]++
	}
	return map[string]string{
		"verdict":      string(r.Comparison.Verdict),
		"base":         r.Comparison.Base,
		"regressed":    strconv.Itoa(rowCounts[verdict.Regressed]),
		"improved":     strconv.Itoa(rowCounts[verdict.Improved]),
		"inconclusive": strconv.Itoa(rowCounts[verdict.Inconclusive]),
		"failed":       strconv.Itoa(rowCounts[verdict.Failed] + rowCounts[verdict.Unmeasured]),
		"artifact":     r.Artifact,
	}
}

// SetErrorOutputs sets the outputs of a step that failed without a report.
func SetErrorOutputs(step *workflow.Step) error {
	return setOutputs(step, map[string]string{"verdict": string(bench.Error)})
}

func setOutputs(step *workflow.Step, values map[string]string) error {
	// The counts default to 0, so that workflow expressions can always compare them as numbers.
	outputs := map[string]string{"regressed": "0", "improved": "0", "inconclusive": "0", "failed": "0"}
	maps.Copy(outputs, values)
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if err := step.SetOutput(name, outputs[name]); err != nil {
			return fmt.Errorf("setting the output %s: %w", name, err)
		}
	}
	return nil
}
