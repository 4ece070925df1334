//go:build unix

package command_test

import (
	"context"
	"fmt"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/suites/command"
)

func Example() {
	suite := command.NewTimedSuite(command.Options{Command: "sort command.go"})
	defer suite.Close()
	results, err := bench.Measure(context.Background(), []bench.Named{{Name: "sort", Suite: suite}}, bench.DefaultOptions())
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, r := range results.Results {
		fmt.Println(r.Name, r.Unit)
	}
	// Output:
	// wall ns
	// cpu ns
	// peak-memory B
}
