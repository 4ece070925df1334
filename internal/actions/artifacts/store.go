// Package artifacts stores the Action's data as workflow artifacts: baselines, and the
// envelopes that pass a result from one job to another.
package artifacts

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/actions/workflow"
	"github.com/org/fathom-bench/internal/github"
)

// The prefixes of artifact names.
const (
	baselinePrefix   = "fathom-baseline-"
	comparisonPrefix = "fathom-comparison-"
	partPrefix       = "fathom-part-"
)

const (
	envelopeRetentionDays = 7
	// The profile limits keep an archive within the size that another job downloads.
	maxProfiles     = 200
	maxProfileBytes = 16 << 20
)

// A Store uploads and downloads the artifacts of one workflow run.
type Store struct {
	Step   *workflow.Step
	Client *github.Client
	// RunID is the run that measured. The value 0 counts as the oldest run.
	RunID int64
}

// BuildComparisonName returns the artifact name for the report of invocation.
func BuildComparisonName(invocation workflow.Invocation) string {
	return comparisonPrefix + workflow.BuildSlug(invocation.Title())
}

// BuildPartName returns the artifact name for one part of invocation.
func BuildPartName(invocation workflow.Invocation, part workflow.Part) string {
	return buildPartPrefix(invocation.Name) + workflow.BuildSlug(invocation.Variant, part.Shard)
}

func buildPartPrefix(invocationName string) string {
	return partPrefix + workflow.BuildSlug(invocationName) + "-"
}

// ListComparisons returns the run's report artifacts.
func (s Store) ListComparisons(ctx context.Context) ([]github.Artifact, error) {
	ctx, cancel := context.WithTimeout(ctx, github.OperationTimeout)
	defer cancel()
	return s.Client.ListRunArtifacts(ctx, s.RunID, comparisonPrefix)
}

// ListParts returns the run's part artifacts for the invocation called invocationName.
func (s Store) ListParts(ctx context.Context, invocationName string) ([]github.Artifact, error) {
	ctx, cancel := context.WithTimeout(ctx, github.OperationTimeout)
	defer cancel()
	artifacts, err := s.Client.ListRunArtifacts(ctx, s.RunID, buildPartPrefix(invocationName))
	if err != nil {
		return nil, fmt.Errorf("the parts could not be listed, which needs the permission `actions: read`: %w", err)
	}
	return artifacts, nil
}

// DownloadEnvelope downloads and validates the envelope in artifact.
func (s Store) DownloadEnvelope(ctx context.Context, artifact github.Artifact) (Envelope, error) {
	ctx, cancel := context.WithTimeout(ctx, github.OperationTimeout)
	defer cancel()
	files, err := s.Client.Download(ctx, artifact, envelopeFile)
	var e Envelope
	if err == nil {
		e, err = DecodeEnvelope(files[envelopeFile])
	}
	if err != nil {
		return e, fmt.Errorf("artifact %.200s: %w", artifact.Name, err)
	}
	return e, nil
}

// DownloadEnvelopes returns the envelopes of artifacts, up to the first error.
func (s Store) DownloadEnvelopes(ctx context.Context, artifacts []github.Artifact) (envelopes []Envelope, err error) {
	for _, artifact := range artifacts {
		e, err := s.DownloadEnvelope(ctx, artifact)
		if err != nil {
			return envelopes, err
		}
		envelopes = append(envelopes, e)
	}
	return envelopes, nil
}

// UploadEnvelope adds e to the files of upload, uploads them, and returns the artifact name.
func (s Store) UploadEnvelope(ctx context.Context, e Envelope, upload github.Upload) (string, error) {
	e.Version = envelopeVersion
	content, err := json.Marshal(e)
	if err != nil {
		return "", err
	}
	files := github.Files{envelopeFile: content}
	maps.Copy(files, upload.Files)
	upload.Files = files
	// GitHub rejects a retention period above the repository's limit.
	if maxDays, err := strconv.Atoi(s.Step.Getenv("GITHUB_RETENTION_DAYS")); err != nil || maxDays > envelopeRetentionDays {
		upload.Expires = time.Now().AddDate(0, 0, envelopeRetentionDays)
	}
	return s.upload(ctx, upload)
}

func (s Store) upload(ctx context.Context, upload github.Upload) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, github.OperationTimeout)
	defer cancel()
	name, err := s.Client.Upload(ctx, upload)
	if errors.Is(err, github.ErrNameTaken) {
		return "", fmt.Errorf("%w; give each use of the Action its own `name`", err)
	} else if err != nil {
		return "", err
	}
	fmt.Fprintf(s.Step, "Uploaded the artifact %s.\n", name)
	return name, nil
}

// CollectProfiles returns the pprof files of rows that fit in maxProfiles and maxProfileBytes.
func CollectProfiles(rows []bench.Row) github.Files {
	files, remainingBytes := github.Files{}, maxProfileBytes
	for _, row := range rows {
		if row.Cause == nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(row.Cause.Profiles)) {
			path, content := "profiles/"+name, row.Cause.Profiles[name]
			if files[path] == nil && len(content) <= remainingBytes && len(files) < maxProfiles {
				files[path], remainingBytes = content, remainingBytes-len(content)
			}
		}
	}
	return files
}

// maxTrendPoints keeps the envelope of a comparison with thousands of rows below maxEnvelopeValues.
const maxTrendPoints = 100_000

// TrimTrends removes trends from rows until maxTrendPoints remain. Unchanged rows without creep lose theirs first.
func TrimTrends(rows []bench.Row) {
	remainingPoints := maxTrendPoints
	for _, isLowPriority := range []bool{false, true} {
		for i, row := range rows {
			if row.Trend == nil || isLowPriority != (row.Verdict == verdict.Unchanged && row.Trend.Creep == nil) {
				continue
			}
			if remainingPoints -= len(row.Trend.Points); remainingPoints < 0 {
				rows[i].Trend = nil
			}
		}
	}
}
