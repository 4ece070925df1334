// Command weather is an MCP server whose one tool waits, as if for a remote service.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type query struct {
	City string `json:"city"`
}

type weather struct {
	Celsius int `json:"celsius"`
}

func forecast(_ context.Context, _ *mcp.CallToolRequest, q query) (*mcp.CallToolResult, weather, error) {
	time.Sleep(5 * time.Millisecond)
	celsius, known := map[string]int{"Lima": 19, "Oslo": 4, "Pune": 27}[q.City]
	if !known {
		return nil, weather{}, fmt.Errorf("no forecast for %q", q.City)
	}
	return nil, weather{celsius}, nil
}

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "weather", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "forecast", Description: "Tomorrow's temperature in a city"}, forecast)
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
