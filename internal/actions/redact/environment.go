package redact

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/fathom-bench/internal/actions/workflow"
)

// A step cannot determine which variables hold secrets, so these patterns list the names and values known to be public.
var (
	// publicVariablePattern matches the names that the runner, the system and toolchains set.
	publicVariablePattern = regexp.MustCompile(`(?i)^(GITHUB_(ACTION(S|_PATH|_REF|_REPOSITORY)?|(TRIGGERING_)?ACTOR(_ID)?|(API|GRAPHQL|SERVER)_URL|(BASE_|HEAD_)?REF(_\w+)?|` +
		`EVENT_NAME|JOB|REPOSITORY(_\w+)?|RETENTION_DAYS|RUN_\w+|SHA|WORKFLOW(_REF|_SHA)?)|RUNNER_(ARCH|ENVIRONMENT|NAME|OS)|` +
		`GO(ARCH|OS|DEBUG|EXPERIMENT|FLAGS|NOPROXY|NOSUMDB|PRIVATE|TOOLCHAIN)|GOLANG_VERSION|GIT_CONFIG_(COUNT|KEY_\d+)|` +
		`HOSTNAME|Image(OS|Version)|LANG|LC_\w+|LOGNAME|OS|PATH|PROCESSOR_\w+|TERM|TZ|USER(NAME)?|INPUT_(MATRIX|STRATEGY|NAME))$`)
	// commonValuePattern matches values that a report may contain by coincidence.
	commonValuePattern = regexp.MustCompile(`(?i)^(true|false|none|null|auto|(en|dis)abled|default|latest|stable|release|production|development|staging|testing|benchmarks?|localhost)$`)
	// sensitiveNamePattern matches the names of variables whose value is a secret even if it is short or numeric.
	sensitiveNamePattern = regexp.MustCompile(`(?i)TOKEN|SECRET|PASS|CREDENTIAL|AUTH|KEY|PWD|(^|_)PIN($|_)`)
	versionPattern       = regexp.MustCompile(`^v?[\d.]{1,7}$`)
	flagPattern          = regexp.MustCompile(`^--?[a-z][a-z.-]*$`)
)

const (
	minSecretLength          = 6
	minSensitiveSecretLength = 4
)

// MaskTokens masks the tokens and API keys of step in the log. The runner masks only values from the secrets context by itself.
func MaskTokens(step *workflow.Step) {
	// Local model servers take a placeholder such as "ollama", which is also a word.
	const minKeyLength = 12
	step.MaskToken(step.Token())
	step.MaskToken(step.GetInput("modules-token"))
	for _, variable := range step.Env() {
		name, value, _ := strings.Cut(variable, "=")
		if value = strings.TrimSpace(value); len(value) >= minKeyLength && (strings.HasSuffix(name, "_TOKEN") || strings.HasSuffix(name, "_API_KEY")) {
			step.MaskToken(value)
		}
	}
}

// New returns a Redactor for every value in the environment of step that is not known to be public.
// A value that occurs in publicFiles, the contents of the workflow files, is public.
func New(step *workflow.Step, publicFiles []string) *Redactor {
	r := newRedactor(collectPublicText(step, publicFiles))
	for _, variable := range step.Env() {
		name, value, _ := strings.Cut(variable, "=")
		input, isInput := strings.CutPrefix(name, "INPUT_")
		switch {
		case publicVariablePattern.MatchString(name):
		case isInput && slices.Contains([]string{"COMMAND", "RUN", "SETUP", "BEFORE", "EXECUTOR"}, input):
			for _, word := range listCommandArguments(step, value) {
				addSecretUnlessCommon(r, name, word)
			}
		case isInput: // other inputs select what is measured, and the tokens follow below
		default:
			for _, part := range splitValue(value) {
				if !isExistingPath(part) {
					addSecretUnlessCommon(r, name, part)
				}
			}
		}
	}
	for _, token := range step.MaskedTokens() {
		r.addSecret("TOKEN", token)
	}
	return r
}

// collectPublicText returns the text that is visible to every reader of a report.
func collectPublicText(step *workflow.Step, publicFiles []string) string {
	payload, _ := os.ReadFile(step.Getenv("GITHUB_EVENT_PATH")) // without it, more is redacted
	texts := append(slices.Clone(publicFiles), string(payload))
	for _, variable := range step.Env() {
		if name, value, _ := strings.Cut(variable, "="); publicVariablePattern.MatchString(name) {
			texts = append(texts, value)
		}
	}
	return strings.Join(texts, "\n")
}

func addSecretUnlessCommon(r *Redactor, name, value string) {
	isShort := len(value) < minSecretLength || versionPattern.MatchString(value)
	if sensitiveNamePattern.MatchString(name) {
		isShort = len(value) < minSensitiveSecretLength
	}
	if !isShort && !commonValuePattern.MatchString(value) {
		r.addSecret(name, value)
	}
}

// splitValue returns the lines of value, and the credentials of those that are URLs.
func splitValue(value string) (parts []string) {
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		parts = append(parts, line)
		if address, err := url.Parse(line); err == nil && address.User != nil {
			password, hasPassword := address.User.Password()
			if !hasPassword {
				password = address.User.Username()
			}
			parts = append(parts, password)
		}
	}
	return parts
}

// listCommandArguments returns the words of a shell command that may be interpolated secrets: all but flags, programs and files.
func listCommandArguments(step *workflow.Step, command string) []string {
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\r\n'\"`=:@,;&|<>(){}?", r) })
	return slices.DeleteFunc(words, func(word string) bool {
		_, lookupErr := exec.LookPath(word)
		file := strings.TrimSuffix(word, "/...")
		if !filepath.IsAbs(file) {
			file = filepath.Join(step.WorkingDirectory(), file)
		}
		return lookupErr == nil || flagPattern.MatchString(word) || isExistingPath(file) || strings.HasPrefix(word, "$") && step.Getenv(word[1:]) != ""
	})
}

// isExistingPath reports whether value is an absolute path that exists, which a secret is not.
func isExistingPath(value string) bool {
	_, err := os.Lstat(value)
	return filepath.IsAbs(value) && err == nil
}
