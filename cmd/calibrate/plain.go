package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/org/fathom-bench/internal/process"
)

// A plainBinary is a test binary as go test builds it, with nothing of fathom in it.
type plainBinary string

func buildPlainBinary(ctx context.Context, temp string, c change, random *rand.Rand, flags ...string) (plainBinary, error) {
	dir, err := os.MkdirTemp(temp, "plain")
	if err != nil {
		return "", err
	}
	if err := writeSubject(dir, c, random); err != nil {
		return "", err
	}
	binary := filepath.Join(dir, "subject.test")
	_, err = runCommand(ctx, dir, "go", append([]string{"test", "-c", "-trimpath", "-o", binary}, flags...)...)
	return plainBinary(binary), err
}

func (b plainBinary) removeDirectory() { _ = os.RemoveAll(filepath.Dir(string(b))) }

// A plainRun holds one benchmark's seconds per operation in each repetition, and the duration of the whole run.
type plainRun struct {
	Seconds []float64
	Took    time.Duration
}

func (b plainBinary) runBenchmark(ctx context.Context, name string, flags ...string) (run plainRun, err error) {
	start := time.Now()
	output, err := runCommand(ctx, "", string(b), append([]string{"-test.run=^$", "-test.bench=^Benchmark" + name + "$"}, flags...)...)
	if err != nil {
		return run, err
	}
	run.Took = time.Since(start)
	for reader := benchfmt.NewReader(bytes.NewReader(output), name); reader.Scan(); {
		if result, ok := reader.Result().(*benchfmt.Result); ok {
			seconds, _ := result.Value("sec/op")
			run.Seconds = append(run.Seconds, seconds)
		}
	}
	if len(run.Seconds) == 0 {
		return run, fmt.Errorf("%s printed no result:\n%s", name, output)
	}
	return run, nil
}

func runCommand(ctx context.Context, dir, program string, args ...string) ([]byte, error) {
	var output bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	if err := process.Run(ctx, cmd); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &output)
	}
	return output.Bytes(), nil
}
