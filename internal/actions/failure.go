package actions

import (
	"regexp"
	"strings"

	"github.com/org/fathom-bench/bench"
)

// actionSuite is the suite name of a failure in the Action itself.
const actionSuite = "fathom"

// convertErrors returns a Failure of actionSuite for each error in errs that is not nil.
func convertErrors(errs ...error) (failures []bench.Failure) {
	for _, err := range errs {
		if err != nil {
			failure := bench.NewFailure(actionSuite, "", err)
			// The full message keeps the context that wraps a RunError. Reports show Reason as plain text.
			reason, output, _ := strings.Cut(err.Error(), "\n")
			failure.Reason, failure.Output = strings.ReplaceAll(reason, "`", `"`), output
			failures = append(failures, failure)
		}
	}
	return failures
}

const missingProgramNote = "A program was not found. The Action's container has only Go, git and gcc; " +
	"use org/fathom-bench/host to run on the runner itself, with the toolchains that the job installs."

// missingProgramPattern matches what a shell or env prints for a missing program. A script
// or make may then exit with any status, so the failure has no specific reason code.
var missingProgramPattern = regexp.MustCompile(`(?m)command not found|: not found$|executable file not found|env: .*No such file`)

// isProgramMissing reports whether a failure with code and the subprocess output was caused by a missing program.
func isProgramMissing(code bench.ReasonCode, output string) bool {
	return code == bench.ReasonProgramNotFound || missingProgramPattern.MatchString(output)
}
