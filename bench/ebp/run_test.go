package ebp_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/ebp"
)

const behaviorVariable = "TEST_HARNESS_BEHAVIOR"

func TestMain(m *testing.M) {
	switch os.Getenv(behaviorVariable) {
	case "":
		m.Run()
	case "hang":
		time.Sleep(time.Hour)
	case "fail":
		os.Exit(1)
	}
}

func TestHarnessFailuresHaveReasonCodes(t *testing.T) {
	executable, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	missingPath := filepath.Join(t.TempDir(), "missing")
	for _, test := range []struct {
		behavior, command, dir string
		timeout                time.Duration
		expected               bench.ReasonCode
	}{
		{"not-in-path", "fathom-no-such-program", "", time.Minute, bench.ReasonProgramNotFound},
		{"missing-file", missingPath, "", time.Minute, bench.ReasonProgramNotFound},
		{"missing-directory", executable, missingPath, time.Minute, bench.ReasonRunFailed},
		{"hang", executable, "", time.Millisecond, bench.ReasonTimeout},
		{"fail", executable, "", time.Minute, bench.ReasonRunFailed},
		{"no-result", executable, "", time.Minute, bench.ReasonRunFailed},
	} {
		t.Run(test.behavior, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), test.timeout)
			defer cancel()
			harness := ebp.Harness{Command: test.command, Dir: test.dir, Env: []string{behaviorVariable + "=" + test.behavior}}
			process, err := harness.Start("workload.json", os.Environ(), nil)
			if err == nil {
				_, err = process.Wait(ctx)
			}
			if runErr, ok := errors.AsType[*bench.RunError](err); !ok || runErr.ReasonCode != test.expected {
				t.Errorf("got %#v, expected the code %q", err, test.expected)
			}
		})
	}
}
