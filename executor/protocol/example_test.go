package protocol_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/org/fathom-bench/executor/protocol"
)

// Timestamps may be floating-point numbers, for languages without an integer type.
func Example() {
	line := `[{"id":"1","success":true,"content":"hi","parallel":false,"start_ns":1e3,"end_ns":2500.5}]`
	var results []protocol.Result
	if err := json.Unmarshal([]byte(line), &results); err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Content, results[0].End-results[0].Start)
	// Output: hi 1500
}
