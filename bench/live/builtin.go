package live

import (
	"context"
	"io"
	"os"

	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live/internal/agentloop"
	"github.com/org/fathom-bench/bench/live/internal/reexec"
)

// BuiltinFramework is the framework name of the built-in agent loop.
const BuiltinFramework = agentloop.FrameworkName

// NewBuiltinHarness returns a harness for the built-in agent loop. program is the path of an
// executable that imports this package, or empty for the current executable.
func NewBuiltinHarness(program string) (h ebp.Harness, err error) {
	if program == "" {
		program, err = os.Executable()
	}
	return ebp.Harness{Name: BuiltinFramework, Command: program, Args: []string{reexec.Flag}}, err
}

// RunBuiltinHarness runs workloadFile on the built-in agent loop in this process, configured by the
// environment variables of package ebp, and prints the result to stdout. It enforces no
// cost ceiling, so the provider endpoint should be a meter.
func RunBuiltinHarness(ctx context.Context, workloadFile string, getenv func(string) string, stdout io.Writer) error {
	return agentloop.RunHarness(ctx, workloadFile, getenv, stdout)
}
