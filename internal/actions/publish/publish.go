// Package publish writes a report to its destinations: the job log, the job summary,
// the step outputs, the pull request comment and the check.
package publish

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/github"
	"github.com/org/fathom-bench/report"
)

// A Report is the result of a step. Exactly one of Comparison and Results is set.
type Report struct {
	Comparison *bench.Comparison
	Results    *bench.Results
	// Artifact is the name of the uploaded artifact, or empty.
	Artifact string
}

func (r Report) write(w io.Writer, options report.Options) error {
	if r.Comparison != nil {
		return report.Comparison(w, r.Comparison, options)
	}
	return report.Results(w, r.Results, options)
}

// Render returns r in the format of options.
func (r Report) Render(options report.Options) (string, error) {
	var text strings.Builder
	err := r.write(&text, options)
	return text.String(), err
}

// A Publisher writes a Report to one destination.
type Publisher interface {
	Publish(ctx context.Context, r Report) error
}

// errStaleReport is returned by a Publisher whose destination already has a more complete report.
var errStaleReport = errors.New("a more complete report exists")

// publishAll calls publishers in order and returns their errors.
// It continues after a failure, and stops only at errStaleReport.
func publishAll(ctx context.Context, r Report, publishers ...Publisher) (errs []error) {
	for _, publisher := range publishers {
		if err := publisher.Publish(ctx, r); errors.Is(err, errStaleReport) {
			break
		} else if err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

// A DestinationError is a failure to publish to one destination on GitHub.
type DestinationError struct {
	Destination string
	// Permission is the workflow permission that Destination requires, if any.
	Permission string
	Err        error
}

func (e *DestinationError) Error() string { return fmt.Sprintf("No %s: %v", e.Destination, e.Err) }
func (e *DestinationError) Unwrap() error { return e.Err }

// DescribeErrors returns one message for errs, which is empty if there are none.
// isExpected reports whether permission was denied because the token of a fork is read-only.
func DescribeErrors(errs []error, isFork bool) (message string, isExpected bool) {
	var denied, permissions, sentences []string
	for _, err := range errs {
		if e, ok := errors.AsType[*DestinationError](err); ok && errors.Is(err, github.ErrForbidden) {
			denied, permissions = append(denied, e.Destination), append(permissions, "`"+e.Permission+"`")
		} else {
			sentences = append(sentences, err.Error()+".")
		}
	}
	if len(denied) > 0 {
		hint := "give the job " + strings.Join(permissions, " and ") + " under `permissions`"
		if isFork {
			hint, isExpected = "the token of a fork is read-only, so posting is left to the workflow_run workflow that fathom init writes", true
		}
		sentences = append(sentences, fmt.Sprintf("No %s: %s.", strings.Join(denied, " or "), hint))
	}
	return strings.Join(sentences, " "), isExpected
}
