package tools_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools"
)

func Example() {
	dir, err := os.MkdirTemp("", "agent")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)

	set, err := tools.Open(dir, tools.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer set.Close()
	registry, err := executor.NewRegistry(set.Tools()...)
	if err != nil {
		log.Panic(err)
	}

	for _, result := range executor.New(registry, executor.Options{}).Run(context.Background(), []executor.Call{
		{Name: "file_write", Arguments: `{"path": "prices.json", "content": "[{\"eur\": 3}, {\"eur\": 5}]"}`},
		{Name: "extract_json", Arguments: `{"source": "prices.json", "path": "[*].eur", "limit": 1}`},
		{Name: "file_read", Arguments: `{"path": "../elsewhere"}`},
	}) {
		fmt.Println(result.Success, result.Content)
	}
	// Output:
	// true Wrote 24 bytes to prices.json
	// true {"source":"prices.json","path":"[*].eur","results":[3],"count":1,"total":2,"truncated":true}
	// false ../elsewhere is outside the root directory
}
