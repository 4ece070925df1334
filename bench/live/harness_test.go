package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live/internal/agentloop"
	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/workload"
)

const behaviorVariable = "TEST_HARNESS_BEHAVIOR"

func TestMain(m *testing.M) {
	behavior := os.Getenv(behaviorVariable)
	if behavior == "" {
		os.Exit(m.Run())
	}
	if err := runTestHarness(behavior, os.Args[len(os.Args)-1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// newTestHarness returns a harness that re-executes the test binary with behavior, which is
// also its name.
func newTestHarness(t testing.TB, behavior string) ebp.Harness {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return ebp.Harness{Name: behavior, Command: self, Env: []string{behaviorVariable + "=" + behavior}}
}

// runTestHarness runs the workload in file with behavior. It always reports zero overhead.
func runTestHarness(behavior, file string) error {
	ctx := context.Background()
	w, err := workload.Load(file)
	if err != nil {
		return err
	}
	endpoint, err := provider.FromEnv(provider.Wire(os.Getenv(ebp.ProviderVariable)), os.Getenv)
	if err != nil {
		return err
	}
	runs, _ := strconv.Atoi(os.Getenv(ebp.RunsVariable))
	var ballast []byte
	switch behavior {
	case "once":
		runs = 1
	case "no-latency":
		w = w.WithToolLatency(0)
	case "other-model":
		w.Model = "gpt-5.4-mini"
	case "omits-effort":
		return postWithoutReasoningEffort(ctx, endpoint, w.Model)
	case "extra-runs":
		runs = 1000
	case "high-memory":
		ballast = make([]byte, 64<<20)
		for i := 0; i < len(ballast); i += 1024 {
			ballast[i] = 1
		}
	}
	client := provider.New(provider.Config{Endpoint: endpoint})
	a, err := agentloop.New(w, client, false, true)
	if err != nil {
		return err
	}
	for range runs {
		request := a.NewRequest()
		for {
			for start := time.Now(); behavior == "busy" && time.Since(start) < 2*time.Millisecond; {
				continue
			}
			reply, err := client.Complete(ctx, &request)
			if err != nil {
				return err
			}
			calls := reply.Message.Calls
			if len(calls) == 0 || behavior == "exits-early" {
				break
			}
			answer := provider.Message{Role: provider.User}
			for len(calls) > 0 {
				n := len(calls)
				if behavior == "serial" {
					n = 1
				}
				answer.Results, calls = append(answer.Results, a.ExecuteCalls(ctx, calls[:n]).Results...), calls[n:]
			}
			request.Messages = append(request.Messages, reply.Message, answer)
		}
	}
	runtime.KeepAlive(ballast)
	return json.NewEncoder(os.Stdout).Encode(ebp.Result{Framework: behavior})
}

func postWithoutReasoningEffort(ctx context.Context, endpoint provider.Endpoint, model string) error {
	body := fmt.Sprintf(`{"model":%q,"messages":[{"role":"user","content":"Hi"}],"tools":[{"type":"function","function":{"name":"f"}}]}`, model)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint.BaseURL+"/chat/completions", strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+endpoint.Key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return errors.New(response.Status)
}
