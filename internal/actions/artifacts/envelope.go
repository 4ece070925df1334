package artifacts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/internal/jsonerror"
)

const (
	envelopeFile    = "envelope.json"
	envelopeVersion = 1
	// maxEnvelopeValues bounds memory use, because three bytes of JSON can decode to a whole Row.
	maxEnvelopeValues = 3_000_000
	maxNameBytes      = 1000
)

// An Envelope is the stored form of one job's result, read by the job that merges or posts it.
// Its content is untrusted: a fork's pull request controls every field.
type Envelope struct {
	Version    int                 `json:"version"`
	Invocation workflow.Invocation `json:"use"`
	// Comparison and PullRequest are set for a change. No acceptance is applied to
	// Comparison, since the reader must take those from the current comments.
	Comparison  *bench.Comparison `json:"comparison,omitempty"`
	PullRequest int               `json:"pull_request,omitempty"`
	// Results are set for a commit, and Baseline is the artifact name to save them under, if any.
	Results  *bench.Results `json:"results,omitempty"`
	Baseline string         `json:"baseline,omitempty"`
	// Filter is the regular expression that selected Results, if any.
	Filter string `json:"filter,omitempty"`
	// IsEdited reports whether the working tree differed from the commit of Results.
	IsEdited bool `json:"edited,omitempty"`
}

// HasFailed reports whether the job that wrote e could not measure everything.
func (e Envelope) HasFailed() bool {
	if e.Comparison != nil {
		return e.Comparison.Verdict == bench.Error
	}
	return len(e.Results.Failures) > 0
}

// DecodeEnvelope parses and validates the content of an envelope.json file.
func DecodeEnvelope(data []byte) (e Envelope, err error) {
	if bytes.Count(data, []byte(",")) > maxEnvelopeValues {
		return e, fmt.Errorf("%s holds more than %d values", envelopeFile, maxEnvelopeValues)
	}
	// A later format may not match Envelope, but Unmarshal still reads its version.
	err = jsonerror.Explain(json.Unmarshal(data, &e), "")
	if e.Version > envelopeVersion {
		return e, fmt.Errorf("%s has format %d, which is newer than this fathom; use one version of the Action in all jobs", envelopeFile, e.Version)
	}
	if err == nil {
		err = e.validate()
	}
	if err != nil {
		return e, fmt.Errorf("%s is not a report: %w", envelopeFile, err)
	}
	return e, nil
}

func (e Envelope) validate() error {
	switch c := e.Comparison; {
	case e.Version < 1 || (c == nil) == (e.Results == nil):
		return errors.New("it needs a version, and either a comparison or results")
	case e.Invocation.Name == "" || len(e.Invocation.Title()) > maxNameBytes:
		return fmt.Errorf("its name is empty or longer than %d bytes", maxNameBytes)
	case e.Invocation.JobIndex < 0 || e.Invocation.JobIndex >= e.Invocation.JobCount || e.Invocation.JobCount > bench.MaxShardCount:
		return fmt.Errorf("job index %d is invalid for a matrix of %d jobs", e.Invocation.JobIndex, e.Invocation.JobCount)
	case c == nil:
		return nil
	case !workflow.IsCommitHash(c.Head) || (c.Base != "" && !workflow.IsCommitHash(c.Base)):
		return errors.New("its base or head is not a commit")
	}
	for i, row := range e.Comparison.Rows {
		if err := validateRow(row); err != nil {
			return fmt.Errorf("row %d %w", i+1, err)
		}
	}
	return nil
}

func listRowVerdicts() []verdict.Verdict {
	return []verdict.Verdict{
		verdict.Regressed, verdict.Improved, verdict.Unchanged, verdict.Inconclusive, verdict.Identical, verdict.Accepted,
		verdict.Added, verdict.Removed, verdict.Broken, verdict.Failed, verdict.Unmeasured, verdict.Skipped, verdict.Info,
	}
}

func validateRow(row bench.Row) error {
	isOutsideTrend := func(s bench.Step) bool { return s.At < 0 || s.At >= len(row.Trend.Points) }
	switch {
	case !slices.Contains(listRowVerdicts(), row.Verdict):
		return errors.New("has an unknown verdict")
	case !slices.Contains([]bench.Method{"", bench.Paired, bench.Stored, bench.Threshold}, row.Method):
		return errors.New("has an unknown method")
	case (row.Low == nil) != (row.High == nil) || (row.Low != nil && row.Change == nil):
		return errors.New("has half an interval")
	case row.Trend != nil && (slices.ContainsFunc(row.Trend.Steps, isOutsideTrend) || row.Trend.Creep != nil && isOutsideTrend(*row.Trend.Creep)):
		return errors.New("has a step outside its trend")
	}
	return nil
}
