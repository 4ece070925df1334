package gotest_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/org/fathom-bench/bench/gotest"
)

func ExampleFind() {
	dir, err := filepath.Abs("testdata/example")
	if err != nil {
		log.Fatal(err)
	}
	temp, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(temp)

	ctx := context.Background()
	suites, err := gotest.Find(ctx, gotest.Options{Root: gotest.ModuleRoot(dir), Dir: dir, Env: os.Environ(), Temp: temp})
	if err != nil {
		log.Panic(err)
	}
	// Each suite is ready for bench.Measure or bench.Compare.
	cases, err := suites[0].Cases(ctx, time.Minute)
	if err != nil {
		log.Panic(err)
	}
	for _, c := range cases {
		fmt.Println(c.Name)
	}
	// Output:
	// BenchmarkRepeat/10
	// BenchmarkRepeat/1000
}
