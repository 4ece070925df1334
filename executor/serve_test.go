package executor_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/protocol"
)

const okCall = `{"id":"1","type":"function","function":{"name":"ok","arguments":"{}"}}`

func serveInput(t *testing.T, e *executor.Executor, input string) (string, error) {
	t.Helper()
	var out strings.Builder
	err := e.Serve(t.Context(), strings.NewReader(input), &out)
	return out.String(), err
}

func stripTimestamps(output string) string {
	return regexp.MustCompile(`,"start_ns":\d{19},"end_ns":\d{19}`).ReplaceAllString(output, "")
}

func TestServeAcceptsBOMAndCRLFAndBlankLines(t *testing.T) {
	const result = `{"id":"1","success":true,"content":"ok","parallel":false}`
	input := "\uFEFF[" + okCall + "]\r\n\r\n  []\n" + `[{"id":"1","function":{"name":"ok","arguments":{}}}]` + "\n" +
		`{"version":1,"calls":[{"id":"1","function":{"name":"ok"}}]}`
	expected := "[" + result + "]\n[]\n[" + result + "]\n" + `{"version":1,"results":[` + result + "]}\n"
	got, err := serveInput(t, newExecutor(t, executor.Options{}, newPureTool("ok", returnOK)), input)
	if err != nil || stripTimestamps(got) != expected {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestServeContinuesAfterInvalidLineAndReturnsError(t *testing.T) {
	e := newExecutor(t, executor.Options{}, newPureTool("ok", returnOK))
	for line, expected := range map[string]string{
		`hello`:                                  `is not a request`,
		`[{"id":`:                                `not valid JSON`,
		`[{"id":7}]`:                             `: calls[0].id must be a string, not a number;`,
		`[7]`:                                    `: calls[0] must be an object, not a number;`,
		`{"version":1,"calls":[{},[]]}`:          `: calls[1] must be an object, not an array;`,
		`{"version":"1","calls":[]}`:             `: version must be an integer, not a string;`,
		okCall:                                   `the object lacks`,
		`{"version":2,"calls":{}}`:               `protocol version 2 is newer than this program's 1`,
		`{"version":1,"mode":"fast","calls":[]}`: `is not one of [parallel sequential concurrent gather]`,
		strings.Repeat("[", 1<<20):               `exceeded max depth`,
	} {
		got, err := serveInput(t, e, "\n"+line+"\n["+okCall+"]\n")
		lines := strings.Split(got, "\n")
		if err == nil || !strings.HasPrefix(err.Error(), "line 2: ") || !strings.Contains(err.Error(), expected) ||
			len(lines) != 3 || !strings.Contains(lines[0], expected) || !strings.Contains(lines[1], `"success":true`) {
			t.Errorf("%.40s: got %v\n%s", line, err, got)
		}
	}
}

func TestServeRejectsOversizedLine(t *testing.T) {
	_, err := serveInput(t, newExecutor(t, executor.Options{}), strings.Repeat("x", protocol.MaxLine+1))
	if err == nil || err.Error() != "line 1: longer than the limit of 64 MiB" {
		t.Errorf("got %v", err)
	}
}

func TestServeStopsWhileWaitingForInput(t *testing.T) {
	in, feed := io.Pipe()
	defer feed.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = feed.Write([]byte("["))
		cancel()
	}()
	if err := newExecutor(t, executor.Options{}).Serve(ctx, in, io.Discard); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func runInMode(t *testing.T, e *executor.Executor, mode protocol.Mode, calls int) []protocol.Result {
	t.Helper()
	got, err := serveInput(t, e, fmt.Sprintf(`{"version":1,"mode":%q,"calls":[%s]}`, mode, strings.Repeat(","+okCall, calls)[1:]))
	var reply protocol.Reply
	if err := errors.Join(err, json.Unmarshal([]byte(got), &reply)); err != nil || len(reply.Results) != calls {
		t.Fatalf("got %v\n%s", err, got)
	}
	return reply.Results
}

func TestConcurrentModeLimitsGOMAXPROCSForOneBatch(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	e := newExecutor(t, executor.Options{}, newPureTool("ok", func(context.Context) (string, error) {
		return fmt.Sprint(runtime.GOMAXPROCS(0)), nil
	}))
	if during, after := runInMode(t, e, protocol.Concurrent, 2)[1], runInMode(t, e, protocol.Sequential, 2)[1]; during.Content != "1" ||
		!during.Parallel || after.Content != "3" || after.Parallel {
		t.Errorf("got %+v, then %+v", during, after)
	}
}

func TestGatherModeOverlapsCallsUpToConcurrencyLimit(t *testing.T) {
	for _, limit := range []int{1, 3, 16} {
		e := newExecutor(t, executor.Options{Concurrency: limit}, newPureTool("ok", returnOK))
		for range 50 {
			results := runInMode(t, e, protocol.Gather, 16)
			firstEnd, together := results[0].End, 0
			for _, r := range results {
				firstEnd = min(firstEnd, r.End)
			}
			for _, r := range results {
				if r.Start < firstEnd {
					together++
				}
			}
			if max(together, 1) != limit {
				t.Fatalf("%d calls started before any ended, expected %d", together, limit)
			}
		}
	}
}

func FuzzServeRepliesToEveryLineWithJSON(f *testing.F) {
	f.Add("[" + okCall + "]")
	f.Add(`{"version":1,"mode":"gather","calls":[` + okCall + `,null,{"function":{"name":"ok","arguments":7}}]}`)
	f.Add(`[{"function":{"name":"fathom.describe"}}]`)
	f.Fuzz(func(t *testing.T, line string) {
		line, _, _ = strings.Cut(line, "\n")
		got, _ := serveInput(t, newExecutor(t, executor.Options{}, newPureTool("ok", returnOK)), line)
		if blank := len(bytes.TrimSpace([]byte(strings.TrimPrefix(line, "\uFEFF")))) == 0; blank != (got == "") ||
			!blank && (!json.Valid([]byte(got)) || strings.Count(got, "\n") != 1) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestServeRejectsOutOfOrderProfileCalls(t *testing.T) {
	var input string
	for _, arguments := range []string{`{}`, `{"start":"heat"}`, `7`, `{"start":"garbage"}`, `{"start":"cpu"}`, `{}`} {
		input += `[{"id":"1","function":{"name":"fathom.profile","arguments":` + arguments + "}}]\n"
	}
	got, err := serveInput(t, newExecutor(t, executor.Options{}), input)
	replies := strings.Split(got, "\n")
	for i, expected := range []string{"no profile is being", "is not one of cpu", "to start a profile", `"success":true`, "already", "timed_cpu_ns"} {
		if err != nil || !strings.Contains(replies[i], expected) {
			t.Errorf("reply %d: got %v, %.200s; expected %q", i+1, err, replies[i], expected)
		}
	}
}
