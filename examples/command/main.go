// Command primes prints how many primes lie below a number.
package main

import (
	"flag"
	"fmt"
)

func main() {
	limit := flag.Int("below", 100, "count the primes below this")
	flag.Parse()
	composite := make([]bool, *limit)
	count := 0
	for n := 2; n < *limit; n++ {
		if composite[n] {
			continue
		}
		count++
		for multiple := n * n; multiple < *limit; multiple += n {
			composite[multiple] = true
		}
	}
	fmt.Println(count)
}
