package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	// A baseline stores a copy of this binary under another name, which testscript.Main does not recognize.
	if len(os.Args) > 1 && os.Args[1] == "exec" {
		main()
	}
	testscript.Main(m, map[string]func(){"fathom": main})
}

func TestScripts(t *testing.T) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	docs, err := filepath.Abs("../../docs")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "GOCACHE="+strings.TrimSpace(string(cache)), "GOPROXY=off", "DOCS="+docs, "GOTOOLCHAIN=local",
				"GOMODCACHE="+filepath.Join(env.WorkDir, ".modules"), "GIT_CEILING_DIRECTORIES="+filepath.Dir(env.WorkDir),
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": assertExitCode, "commit": commitScriptDirectory, "no-leftovers": assertEmptyTempDirectory, "provider": startFakeProvider,
		},
	})
}

// assertExitCode implements "exits CODE PROGRAM ARGS...", which runs PROGRAM and expects exit code CODE.
func assertExitCode(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, expected %s", code, args[0])
	}
}

// commitScriptDirectory implements "commit", which commits every file in the working directory, after git init if necessary.
func commitScriptDirectory(ts *testscript.TestScript, _ bool, _ []string) {
	if _, err := os.Stat(ts.MkAbs(".git")); errors.Is(err, fs.ErrNotExist) {
		ts.Check(ts.Exec("git", "init", "--quiet", "--initial-branch=main"))
	}
	ts.Check(ts.Exec("git", "add", "--all"))
	ts.Check(ts.Exec("git", "commit", "--quiet", "--message=change"))
}

// assertEmptyTempDirectory implements "no-leftovers", which fails unless $TMPDIR is empty.
func assertEmptyTempDirectory(ts *testscript.TestScript, _ bool, _ []string) {
	entries, err := os.ReadDir(ts.Getenv("TMPDIR"))
	ts.Check(err)
	if len(entries) > 0 {
		ts.Check(fmt.Errorf("$TMPDIR is not empty: %v", entries))
	}
}
