package workspace

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/gotest"
	"github.com/org/fathom-bench/internal/process"
)

// An Environment is the working directory and the variables with which one suite's commands run on one side.
type Environment struct {
	*Side
	// Dir is the working directory, and Temp is the value of TMPDIR.
	Dir, Temp string
	// SideDirectory contains the side's copy and all of its temporary directories.
	SideDirectory string
	// Variables holds NAME=VALUE pairs without secrets. Credentials are added for module downloads only.
	Variables, Credentials []string
}

// A MissingDirectoryError reports that a side lacks the working directory Dir.
type MissingDirectoryError struct{ Dir string }

func (e *MissingDirectoryError) Error() string { return "has no directory " + e.Dir }

// CreateEnvironment returns an environment on side whose working directory is dir, relative to w.Dir.
// Environments with equal tempName share a temporary directory. $NAME is expanded in the values of variables.
func (w *Workspace) CreateEnvironment(side *Side, dir, tempName string, variables []string) (*Environment, error) {
	label, parent := Base, w.Dir
	if side.IsHead {
		label = Head
	}
	if side.Root != "" {
		parent = filepath.Join(side.Root, w.Subdirectory)
	}
	e := &Environment{Side: side, Dir: filepath.Join(parent, dir), SideDirectory: filepath.Join(w.Temp, string(label))}
	if info, err := os.Stat(e.Dir); err != nil || !info.IsDir() {
		return nil, &MissingDirectoryError{Dir: dir}
	}
	side.workingDirectories = append(side.workingDirectories, e.Dir)
	e.Temp = filepath.Join(e.SideDirectory, tempName)
	e.Variables, e.Credentials = SplitCredentials(w.options.Env)
	e.Credentials = append(e.Credentials, w.options.FetchEnv...)
	e.Setenv("PWD", e.Dir)
	// The temporary files of a killed build or benchmark are then removed with the workspace.
	for _, name := range []string{"TMPDIR", "TMP", "TEMP", "GOTMPDIR"} {
		e.Setenv(name, e.Temp)
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		e.Setenv(name, os.Expand(value, e.Getenv))
	}
	return e, os.MkdirAll(e.Temp, 0o700)
}

// Getenv returns the value of the variable name, or "".
func (e *Environment) Getenv(name string) string { return process.Getenv(e.Variables, name) }

// Setenv sets the variable name to value. It does not affect a shallow copy of e.
func (e *Environment) Setenv(name, value string) {
	others := slices.DeleteFunc(slices.Clone(e.Variables), func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
	e.Variables = slices.Concat(others, []string{name + "=" + value})
}

// FindProgram returns the absolute path of the program name in e's PATH, or "".
func (e *Environment) FindProgram(name string) string {
	for _, directory := range filepath.SplitList(e.Getenv("PATH")) {
		if program, err := exec.LookPath(filepath.Join(directory, name)); err == nil && filepath.IsAbs(program) {
			return program
		}
	}
	return ""
}

// RunSetup runs the shell command. A failure is a [bench.RunError] whose reason completes "base ..." or "head ...".
func (e *Environment) RunSetup(ctx context.Context, command string) error {
	if len(e.Credentials) > 0 && gotest.ModuleRoot(e.Dir) != "" {
		// command gets no credentials. It reports any module that it needs and that this download misses.
		_ = e.runCommand(ctx, exec.Command("go", "mod", "download"), e.Credentials)
	}
	return e.runCommand(ctx, process.NewShellCommand(command), nil)
}

func (e *Environment) runCommand(ctx context.Context, cmd *exec.Cmd, extraVariables []string) error {
	var output process.Excerpt
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = e.Dir, slices.Concat(e.Variables, extraVariables), &output, &output
	if err := process.Run(ctx, cmd); err != nil {
		return &bench.RunError{Reason: fmt.Sprintf("could not be set up (%v)", err), ReasonCode: bench.NewFailure("", "", err).ReasonCode, Output: output.String()}
	}
	return nil
}
