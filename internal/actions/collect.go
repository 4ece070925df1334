package actions

import (
	"context"
	"fmt"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/actions/artifacts"
	"github.com/org/fathom-bench/internal/actions/matrix"
	"github.com/org/fathom-bench/internal/actions/workflow"
)

// collectParts handles the input collect: it merges the parts of an earlier job and returns the exit code.
// The last part also merges them, but only a job that waits for all parts can detect a runner that crashed.
func collectParts(ctx context.Context, j job, inputErr error) int {
	parts, err := downloadAllParts(ctx, j.store, j.invocation.Name, j.step.GetInput("collect"))
	if ctx.Err() != nil {
		return abortCanceledStep(ctx, j.step)
	}
	if len(parts) > 0 {
		first := parts[0]
		if j.step.GetInput("comment") == "" {
			j.invocation.Comment = first.Invocation.Comment
		}
		// With check-regression or pull-request, the parts of a push or a manual run hold comparisons.
		if j.event.Change == nil && first.Comparison != nil {
			j.event.Change = &workflow.Change{Head: first.Comparison.Head, PullRequest: first.PullRequest}
		}
	}
	j.invocation = matrix.MergeInvocations(j.invocation, parts)
	variants, partErrs := matrix.GroupByVariant(parts, j.event.Change)
	failures := append(convertErrors(err, inputErr), convertErrors(partErrs...)...)
	if j.event.Change == nil {
		results, artifact := saveVariants(ctx, j, variants, failures)
		return reporter{job: j}.reportResults(ctx, results, artifact)
	}
	return reporter{job: j}.reportComparison(ctx, matrix.MergeComparisons(j.event.Change.Head, variants, failures))
}

// downloadAllParts returns the parts that it could download, and an error if any part of the job jobID is missing.
func downloadAllParts(ctx context.Context, store artifacts.Store, invocationName, jobID string) ([]artifacts.Envelope, error) {
	listed, err := store.ListParts(ctx, invocationName)
	if err != nil {
		return nil, err
	}
	parts, err := store.DownloadEnvelopes(ctx, listed)
	if err != nil {
		return parts, err
	}
	if len(parts) == 0 {
		return nil, fmt.Errorf("job %s left no part named %q; it needs `shard` or `part: true`, and this job must wait for it with `needs`", jobID, invocationName)
	}
	if missing := matrix.FormatMissingJobs(parts); missing != "" {
		return parts, fmt.Errorf("of the %d jobs in the matrix of %s, these left no result: %s; run them again", parts[0].Invocation.JobCount, jobID, missing)
	}
	return parts, nil
}

// saveVariants saves a baseline for each variant whose shards are complete.
// It returns failures combined with the results of all variants, and the name of the last saved artifact.
func saveVariants(ctx context.Context, j job, variants []matrix.Variant, failures []bench.Failure) (all *bench.Results, artifact string) {
	baselines := artifacts.BaselineStore{Store: j.store, Event: j.event, IsMerging: true}
	var results []matrix.MergedResults
	for _, variant := range variants {
		merged := variant.MergeResults()
		if merged.Envelope.Baseline != "" {
			artifact = baselines.Save(ctx, merged.Envelope, merged.ByMachine...)
		}
		results = append(results, merged)
	}
	return matrix.CombineResults(results, failures), artifact
}
