package cost_test

import (
	"context"
	"fmt"
	"log"

	"github.com/org/fathom-bench/bench/live/cost"
)

func Example() {
	prices := cost.Builtin()
	prices.Set("my-model", cost.Price{Input: 1, Output: 10})
	ledger := cost.NewLedger(0.05, prices)

	request := cost.Bound{Provider: "openai", Model: "my-model", Input: 2000, Output: 4000}
	reservation, err := ledger.Reserve(context.Background(), request)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reservation.Settle(&cost.Usage{Input: 1000, Output: 900}))

	_, err = ledger.Reserve(context.Background(), request)
	fmt.Println(err)
	// Output:
	// 0.01
	// cost ceiling reached: $0.0100 of $0.0500 is spent, and the next request to my-model could cost $0.0440
}
