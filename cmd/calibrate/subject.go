package main

import (
	"embed"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed testdata/subject
var subjectFiles embed.FS

// listScalableBenchmarks returns the benchmarks whose work a change can increase by a percentage.
func listScalableBenchmarks() []string {
	return strings.Fields("Nano Scan Sort Decode Index Churn Pipeline Parallel Sleep File Matrix Slow")
}

// listFaultBenchmarks names the benchmarks to which a change can add a fault of another kind.
func listFaultBenchmarks() []string {
	return strings.Fields("LostParallelism AddedSleep MoreGarbage LargerHeap RareStall")
}

// A change gives, by benchmark, the percentage of work that is added: a multiple of 5.
type change map[string]int

func newUniformChange(names []string, percent int) change {
	c := change{}
	for _, name := range names {
		c[name] = percent
	}
	return c
}

// writeSubject writes one version of the code under test. No two have the same
// binary: unrelated functions, of random number and size, shift all the others.
func writeSubject(dir string, c change, random *rand.Rand) error {
	source, err := fs.Sub(subjectFiles, "testdata/subject")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, source); err != nil {
		return err
	}
	var units, unrelated strings.Builder
	for _, name := range slices.Concat(listScalableBenchmarks(), listFaultBenchmarks()) {
		fmt.Fprintf(&units, "var units%s = %d\n", name, 20+c[name]/5)
	}
	for i := range 1 + random.IntN(20) {
		fmt.Fprintf(&unrelated, "func init() { Unrelated = append(Unrelated, func(x uint64) uint64 {\n")
		for range 1 + random.IntN(12) {
			fmt.Fprintf(&unrelated, "\tx = x*%d ^ x>>%d\n", random.Uint32(), 1+i)
		}
		fmt.Fprintf(&unrelated, "\treturn x\n}) }\n")
	}
	for name, text := range map[string]string{
		"go.mod":   "module subject\n\ngo 1.27\n",
		"units.go": "package subject\n\n" + units.String(),
		"a.go":     "package subject\n\nvar Unrelated []func(uint64) uint64\n\n" + unrelated.String(),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
