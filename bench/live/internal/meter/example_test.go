package meter_test

import (
	"context"
	"fmt"
	"log"

	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/bench/live/internal/meter"
	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/scripted"
)

func Example() {
	upstream, err := scripted.Start(scripted.Config{Scripts: []scripted.Script{{Answer: "Hello."}}})
	if err != nil {
		log.Fatal(err)
	}
	defer upstream.Close()
	m, err := meter.Start(meter.Config{Upstreams: upstream.Endpoints(), Ledger: cost.NewLedger(0.10, cost.Builtin())})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer m.Close()

	// An agent in another process would get m.Env().
	agent := provider.New(provider.Config{Endpoint: m.Endpoint(provider.OpenAI)})
	defer agent.Close()
	request := provider.Request{Model: "gpt-4.1-mini", Messages: []provider.Message{{Role: provider.User, Text: "Hi."}}}
	if _, err := agent.Complete(context.Background(), &request); err != nil {
		fmt.Println(err)
	}

	for _, x := range m.TakeExchanges() {
		fmt.Printf("%s said %q for $%.7f\n", x.Request.Model, x.Reply.Message.Text, x.Reply.USD)
	}
	// Output: gpt-4.1-mini said "Hello." for $0.0000116
}
