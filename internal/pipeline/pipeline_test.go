package pipeline

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/verdict"
	"github.com/org/fathom-bench/internal/config"
	"github.com/org/fathom-bench/internal/suites"
)

func writeFileOfSize(t *testing.T, run Run, size int) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(run.Dir, "data.bin"), make([]byte, size), 0o644); err != nil {
		t.Fatal(err)
	}
}

func loadWithFileSizeKind(content string) (config.Config, error) {
	c := config.NewDefault()
	if c.Registry.FindFactory("size") == nil { // a reader of CONTRIBUTING.md may have registered it
		c.Registry = append(c.Registry, fileSizeFactory{})
	}
	return c.Parse(strings.NewReader(content))
}

// createFileSizeRun returns a run of the size kind, in a repository whose only commit has a data.bin of 1,000 bytes.
func createFileSizeRun(t *testing.T) Run {
	t.Helper()
	c, err := loadWithFileSizeKind("[[suite]]\nsize = 'data.bin'\n")
	if err != nil {
		t.Fatal(err)
	}
	c.BaselineDir = t.TempDir()
	run := Run{Config: c, Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}}
	writeFileOfSize(t, run, 1000)
	for _, args := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com commit -m base"} {
		cmd := exec.Command("git", strings.Fields(args)...)
		cmd.Dir, cmd.Env = run.Dir, run.Env
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, output)
		}
	}
	return run
}

func assertOnlyVerdict(t *testing.T, c *bench.Comparison, err error, expected verdict.Verdict) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if len(c.Rows) != 1 || c.Rows[0].Suite != "size" || c.Rows[0].Verdict != expected || c.Rows[0].Method != bench.Paired {
		t.Errorf("got %+v, expected one paired row that is %s", c.Rows, expected)
	}
}

func TestCompareJudgesRegisteredKind(t *testing.T) {
	run := createFileSizeRun(t)
	base, err := run.FindMergeBase(t.Context(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	for size, expected := range map[int]verdict.Verdict{1000: verdict.Unchanged, 2000: verdict.Regressed, 500: verdict.Improved} {
		writeFileOfSize(t, run, size)
		c, err := run.Compare(t.Context(), Base{Commit: base})
		assertOnlyVerdict(t, c, err, expected)
	}
}

func TestCheckRerunsSavedSourceOfRegisteredKind(t *testing.T) {
	run := createFileSizeRun(t)
	writeFileOfSize(t, run, 500)
	run.Config.SaveBaseline = "edited"
	if _, err := run.SaveBaseline(t.Context(), "edited"); err != nil {
		t.Fatal(err)
	}
	writeFileOfSize(t, run, 1000)
	c, err := run.CheckBaseline(t.Context(), "edited")
	assertOnlyVerdict(t, c, err, verdict.Regressed)
}

func TestConfigErrorsNameKeysOfRegisteredKind(t *testing.T) {
	for content, expected := range map[string]string{
		"[[suite]]\nsiez = 'a'":               `did you mean "size"?`,
		"[[suite]]\nname = 'a'":               " or size",
		"[[suite]]\nsize = 'a'\ngo = '.'":     "has both go and size",
		"[[suite]]\nsize = 'a'\nbefore = 'b'": "before does nothing in a suite of the kind size",
	} {
		if _, err := loadWithFileSizeKind(content); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", content, err, expected)
		}
	}
}

type renamableSampler struct {
	fileSizeSampler
	id string
}

func (s renamableSampler) GetStableID() string             { return s.id }
func (renamableSampler) MayHaveProduced(bench.Result) bool { return true }

func TestMatchSuitesPairsRenamedSuitesAndExplainsMissingOnes(t *testing.T) {
	working, broken, setupErr := &selection{}, &selection{index: 1}, errors.New("could not be set up")
	newSuite := func(name, id string, sel *selection) suite {
		return suite{Suite: suites.Suite{Name: name, Benchmarks: renamableSampler{id: id}}, selection: sel}
	}
	base := &side{suites: []suite{newSuite("old/a", "a", working), newSuite("old/b", "b", working)}, selectionErrs: map[*selection]error{broken: setupErr}}
	head := &side{suites: []suite{newSuite("new/a", "a", working), newSuite("other", "b", broken)}}
	pairs := matchSuites(base, head)
	if len(pairs) != 3 || pairs[0].base.Name != "old/a" || !errors.Is(pairs[1].unpairable, setupErr) || pairs[2].name != "old/b" || pairs[2].head.Benchmarks != nil {
		t.Errorf("got %d pairs, starting with %+v and %+v", len(pairs), pairs[0], pairs[1])
	}
}

func TestCheckSavableRejectsHaltedRunByReasonCode(t *testing.T) {
	results := &bench.Results{Results: []bench.Result{{Suite: "a"}}, Failures: []bench.Failure{{Suite: "b", Reason: "stopped: by the harness"}}}
	if err := checkSavable(results, nil); err != nil {
		t.Errorf("an ordinary failure: got %v", err)
	}
	if results.Failures[0].ReasonCode = bench.ReasonHalted; checkSavable(results, nil) == nil {
		t.Error("a halted run is savable")
	}
}
