package formats_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/formats"
)

func Example() {
	before, err := formats.Read(strings.NewReader("lookup  time:   [988 ns 990 ns 992 ns]"), "old.txt", formats.Options{})
	if err != nil {
		log.Fatal(err)
	}
	after, err := formats.Read(strings.NewReader("lookup  time:   [1.1 µs 1.2 µs 1.3 µs]"), "new.txt", formats.Options{})
	if err != nil {
		log.Fatal(err)
	}
	c, err := formats.Compare(before, after, bench.DefaultOptions())
	if err != nil {
		log.Fatal(err)
	}
	row := c.Rows[0]
	fmt.Printf("%s: %s %s by %.0f%%\n", after.Format, row.Name, row.Verdict, *row.Change*100)
	// Output: Criterion: lookup regressed by 21%
}
