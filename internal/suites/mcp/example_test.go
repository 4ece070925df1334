package mcp_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/suites/mcp"
)

func Example() {
	text := mcp.Call{Tool: "text", Arguments: map[string]any{"n": 100}}
	server, err := mcp.New(mcp.Options{
		Command: os.Args[0], // this package's tests are also a server
		Env:     append(os.Environ(), "SERVER="),
		Batches: []mcp.Batch{{Name: "turn", Calls: []mcp.Call{text, text}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	opts := bench.DefaultOptions()
	opts.Iterations = 1
	results, err := bench.Measure(context.Background(), []bench.Named{{Name: "server", Suite: server}}, opts)
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range results.Results {
		fmt.Println(r.Name, r.Unit)
	}
	// Output:
	// startup ns
	// turn/sequential ns
	// turn/tool/text ns
	// turn/tool/text B
	// turn/concurrent ns
}
