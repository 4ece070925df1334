package workflow

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/fathom-bench/internal/config"
)

// An Invocation identifies one use of the Action in a repository. Each has its own
// baselines, comment and check, so that one cannot overwrite the failure of another.
// It is stored in artifacts.
type Invocation struct {
	// Name is shared by the jobs of a matrix, and Variant distinguishes them. Shards share both.
	Name    string `json:"name"`
	Variant string `json:"variant,omitempty"`
	// JobIndex is the zero-based index of the job among the JobCount jobs of its matrix.
	JobIndex int           `json:"leg"`
	JobCount int           `json:"legs"`
	Comment  CommentMode   `json:"comment"`
	FailOn   config.FailOn `json:"fail_on"`
}

// Title returns the name of the invocation's comment, check and baselines.
func (i Invocation) Title() string {
	if i.Variant == "" {
		return i.Name
	}
	return i.Name + " (" + i.Variant + ")"
}

// A CommentMode selects when a comment is posted.
type CommentMode string

// The values of the input comment.
const (
	CommentAlways    CommentMode = "always"
	CommentOnChanges CommentMode = "changes"
	CommentNever     CommentMode = "never"
)

// A Part describes a job whose result is merged with those of other jobs into one comment, check or baseline.
type Part struct {
	// Shard is the input shard, which may be empty.
	Shard string
	// ExpectedCount is the number of parts in the complete result.
	ExpectedCount int
	// FailFast reports whether GitHub cancels the rest of the matrix when this job fails.
	FailFast bool
}

// ReadInvocation parses the inputs of step. part is nil unless the input shard or part is set.
// invocation and part are usable even if err is not nil, so that err can be reported like any other result.
func ReadInvocation(step *Step, event Event) (invocation Invocation, part *Part, err error) {
	var strategy struct {
		Index    int  `json:"job-index"`
		Total    int  `json:"job-total"`
		FailFast bool `json:"fail-fast"`
	}
	_ = json.Unmarshal([]byte(step.GetInput("strategy")), &strategy) // outside a matrix, job-total is 1 and fail-fast is true
	invocation = Invocation{
		Name:     cmp.Or(step.GetInput("name"), step.Getenv("GITHUB_WORKFLOW")+" / "+cmp.Or(step.GetInput("collect"), step.Getenv("GITHUB_JOB"))),
		JobIndex: strategy.Index, JobCount: max(1, strategy.Total),
		Comment: cmp.Or(CommentMode(strings.ToLower(step.GetInput("comment"))), CommentAlways), FailOn: config.FailOnRegression,
	}
	var commentErr error
	if !slices.Contains([]CommentMode{CommentAlways, CommentOnChanges, CommentNever}, invocation.Comment) {
		commentErr = fmt.Errorf("input comment: %q is not always, changes or never", step.GetInput("comment"))
	}
	if step.GetInput("collect") != "" {
		return invocation, nil, commentErr
	}

	values, matrixErr := listMatrixValues(step, invocation.JobCount)
	if directory := path.Clean(step.GetInput("working-directory")); directory != "." && !slices.Contains(values, directory) {
		values = append(values, directory)
	}
	if event.Change != nil && event.Change.BaseOverride != "" {
		values = append(values, "against "+event.Change.BaseOverride)
	}
	invocation.Variant = strings.Join(values, ", ")

	isPart, partErr := step.getBooleanInput("part")
	if shard := step.GetInput("shard"); isPart || shard != "" {
		part = &Part{Shard: shard, ExpectedCount: invocation.JobCount, FailFast: strategy.FailFast && strategy.Total > 1}
		// Outside a matrix, the parts are the shards that set the same name.
		if invocation.JobCount == 1 && step.GetInput("name") != "" {
			_, shardCount, _ := strings.Cut(shard, "/")
			part.ExpectedCount, _ = strconv.Atoi(strings.TrimSpace(shardCount)) // package config reports an invalid shard
		}
	}
	return invocation, part, errors.Join(commentErr, matrixErr, partErr)
}

// listMatrixValues returns the job's matrix values in key order, except the shard number.
func listMatrixValues(step *Step, jobCount int) (values []string, err error) {
	var matrix map[string]any
	_ = json.Unmarshal([]byte(step.GetInput("matrix")), &matrix) // absent outside a matrix
	if _, shardCount, isSharded := strings.Cut(step.GetInput("shard"), "/"); isSharded && len(matrix) > 0 {
		keyCount := len(matrix)
		maps.DeleteFunc(matrix, func(key string, _ any) bool { return strings.Contains(strings.ToLower(key), "shard") })
		switch {
		case len(matrix) < keyCount:
		case keyCount == 1 || strings.TrimSpace(shardCount) == strconv.Itoa(jobCount):
			return nil, nil
		default:
			err = errors.New("input shard: the matrix has several keys, so name the one that numbers the shards `shard`")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(matrix)) {
		values = append(values, fmt.Sprint(matrix[key]))
	}
	return values, err
}

// BuildSlug returns a readable form of components that is valid in artifact and file
// names. It ends with a hash, so that different components give different slugs.
func BuildSlug(components ...string) string {
	readable := regexp.MustCompile(`[^A-Za-z0-9.]+`).ReplaceAllString(strings.Join(components, " ")+" ", "-")
	sum := sha256.Sum256([]byte(strings.Join(components, "\x00")))
	return fmt.Sprintf("%.80s%x", strings.TrimLeft(readable, ".-"), sum[:4])
}
