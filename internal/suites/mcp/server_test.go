package mcp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// TestMain runs the test binary as a server if SERVER is set. Its value selects the server's behavior.
func TestMain(m *testing.M) {
	behavior, isServer := os.LookupEnv("SERVER")
	if !isServer {
		os.Exit(m.Run())
	}
	switch behavior {
	case "verbose":
		fmt.Print("\uFEFFListening…\r\n\r\n{\"level\":\"info\"}\n")
	case "missing":
		fmt.Fprintln(os.Stderr, "no module named server")
		os.Exit(3)
	case "stateless":
		serveStateless()
		return
	case "locked":
		lock, err := os.OpenFile("lock", os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			panic(err)
		}
		_ = lock.Close()
		defer os.Remove("lock")
	}
	_ = newServer().Run(context.Background(), &sdk.StdioTransport{})
}

func newServer() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, nil)
	type input struct {
		N int `json:"n,omitempty"`
	}
	addTool := func(name string, handle func(ctx context.Context, n int) (string, error)) {
		sdk.AddTool(server, &sdk.Tool{Name: name}, func(ctx context.Context, _ *sdk.CallToolRequest, in input) (*sdk.CallToolResult, any, error) {
			text, err := handle(ctx, in.N)
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil, err
		})
	}
	addTool("text", func(_ context.Context, n int) (string, error) { return strings.Repeat("x", n), nil })
	addTool("reject", func(context.Context, int) (string, error) { return "", errors.New("no such city") })
	addTool("crash", func(context.Context, int) (string, error) { panic("simulated crash") })
	addTool("touch", func(context.Context, int) (string, error) { return "", os.WriteFile("touched", nil, 0o600) })
	addTool("hang", func(ctx context.Context, _ int) (string, error) {
		<-ctx.Done()
		return "", nil
	})
	// The barrier tool responds only when n calls are in flight.
	barrier := sync.NewCond(new(sync.Mutex))
	arrived := 0
	addTool("barrier", func(_ context.Context, n int) (string, error) {
		barrier.L.Lock()
		defer barrier.L.Unlock()
		targetCount := (arrived/n + 1) * n
		arrived++
		barrier.Broadcast()
		for arrived < targetCount {
			barrier.Wait()
		}
		return "", nil
	})
	return server
}

// serveStateless implements only the protocol version that has no initialize request.
func serveStateless() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		answer := `"error":{"code":-32601,"message":"no such method"}`
		switch gjson.Get(lines.Text(), "method").Str {
		case "server/discover":
			answer = `"result":{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{}}`
		case "tools/call":
			answer = `"result":{"resultType":"complete","content":[]}`
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", gjson.Get(lines.Text(), "id").Raw, answer)
	}
}
