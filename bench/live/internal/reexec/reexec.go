// Package reexec lets the importing program run as the built-in agent loop. It has an
// init function that can exit the process.
//
// Measuring a cold start requires a new process, and the only executable available to a
// library is the program that imports it. If that program is started as
//
//	PROGRAM --fathom-agent-loop WORKLOAD_FILE
//
// init runs the workload and exits before main is called. With any other arguments it
// does nothing. Executables saved with a baseline are started in the same way, so [Flag]
// must not change.
package reexec

import (
	"context"
	"fmt"
	"os"

	"github.com/org/fathom-bench/bench/live/internal/agentloop"
)

// Flag is the first argument that selects the agent loop instead of main.
const Flag = "--fathom-agent-loop"

func init() {
	if len(os.Args) != 3 || os.Args[1] != Flag {
		return
	}
	// The init goroutine is locked to an OS thread, which would slow down every
	// goroutine switch, so the loop runs in a new goroutine.
	result := make(chan error)
	go func() { result <- agentloop.RunHarness(context.Background(), os.Args[2], os.Getenv, os.Stdout) }()
	if err := <-result; err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
