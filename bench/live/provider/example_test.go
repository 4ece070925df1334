package provider_test

import (
	"context"
	"fmt"
	"log"

	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/scripted"
)

func Example() {
	server, err := scripted.Start(scripted.Config{Scripts: []scripted.Script{{Turns: [][]provider.Call{{{Name: "clock"}}}, Answer: "It is noon."}}})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	// For a real service, take the endpoint from provider.FromEnv and add a ledger.
	client := provider.New(provider.Config{Endpoint: server.Endpoint(provider.Gemini)})
	defer client.Close()
	request := provider.Request{
		Model:    "gemini-3.5-flash-lite",
		Tools:    []provider.Tool{{Name: "clock"}},
		Messages: []provider.Message{{Role: provider.User, Text: "What time is it?"}},
	}
	for {
		reply, err := client.Complete(context.Background(), &request)
		if err != nil {
			fmt.Println(err)
			return
		}
		if len(reply.Message.Calls) == 0 {
			fmt.Println(reply.Message.Text)
			return
		}
		results := provider.Message{Role: provider.User}
		for _, call := range reply.Message.Calls {
			results.Results = append(results.Results, provider.Result{ID: call.ID, Name: call.Name, Content: "12:00"})
		}
		request.Messages = append(request.Messages, reply.Message, results)
	}
	// Output: It is noon.
}
