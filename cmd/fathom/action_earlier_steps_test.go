package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/org/fathom-bench/internal/github/githubtest"
)

func TestActionIgnoresWorkingTreeChangesOfEarlierSteps(t *testing.T) {
	f := newCheckoutFixture(t)
	f.Commit("main", "bench.sh", "[ -e skip ] && exec echo Benchmark/a.dat 1 1 allocs/op\n"+byteCountScript, "a.dat", "1234")
	f.Commit("change", "a.dat", "12345678")
	for name, content := range map[string]string{"a.dat": "1", "skip": ""} {
		job := f.startJob(githubtest.CheckoutOptions{}, false)
		if err := os.WriteFile(filepath.Join(job.Vars["GITHUB_WORKSPACE"], name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		f.assertRegression(job, "a.dat 4 8")
	}
}
