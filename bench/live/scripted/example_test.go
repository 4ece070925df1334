package scripted_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/scripted"
)

func Example() {
	server, err := scripted.Start(scripted.Config{
		Scripts: []scripted.Script{{Prompt: "capital of Peru", Answer: "Lima."}},
		Latency: time.Millisecond,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	// Another program would get server.Endpoint(wire).Env().
	client := provider.New(provider.Config{Endpoint: server.Endpoint(provider.Anthropic)})
	defer client.Close()
	reply, err := client.Complete(context.Background(), &provider.Request{
		Model: "any", Stream: true, Messages: []provider.Message{{Role: provider.User, Text: "What is the capital of Peru?"}},
	})
	fmt.Println(reply.Message.Text, err)
	// Output: Lima. <nil>
}
