package main

import (
	"bufio"
	"context"
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/statistics"
	"github.com/org/fathom-bench/internal/suites/command"
	"github.com/org/fathom-bench/internal/suites/mcp"
)

//go:embed testdata/program/main.go
var programSource []byte

// A program is one version of the code that the command and MCP trials measure.
type program struct {
	// dir holds its executable, in one of several code layouts.
	dir  string
	work int
}

func (p program) buildEnvironment() []string {
	return append(os.Environ(), "WORK="+strconv.Itoa(p.work))
}

// A suiteKind is a kind of suite that measures a program.
type suiteKind struct {
	name string
	// work is the amount of work on base, and rowName the row that must detect a slowdown.
	work     int
	rowName  string
	newSuite func(program) (bench.Suite, error)
	// timeOperation times an operation with none of fathom's code.
	timeOperation func(context.Context, program) (time.Duration, error)
}

func listSuiteKinds() []suiteKind {
	return []suiteKind{
		{"command", 600, "wall", func(p program) (bench.Suite, error) {
			return command.NewTimedSuite(command.Options{Command: "./program", Dir: p.dir, Env: p.buildEnvironment()}), nil
		}, timeRun},
		{"mcp", 80, "turn/sequential", func(p program) (bench.Suite, error) {
			turn := mcp.Batch{Name: "turn", Calls: []mcp.Call{{Tool: "work"}, {Tool: "work"}, {Tool: "work"}, {Tool: "work"}}}
			return mcp.New(mcp.Options{Command: "./program serve", Dir: p.dir, Env: p.buildEnvironment(), Batches: []mcp.Batch{turn}})
		}, timeCall},
	}
}

func (p program) newCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(p.dir, "program"), args...)
	cmd.Env = p.buildEnvironment()
	return cmd
}

func timeRun(ctx context.Context, p program) (time.Duration, error) {
	cmd, start := p.newCommand(ctx), time.Now()
	err := cmd.Run()
	return time.Since(start), err
}

func timeCall(ctx context.Context, p program) (time.Duration, error) {
	cmd := p.newCommand(ctx, "serve")
	requests, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	const warmup, calls = 2, 10
	var start time.Time
	replies := bufio.NewScanner(stdout)
	for i := range warmup + calls {
		if i == warmup {
			start = time.Now()
		}
		if fmt.Fprintln(requests, `{"id":1,"method":"tools/call"}`); !replies.Scan() {
			return 0, fmt.Errorf("the program did not answer: %w", cmd.Wait())
		}
	}
	took := time.Since(start) / calls
	_ = requests.Close() // Wait reports any resulting error
	return took, cmd.Wait()
}

// layoutDirectories each hold the program, linked with a different code layout.
type layoutDirectories []string

func buildLayouts(ctx context.Context, temp string, random *rand.Rand) (all layoutDirectories, err error) {
	source := filepath.Join(temp, "main.go")
	if err := os.WriteFile(source, programSource, 0o644); err != nil {
		return nil, err
	}
	for i := range 8 {
		dir := filepath.Join(temp, strconv.Itoa(i))
		build := exec.CommandContext(ctx, "go", "build", fmt.Sprintf("-ldflags=-w -randlayout=%d", 1+random.IntN(1e9)), "-o", filepath.Join(dir, "program"), source)
		if output, err := build.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building the program: %w\n%s", err, output)
		}
		all = append(all, dir)
	}
	return all, nil
}

// samplePrograms returns a base and a head that do the given work, in different layouts.
func (l layoutDirectories) samplePrograms(base, head int, random *rand.Rand) [2]program {
	order := random.Perm(len(l))
	return [2]program{{l[order[0]], base}, {l[order[1]], head}}
}

// estimateTrueChange estimates the change in duration between k.work and work, from alternating runs without
// fathom.
func (k suiteKind) estimateTrueChange(ctx context.Context, l layoutDirectories, work int, random *rand.Rand) (statistics.ChangeEstimate, error) {
	rounds := make([]statistics.Round, 200)
	for i := range rounds {
		sides := l.samplePrograms(k.work, work, random)
		var took [2]time.Duration
		for _, side := range random.Perm(2) {
			var err error
			if took[side], err = k.timeOperation(ctx, sides[side]); err != nil {
				return statistics.ChangeEstimate{}, err
			}
		}
		rounds[i] = statistics.Round{Base: float64(took[0]), Head: float64(took[1])}
	}
	return statistics.EstimatePairedChange(rounds, statistics.Scale{}), nil
}

// computeWorkByPercent returns, for each percentage, the work that makes the program that much slower. The work
// grows by more than the percentage, because startup and messaging take constant time.
func (k suiteKind) computeWorkByPercent(ctx context.Context, l layoutDirectories, random *rand.Rand) (map[int]int, error) {
	doubled, err := k.estimateTrueChange(ctx, l, 2*k.work, random)
	if err != nil {
		return nil, err
	}
	share, _, _, _ := doubled.GetRelativeChange()
	work := map[int]int{}
	for _, percent := range listPercents() {
		work[percent] = k.work + int(math.Round(float64(k.work*percent)/100/share))
	}
	return work, nil
}
