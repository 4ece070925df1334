// Command program is the subject of the command and MCP trials. It does the
// amount of work that WORK names: once, or with "serve" for each tool call.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
)

// sortNumbers fills, sorts and checks a slice, n times.
func sortNumbers(n int) (sum uint32) {
	numbers := make([]uint32, 256)
	x := uint32(1)
	for range n {
		for i := range numbers {
			x = x*1664525 + 1013904223
			numbers[i] = x
		}
		slices.Sort(numbers)
		if !slices.IsSorted(numbers) {
			panic("not sorted")
		}
		sum += numbers[0]
	}
	return sum
}

func main() {
	n, err := strconv.Atoi(os.Getenv("WORK"))
	if err != nil {
		panic(err)
	}
	if len(os.Args) == 1 {
		fmt.Println(sortNumbers(n))
		return
	}
	var writing sync.Mutex
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		if json.Unmarshal(lines.Bytes(), &request) != nil || request.ID == nil {
			continue
		}
		go func() {
			var result string
			switch request.Method {
			case "initialize":
				result = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"program","version":"1"}}`
			case "tools/list":
				result = `{"tools":[{"name":"work","inputSchema":{"type":"object"}}]}`
			default:
				result = fmt.Sprintf(`{"content":[{"type":"text","text":"%08x"}]}`, sortNumbers(n))
			}
			writing.Lock()
			defer writing.Unlock()
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":%s}`+"\n", request.ID, result)
		}()
	}
}
