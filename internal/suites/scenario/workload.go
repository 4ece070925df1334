package scenario

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/org/fathom-bench/executor/protocol"
	"github.com/org/fathom-bench/internal/jsonerror"
)

// A workload is one batch that is timed.
type workload struct {
	name string
	// batch returns the calls. serial is unique for each batch, so that a batch can distinguish its writes from
	// earlier ones.
	batch func(serial int) []step
	// setup runs untimed, once in a session, before the first batch.
	setup []*setupBatch
	// inputBytes is the size of the data that one batch reads.
	inputBytes int
	// repeats is the number of batches in one sample; 0 means 1.
	repeats int
	// measuresSpeedup times the batch in every mode.
	measuresSpeedup bool
	// overlapCopies is the number of copies of the batch that are sent together to count the calls in flight; 0
	// disables the count.
	overlapCopies int
	// measuresOverhead also reports the time of a one-call batch minus the tool's time.
	measuresOverhead bool
}

// A setupBatch creates state that several workloads can share.
type setupBatch struct{ steps []step }

// A step is a tool call and the check of its result.
type step struct {
	protocol.Function
	check func(content string) error
}

type arguments map[string]any

func newStep(tool string, args arguments, check func(content string) error) step {
	text, err := json.Marshal(args)
	if err != nil {
		panic(err) // arguments are strings, numbers and lists of them
	}
	return step{protocol.Function{Name: tool, Arguments: protocol.Arguments(text)}, check}
}

// newConstantBatch returns a batch function that always returns steps.
func newConstantBatch(steps ...step) func(int) []step { return func(int) []step { return steps } }

// listSteps returns the steps of one batch and of the setup.
func (w *workload) listSteps() []step {
	steps := slices.Clone(w.batch(0))
	for _, f := range w.setup {
		steps = append(steps, f.steps...)
	}
	return steps
}

// checkJSON returns a function that decodes a result into T and passes it to check.
func checkJSON[T any](check func(T) error) func(string) error {
	return func(content string) error {
		var answer T
		if err := json.Unmarshal([]byte(content), &answer); err != nil {
			return fmt.Errorf("it is not the expected JSON: %w", jsonerror.Explain(err, ""))
		}
		return check(answer)
	}
}

func checkEqual[T comparable](description string, got, expected T) error {
	if got != expected {
		return fmt.Errorf("%s is %#v, not %#v", description, got, expected)
	}
	return nil
}

// checkEach checks that items has the expected length, and then returns the first error of check.
func checkEach[T any](description string, items []T, expected int, check func(int, T) error) error {
	err := checkEqual("the number of "+description, len(items), expected)
	for i := 0; err == nil && i < len(items); i++ {
		err = check(i, items[i])
	}
	return err
}

// checkTotal checks the optional count of matches before the limit. got is nil if the tool omitted it.
func checkTotal(got *int, expected int) error {
	if got == nil {
		return nil
	}
	return checkEqual("total", *got, expected)
}

// A fixtureDirectory holds one suite's fixtures, and the first error in writing them.
type fixtureDirectory struct {
	root string
	err  error
}

// A file is a written fixture. Its path is absolute, so a program need not know the root.
type file struct {
	path string
	size int
}

func (f *fixtureDirectory) getPath(name string) string {
	return filepath.Join(f.root, filepath.FromSlash(name))
}

func (f *fixtureDirectory) writeFile(name string, content []byte) file {
	path := f.getPath(name)
	if f.err == nil {
		f.err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644))
	}
	return file{path, len(content)}
}
