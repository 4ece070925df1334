package reexec

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestInitReplacesMainOnlyForExactArguments(t *testing.T) {
	executable, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	// The testing package's main rejects the flag with status 2.
	const mainOutput = "flag provided but not defined"
	for _, test := range []struct {
		args           []string
		expectedStatus int
		expectedOutput string
	}{
		{[]string{"--fathom-agent-loop", "missing.json"}, 1, "missing.json"},
		{[]string{"--fathom-agent-loop"}, 2, mainOutput},
		{[]string{"--fathom-agent-loop", "missing.json", "extra"}, 2, mainOutput},
		{[]string{"--other", "missing.json"}, 2, mainOutput},
	} {
		command := exec.CommandContext(t.Context(), executable, test.args...)
		output, err := command.CombinedOutput()
		if command.ProcessState.ExitCode() != test.expectedStatus || !strings.Contains(string(output), test.expectedOutput) {
			t.Errorf("%v: got %v and %q, expected status %d and %q", test.args, err, output, test.expectedStatus, test.expectedOutput)
		}
	}
}
