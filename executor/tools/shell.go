package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/executor"
)

const (
	maxShellSeconds = 24 * 60 * 60
	// outputDrainTimeout limits the wait for output from background processes after the command
	// exits.
	outputDrainTimeout = 500 * time.Millisecond
)

type shellArgs struct {
	Command string  `json:"command" jsonschema:"Command for bash -c, run in the root directory."`
	Timeout float64 `json:"timeout,omitempty" jsonschema:"Seconds after which the command and all it started are killed."`
}

func (s *Set) newShellTool() executor.Tool {
	return executor.NewTool(executor.Spec[shellArgs]{
		Name:        "shell",
		Description: "Run a bash command and return its output. If it fails, the calls after it are cancelled. Nothing it starts outlives it.",
		Defaults:    shellArgs{Timeout: 120},
		Access:      executor.Exclusive[shellArgs],
		Run:         s.runShell,
		StopsBatch:  true,
	})
}

func (s *Set) runShell(ctx context.Context, args shellArgs) (string, error) {
	if args.Timeout <= 0 {
		return "", newArgumentError("timeout is %g; it must be above 0 seconds", args.Timeout)
	}
	timeout := time.Duration(min(args.Timeout, maxShellSeconds) * float64(time.Second))
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, executor.Errorf(executor.Timeout, "killed after its timeout of %v", timeout))
	defer cancel()

	// Each stream gets half of the limit, so that a large stdout cannot displace stderr.
	stdout, stderr := &headTailBuffer{limit: s.limits.OutputBytes / 2}, &headTailBuffer{limit: s.limits.OutputBytes / 2}
	cmd := exec.CommandContext(ctx, "bash", "-c", args.Command)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s.rootPaths[1], stdout, stderr, outputDrainTimeout
	if cmd.Env = s.shellEnv; cmd.Env == nil {
		cmd.Env = slices.DeleteFunc(cmd.Environ(), s.isSecretVariable)
	}
	err := runAndKillDescendants(cmd)

	output := stdout.String()
	if stderr.total > 0 {
		output += "[stderr]\n" + stderr.String()
	}
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return output, nil
	case ctx.Err() != nil:
		return output, context.Cause(ctx)
	case exited:
		return output, executor.Errorf(ExitError, "%w", exit)
	case errors.Is(err, os.ErrNotExist), errors.Is(err, exec.ErrNotFound):
		return output, fmt.Errorf("cannot start the shell; check that bash is installed and the root directory exists: %w", err)
	}
	return output, err
}

// isSecretVariable reports whether the name or the value of a NAME=value pair suggests a credential.
func (s *Set) isSecretVariable(variable string) bool {
	name, value, _ := strings.Cut(variable, "=")
	if slices.Contains(s.shellKeepEnv, name) {
		return false
	}
	name = strings.ToUpper(name)
	for _, part := range []string{"KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "WEBHOOK", "CONNECTION_STRING"} {
		if strings.Contains(name, part) {
			return true
		}
	}
	// These match only as suffixes, because they also occur in names such as PATH and
	// SSH_AUTH_SOCK.
	for _, suffix := range []string{"_PAT", "_PASS", "_PWD", "_AUTH", "_DSN"} {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	// A directory name in PATH may resemble a key.
	return !filepath.IsAbs(value) && s.secrets.DetectSecret(value) != ""
}

// A headTailBuffer retains at most limit bytes from the start and the end of a stream.
type headTailBuffer struct {
	limit      int
	head, tail []byte
	total      int64
}

func (e *headTailBuffer) Write(data []byte) (int, error) {
	e.total += int64(len(data))
	headBytes := min(len(data), e.limit/2-len(e.head))
	e.head, e.tail = append(e.head, data[:headBytes]...), append(e.tail, data[headBytes:]...)
	if len(e.tail) > 2*e.limit {
		e.tail = append(e.tail[:0], e.getTail()...)
	}
	return len(data), nil
}

func (e *headTailBuffer) getTail() []byte { return e.tail[max(0, len(e.tail)-(e.limit-len(e.head))):] }

// String returns the retained output as newline-terminated valid UTF-8, with a note if bytes were
// omitted.
func (e *headTailBuffer) String() string {
	text, tail := string(e.head), e.getTail()
	if omitted := e.total - int64(len(e.head)+len(tail)); omitted > 0 {
		text += fmt.Sprintf("\n[truncated: %d of %d bytes left out]\n", omitted, e.total)
	}
	if text += string(tail); text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
