// Package workflow implements the step's side of the GitHub Actions runner protocol.
// It reads inputs and the triggering event, and writes workflow commands, outputs and the job summary.
package workflow

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/org/fathom-bench/internal/process"
)

// A Step is one step of a workflow job: its environment and its log.
//
// Write appends plain text to the log. The runner parses workflow commands anywhere
// in a line, so Step disables command processing except while it emits a command.
type Step struct {
	env          []string
	maskedTokens []string

	mu  sync.Mutex
	log io.Writer
	// resumeToken enables command processing again. It is empty while processing is enabled.
	resumeToken    string
	hasPartialLine bool
}

// NewStep returns a Step that reads variables from env and writes to log. The caller must close it.
func NewStep(env []string, log io.Writer) *Step { return &Step{env: env, log: log} }

// Env returns the environment as NAME=VALUE entries.
func (s *Step) Env() []string { return s.env }

// Getenv returns the value of the environment variable name.
func (s *Step) Getenv(name string) string { return process.Getenv(s.env, name) }

// GetInput returns the value of the Action input name, without surrounding whitespace.
func (s *Step) GetInput(name string) string {
	return strings.TrimSpace(s.Getenv("INPUT_" + strings.ToUpper(name)))
}

// getBooleanInput parses the input name as @actions/core does, except that an absent input is false.
func (s *Step) getBooleanInput(name string) (bool, error) {
	switch text := s.GetInput(name); text {
	case "true", "True", "TRUE":
		return true, nil
	case "", "false", "False", "FALSE":
		return false, nil
	default:
		return false, fmt.Errorf("input %s: %q is not true or false", name, text)
	}
}

// Token returns the token for the GitHub API.
func (s *Step) Token() string { return cmp.Or(s.GetInput("github-token"), s.Getenv("GITHUB_TOKEN")) }

// WorkingDirectory returns the input working-directory, resolved against GITHUB_WORKSPACE.
func (s *Step) WorkingDirectory() string {
	directory := s.GetInput("working-directory")
	if filepath.IsAbs(directory) {
		return directory
	}
	return filepath.Join(cmp.Or(s.Getenv("GITHUB_WORKSPACE"), "."), directory)
}

// IsInContainer reports whether the step runs in the Action's container image.
func (s *Step) IsInContainer() bool { return s.Getenv("FATHOM_CONTAINER") != "" }

// Write appends text to the log with command processing disabled.
func (s *Step) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(text) == 0 {
		return 0, nil
	}
	if s.resumeToken == "" {
		s.resumeToken = rand.Text()
		fmt.Fprintf(s.log, "::stop-commands::%s\n", s.resumeToken)
	}
	s.hasPartialLine = text[len(text)-1] != '\n'
	return s.log.Write(text)
}

// Close enables command processing, which would otherwise stay disabled for later steps.
func (s *Step) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.resumeCommands()
}

func (s *Step) resumeCommands() {
	if s.hasPartialLine {
		fmt.Fprintln(s.log)
	}
	if s.resumeToken != "" {
		fmt.Fprintf(s.log, "::%s::\n", s.resumeToken)
	}
	s.resumeToken, s.hasPartialLine = "", false
}

func (s *Step) emitCommand(name, message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.resumeCommands()
	fmt.Fprintf(s.log, "::%s::%s\n", name, strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(message))
}

// MaskToken tells the runner to mask token in the log, unless token is empty or already masked.
func (s *Step) MaskToken(token string) {
	if token != "" && !slices.Contains(s.maskedTokens, token) {
		s.maskedTokens = append(s.maskedTokens, token)
		s.emitCommand("add-mask", token)
	}
}

// MaskedTokens returns the tokens that were passed to MaskToken.
func (s *Step) MaskedTokens() []string { return s.maskedTokens }

// Noticef emits a notice annotation.
func (s *Step) Noticef(format string, args ...any) {
	s.emitCommand("notice", fmt.Sprintf(format, args...))
}

// Warnf emits a warning annotation.
func (s *Step) Warnf(format string, args ...any) {
	s.emitCommand("warning", fmt.Sprintf(format, args...))
}

// Errorf emits an error annotation.
func (s *Step) Errorf(format string, args ...any) {
	s.emitCommand("error", fmt.Sprintf(format, args...))
}

// SetOutput sets the step output name to value.
func (s *Step) SetOutput(name, value string) error {
	delimiter := rand.Text()
	return s.appendToFile("GITHUB_OUTPUT", fmt.Sprintf("%s<<%s\n%s\n%s\n", name, delimiter, value, delimiter))
}

// MaxSummaryBytes is below 1 MiB, the size at which the runner discards the job summary.
const MaxSummaryBytes = 1_000_000

// AppendSummary appends markdown to the job summary.
func (s *Step) AppendSummary(markdown string) error {
	return s.appendToFile("GITHUB_STEP_SUMMARY", markdown)
}

// appendToFile appends text to the file whose path is in the environment variable pathVariable.
func (s *Step) appendToFile(pathVariable, text string) error {
	path := s.Getenv(pathVariable)
	if path == "" {
		return fmt.Errorf("%s is not set", pathVariable)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
