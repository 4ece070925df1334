package executor_test

import (
	"context"
	"fmt"
	"log"

	"github.com/org/fathom-bench/executor"
)

func Example() {
	type deposit struct {
		Account string `json:"account" jsonschema:"whose money it is"`
		Amount  int    `json:"amount,omitempty"`
	}
	balances := map[string]*int{"ada": new(0), "bob": new(0)}
	registry, err := executor.NewRegistry(executor.NewTool(executor.Spec[deposit]{
		Name:        "deposit",
		Description: "Adds to an account and returns its balance.",
		Defaults:    deposit{Amount: 1},
		Access: func(d deposit) executor.Access {
			return executor.Access{WritesState: []string{"account " + d.Account}}
		},
		Run: func(_ context.Context, d deposit) (string, error) {
			balance := balances[d.Account]
			if balance == nil {
				return "", executor.Errorf(executor.NotFound, "there is no account %q", d.Account)
			}
			*balance += d.Amount // no lock: calls on one account never overlap
			return fmt.Sprint(*balance), nil
		},
	}))
	if err != nil {
		log.Fatal(err)
	}

	results := executor.New(registry, executor.Options{}).Run(context.Background(), []executor.Call{
		{ID: "a", Name: "deposit", Arguments: `{"account":"ada","amount":10}`},
		{ID: "b", Name: "deposit", Arguments: `{"account":"bob"}`},
		{ID: "c", Name: "deposit", Arguments: `{"account":"ada","amount":5}`},
		{ID: "d", Name: "deposit", Arguments: `{"amount":5}`},
	})
	for _, r := range results {
		fmt.Println(r.ID, r.Success, r.Content)
	}
	// Output:
	// a true 10
	// b true 1
	// c true 15
	// d false argument "account" is required
}
