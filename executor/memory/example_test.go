package memory_test

import (
	"context"
	"fmt"
	"log"

	"github.com/org/fathom-bench/executor/memory"
)

func Example() {
	ctx := context.Background()
	store, err := memory.OpenInMemory(ctx)
	if err != nil {
		log.Panic(err)
	}
	defer store.Close()

	_, err = store.Absorb(ctx, "shop",
		memory.Fact{Content: "The database listens on port 5432", Key: "db.port"},
		memory.Fact{Content: "Releases go out on Tuesdays"},
		memory.Fact{Content: "The database listens on port 6432", Key: "db.port"},
	)
	if err != nil {
		log.Panic(err)
	}
	hits, err := store.Search(ctx, memory.Query{Scope: "shop", Text: "database port"})
	if err != nil {
		log.Panic(err)
	}
	for _, hit := range hits {
		fmt.Println(hit.Content)
	}
	// Output: The database listens on port 6432
}
