//go:build unix

package command

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/montanaflynn/stats"
	"github.com/tidwall/gjson"
)

// BenchmarkBesideHyperfine alternates with hyperfine at running a no-op program. The metric "each" is the total
// cost of a run, and "timed" is the reported time.
func BenchmarkBesideHyperfine(b *testing.B) {
	program, err := exec.LookPath("true")
	if _, missing := exec.LookPath("hyperfine"); err != nil || missing != nil {
		b.Skip("needs hyperfine")
	}
	b.Run("direct", func(b *testing.B) { compareWithHyperfine(b, program, program) })
	// hyperfine would subtract the shell's startup time, so it runs the shell as an ordinary command.
	b.Run("shell", func(b *testing.B) { compareWithHyperfine(b, program+";", "/bin/sh -c '"+program+";'") })
}

func compareWithHyperfine(b *testing.B, line, hyperfineCommand string) {
	const runs = 200
	suite, export := NewTimedSuite(Options{Command: line}), filepath.Join(b.TempDir(), "out.json")
	defer suite.Close()
	// The time of a single run is subtracted below, to exclude hyperfine's startup.
	timeHyperfine := func(runs int) time.Duration {
		start := time.Now()
		if output, err := exec.Command("hyperfine", "--shell=none", "--style=none", "--runs="+strconv.Itoa(runs), "--export-json="+export, hyperfineCommand).CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, output)
		}
		return time.Since(start)
	}
	var totalTimes, reportedTimes [2][]float64
	for b.Loop() {
		start := time.Now()
		session, err := suite.Open(b.Context())
		if err != nil {
			b.Fatal(err)
		}
		for range runs {
			got, err := session.Sample(b.Context(), wall, 1)
			if err != nil {
				b.Fatal(err)
			}
			reportedTimes[0] = append(reportedTimes[0], got.Measurements[0].Total)
		}
		totalTimes[0] = append(totalTimes[0], float64(time.Since(start))/runs)
		singleRunTime := timeHyperfine(1)
		totalTimes[1] = append(totalTimes[1], float64(timeHyperfine(runs+1)-singleRunTime)/runs)
		report, _ := os.ReadFile(export)
		times := gjson.GetBytes(report, "results.0.times").Array()
		if len(times) != runs+1 {
			b.Fatalf("hyperfine reported %d runs", len(times))
		}
		for _, seconds := range times {
			reportedTimes[1] = append(reportedTimes[1], seconds.Num*1e9)
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, values := range map[string][2][]float64{"each": totalTimes, "timed": reportedTimes} {
		fathomMedian, _ := stats.Median(values[0])
		hyperfineMedian, _ := stats.Median(values[1])
		b.ReportMetric(fathomMedian/1e3, name+"-µs")
		b.ReportMetric(fathomMedian/hyperfineMedian, name+"/hyperfine")
	}
}
