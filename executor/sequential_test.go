package executor_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools"
)

type callArguments struct {
	Path string `json:"path"`
	Text string `json:"text"`
	// Delay postpones the call, so that a missing dependency shows as a reordering.
	Delay time.Duration `json:"delay"`
}

// A fixture is the state that the test tools operate on: a directory tree, and an unsynchronized
// counter for the race detector.
type fixture struct {
	root    string
	counter int
	delays  bool
}

func newFixture(t *testing.T, root string) *fixture {
	t.Helper()
	w := &fixture{root: filepath.Join(root, "up", "up", "root")}
	for _, err := range []error{
		os.MkdirAll(w.joinPath("d/sub"), 0o755),
		os.WriteFile(w.joinPath("a"), []byte("a"), 0o644),
		os.WriteFile(w.joinPath("d/b"), []byte("b"), 0o644),
		os.Link(w.joinPath("d/b"), w.joinPath("hard")),
		os.Symlink("a", w.joinPath("to-a")),
		os.Symlink("d/sub", w.joinPath("to-sub")),
		os.Symlink("new/c", w.joinPath("dangling")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func (w *fixture) joinPath(path string) string {
	return w.root + "/" + strings.TrimPrefix(path, "ROOT/")
}

func (w *fixture) listTree(root string) (string, error) {
	var listing strings.Builder
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		var content []byte
		if entry.Type().IsRegular() {
			content, err = os.ReadFile(path)
		}
		target, _ := os.Readlink(path)
		fmt.Fprintf(&listing, "%s %v %q %s\n", path, entry.Type(), content, target)
		return err
	})
	return listing.String(), err
}

func (w *fixture) newRegistry(t *testing.T) *executor.Registry {
	t.Helper()
	getPaths := func(s callArguments) []string { return []string{strings.Replace(s.Path, "ROOT", w.root, 1)} }
	declareRead := func(s callArguments) executor.Access { return executor.Access{Dir: w.root, Reads: getPaths(s)} }
	declareWrite := func(s callArguments) executor.Access { return executor.Access{Dir: w.root, Writes: getPaths(s)} }
	tool := func(name string, access func(callArguments) executor.Access, run func(callArguments) (string, error)) executor.Tool {
		return executor.NewTool(executor.Spec[callArguments]{
			Name: name, Access: access, StopsBatch: name == "assert" || name == "shell",
			Run: func(_ context.Context, s callArguments) (string, error) {
				if w.delays {
					time.Sleep(s.Delay)
				}
				return run(s)
			},
		})
	}
	read := func(s callArguments) (string, error) {
		content, err := os.ReadFile(w.joinPath(s.Path))
		return string(content), err
	}
	write := func(s callArguments) (string, error) {
		if err := os.MkdirAll(w.joinPath(s.Path[:strings.LastIndex(s.Path, "/")+1]), 0o755); err != nil {
			return "", err
		}
		return s.Text, os.WriteFile(w.joinPath(s.Path), []byte(s.Text), 0o644)
	}
	relink := func(link func(from, to string) error, from func(string) string) func(callArguments) (string, error) {
		return func(s callArguments) (string, error) {
			_ = os.Remove(w.joinPath(s.Path))
			return "", link(from(s.Text), w.joinPath(s.Path))
		}
	}
	registry, err := executor.NewRegistry(
		tool("read", declareRead, read),
		tool("assert", declareRead, read),
		tool("shell", executor.Exclusive, read),
		tool("list", declareRead, func(s callArguments) (string, error) {
			directory, err := filepath.EvalSymlinks(w.joinPath(s.Path))
			if err != nil {
				return "", fs.ErrNotExist
			}
			return w.listTree(directory)
		}),
		tool("write", declareWrite, write),
		tool("replace", declareWrite, func(s callArguments) (string, error) {
			_ = os.Remove(w.joinPath(s.Path))
			return write(s)
		}),
		tool("remove", declareWrite, func(s callArguments) (string, error) { return "", os.RemoveAll(w.joinPath(s.Path)) }),
		tool("symlink", executor.Exclusive, relink(os.Symlink, w.joinPath)),
		tool("hardlink", executor.Exclusive, relink(os.Link, w.joinPath)),
		tool("count", func(callArguments) executor.Access { return executor.Access{WritesState: []string{"counter"}} },
			func(s callArguments) (string, error) { w.counter = w.counter*3 + len(s.Path); return "", nil }),
		tool("total", func(callArguments) executor.Access { return executor.Access{ReadsState: []string{"counter"}} },
			func(callArguments) (string, error) { return fmt.Sprint(w.counter), nil }),
	)
	if err != nil {
		t.Fatal(err)
	}
	return registry
}

const fixturePaths = `a ./a ROOT/a d d/b d/sub d/sub/x hard to-a to-sub to-sub/x to-sub/../b
	dangling new new/c new/e new/../a d/../hard ROOT/to-sub/x`

func pickRandomWord(random *rand.Rand, words string) string {
	choices := strings.Fields(words)
	return choices[random.IntN(len(choices))]
}

func generateBatch(random *rand.Rand) []executor.Call {
	const names = `read read read read read list list list write write write write write write write
		replace replace remove symlink symlink hardlink count total assert shell missing`
	calls := make([]executor.Call, 2+random.IntN(12))
	for i := range calls {
		s := callArguments{Path: pickRandomWord(random, fixturePaths), Text: fmt.Sprint("text ", i)}
		name := pickRandomWord(random, names)
		if strings.HasSuffix(name, "link") {
			s.Text = pickRandomWord(random, "a d/b d/sub new/c to-a")
		}
		if random.IntN(3) == 0 {
			s.Delay = 100 * time.Microsecond
		}
		arguments, _ := json.Marshal(s)
		if random.IntN(40) == 0 {
			arguments = arguments[1:]
		}
		calls[i] = executor.Call{ID: fmt.Sprint(i % 3), Name: name, Arguments: string(arguments)}
	}
	return calls
}

// runSequentially is the reference implementation. It shares no scheduling code with the executor.
func runSequentially(ctx context.Context, registry *executor.Registry, calls []executor.Call) (outcomes []string) {
	stopped := false
	for _, call := range calls {
		if stopped {
			outcomes = append(outcomes, string(executor.Cancelled))
			continue
		}
		content, err := registry.Call(ctx, call.Name, call.Arguments)
		if err != nil {
			if content != "" && !strings.HasSuffix(content, "\n") {
				content += "\n"
			}
			content, stopped = string(executor.CodeOf(err))+content+err.Error(), call.Name == "assert" || call.Name == "shell"
		}
		outcomes = append(outcomes, content)
	}
	return outcomes
}

func TestBatchMatchesSequentialExecution(t *testing.T) {
	assertSequentialEquivalence(t, 250, generateBatch, func(w *fixture) *executor.Registry { return w.newRegistry(t) })
}

func TestBuiltInToolsMatchSequentialExecution(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	var set *tools.Set
	closeSet := func() {
		if set != nil {
			set.Close()
		}
	}
	defer closeSet()
	assertSequentialEquivalence(t, 50, generateBuiltInBatch, func(w *fixture) *executor.Registry {
		closeSet()
		var err error
		if set, err = tools.Open(w.root, tools.Options{}); err != nil {
			t.Fatal(err)
		}
		registry, err := executor.NewRegistry(set.Tools()...)
		if err != nil {
			t.Fatal(err)
		}
		return registry
	})
}

func generateBuiltInBatch(random *rand.Rand) []executor.Call {
	calls := make([]executor.Call, 2+random.IntN(12))
	for i := range calls {
		path := strings.TrimPrefix(pickRandomWord(random, fixturePaths+" .gitignore d/.gitignore"), "ROOT/")
		name := pickRandomWord(random, "file_read file_read file_read file_write file_write file_write file_write file_edit file_edit grep grep glob shell")
		arguments, _ := json.Marshal(map[string]map[string]string{
			"file_read":  {"path": path},
			"file_write": {"path": path, "content": pickRandomWord(random, "a b x sub ab")},
			"file_edit":  {"path": path, "old_string": pickRandomWord(random, "a b"), "new_string": fmt.Sprint("b", i)},
			"grep":       {"path": pickRandomWord(random, ". d d/sub to-sub new hard"), "pattern": "."},
			"glob":       {"pattern": pickRandomWord(random, "**/* d/* to-sub/* */x new/*")},
			"shell":      {"command": "ln -sfn " + pickRandomWord(random, "a d d/sub new") + " " + pickRandomWord(random, "to-a to-sub new")},
		}[name])
		calls[i] = executor.Call{Name: name, Arguments: string(arguments)}
	}
	return calls
}

func assertSequentialEquivalence(t *testing.T, seeds uint64, batch func(*rand.Rand) []executor.Call, registry func(*fixture) *executor.Registry) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("making symbolic links needs a privilege")
	}
	if os.Getenv("FATHOM_LONG_TESTS") != "" {
		seeds *= 40
	}
	root, overlapped := t.TempDir(), 0
	for seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		calls := batch(random)
		captureOutcome := func(run func(*fixture) []string) []string {
			defer os.RemoveAll(filepath.Join(root, "up"))
			w := newFixture(t, root)
			outcomes := run(w)
			files, err := w.listTree(root)
			if err != nil {
				t.Fatal(err)
			}
			return append(append(outcomes, fmt.Sprint(w.counter)), strings.Split(files, "\n")...)
		}
		expected := captureOutcome(func(w *fixture) []string { return runSequentially(t.Context(), registry(w), calls) })
		got := captureOutcome(func(w *fixture) (outcomes []string) {
			w.delays = true
			options := executor.Options{Concurrency: []int{0, 0, 0, 2, 1}[random.IntN(5)]}
			for _, result := range executor.New(registry(w), options).Run(t.Context(), calls) {
				if result.Code == executor.Cancelled {
					result.Content = ""
				}
				if result.Parallel {
					overlapped++
				}
				outcomes = append(outcomes, string(result.Code)+result.Content)
			}
			return outcomes
		})
		if diff := cmp.Diff(expected, got); diff != "" {
			t.Fatalf("seed %d, calls %v (-in order +batch):\n%s", seed, calls, diff)
		}
	}
	if overlapped < int(seeds) {
		t.Errorf("only %d calls overlapped in %d batches, too few to exercise the scheduler", overlapped, seeds)
	}
}
