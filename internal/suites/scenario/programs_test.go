package scenario_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/memory"
	"github.com/org/fathom-bench/executor/protocol"
	"github.com/org/fathom-bench/executor/tools"
	"github.com/org/fathom-bench/internal/suites/scenario"
)

const (
	programVariable = "FATHOM_TEST_PROGRAM"
	basicCallTime   = 1000
)

// createHelperOptions returns options that run this test binary as the executor called name.
func createHelperOptions(t *testing.T, name string) scenario.Options {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return scenario.Options{Command: []string{self}, Env: append(os.Environ(), programVariable+"="+name)}
}

func mustSucceed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMain(m *testing.M) {
	name, ctx := os.Getenv(programVariable), context.Background()
	if name == "" {
		os.Exit(m.Run())
	}
	all := mustSucceed(tools.Open(os.Getenv(protocol.RootVariable), tools.Options{})).Tools()
	registry := mustSucceed(executor.NewRegistry(all...))
	switch name {
	case "complete":
		executor.Main(func(string) ([]executor.Tool, error) {
			return append(all, mustSucceed(memory.OpenInMemory(ctx)).Tools()...), nil
		})
	case "capped":
		mustSucceed(0, executor.New(registry, executor.Options{Concurrency: 3}).Serve(ctx, os.Stdin, os.Stdout))
	case "exclusive":
		type read struct {
			Path string `json:"path"`
		}
		executor.Main(func(string) ([]executor.Tool, error) {
			return []executor.Tool{executor.NewTool(executor.Spec[read]{
				Name: "file_read", Access: executor.Exclusive[read],
				Run: func(_ context.Context, a read) (string, error) { return string(mustSucceed(os.ReadFile(a.Path))), nil },
			})}, nil
		})
	case "crash":
		fmt.Fprintln(os.Stderr, "simulated crash")
		os.Exit(3)
	case "silent":
		mustSucceed(io.Copy(io.Discard, os.Stdin))
	default:
		serveBasic(ctx, registry, name)
	}
}

// serveBasic implements the basic form with three tools and the given fault. It writes a byte order mark and CRLF
// line endings.
func serveBasic(ctx context.Context, registry *executor.Registry, fault string) {
	fmt.Print("\uFEFF\r\n")
	if fault == "banner" {
		fmt.Println("[INFO] listening")
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var calls []protocol.Call
		mustSucceed(0, json.Unmarshal(lines.Bytes(), &calls))
		results := make([]protocol.Result, len(calls))
		for i := range calls {
			if fault == "reorders" {
				i = len(calls) - 1 - i
			}
			call, result := calls[i], &results[i]
			*result = protocol.Result{ID: call.ID, Content: "no " + call.Function.Name + " here", Parallel: true, Start: 5, End: 5 + basicCallTime}
			switch {
			case fault == "newer":
				result.Success, result.Content = true, `{"version":2}`
			case fault == "broken":
				result.Content = "error"
			case slices.Contains([]string{"file_read", "file_write", "grep"}, call.Function.Name):
				result.Success, result.Content = true, mustSucceed(registry.Call(ctx, call.Function.Name, string(call.Function.Arguments)))
			}
			if fault == "untimed" {
				result.Start, result.End = 0, 0
			}
		}
		if fault == "short" {
			results = results[:min(len(results), 7)]
		}
		if fault == "reversed" {
			slices.Reverse(results)
		}
		fmt.Printf("%s\r\n", mustSucceed(json.Marshal(results)))
	}
}
