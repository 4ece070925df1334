//go:build acceptance

package main

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
)

const sampleProject = `
git init --quiet --initial-branch=main
printf 'module example.test/m\n\ngo 1.27\n' >go.mod
printf 'package m\n\nimport ("strconv"; "testing")\n
func BenchmarkParse(b *testing.B) { for b.Loop() { if n, _ := strconv.Atoi("42"); n != 42 { b.Fatal(n) } } }\n' >m_test.go
git add --all && git -c user.name=test -c user.email=test@example.com commit --quiet --message first && git tag v1.0.0`

// isRunnable reports whether the command line args needs nothing but a Go project: no other file, program or provider.
func isRunnable(args []string) bool {
	selfContained := strings.Fields("base scenario iterations warmup budget timeout tolerance fail-on save-baseline check-regression output output-file trace dry-run")
	flags, err := parseCommandLine(args)
	ok := err == nil && (flags.NArg() == 0 || args[0] == "completion") && args[0] != "action" && args[0] != "history"
	flags.Visit(func(flag *pflag.Flag) {
		scripted := slices.Contains(args, "scripted") && (flag.Name == "provider" || flag.Name == "workload")
		ok = ok && (scripted || slices.Contains(selfContained, flag.Name))
	})
	// Exclude shell variables, placeholders, workload files and commits that sampleProject lacks.
	return ok && !regexp.MustCompile(`\$|\b[A-Z]{3}\b|--workload \S*[./]|origin/|[~^]`).MatchString(strings.Join(args, " "))
}

// The commands run in the documentation's order, in one project, so that a command can use a baseline that an earlier one saved.
func TestDocumentedCommandsRun(t *testing.T) {
	directory := t.TempDir()
	runInProject := func(argv ...string) ([]byte, int) {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir = directory
		cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
			return strings.Contains(variable, "_API_KEY=") || strings.HasPrefix(variable, "ANTHROPIC_")
		})
		out, _ := cmd.CombinedOutput()
		return out, cmd.ProcessState.ExitCode()
	}
	if out, code := runInProject("sh", "-ec", sampleProject); code != 0 {
		t.Fatalf("%s", out)
	}
	executed := map[string]bool{}
	for _, command := range listDocumentedCommands(t) {
		if executed[command.text] || !isRunnable(command.splitArguments()) {
			continue
		}
		executed[command.text] = true
		start := time.Now()
		// Noise may cause exit code 1, so only other codes indicate an error in the documentation.
		if out, code := runInProject(append([]string{"fathom"}, command.splitArguments()...)...); code != 0 && code != 1 {
			t.Errorf("%s: fathom %s: exit code %d\n%s", command.location, command.text, code, out)
		}
		t.Logf("fathom %s: %v", command.text, time.Since(start))
	}
	if !executed["compare --base main"] {
		t.Errorf("compare --base main is not among the commands run: %v", executed)
	}
}
