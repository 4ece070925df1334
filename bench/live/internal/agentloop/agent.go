// Package agentloop implements the built-in agent loop, which runs a workload with
// package executor as its tool runtime.
package agentloop

import (
	"context"
	"time"

	"github.com/org/fathom-bench/bench/live/provider"
	"github.com/org/fathom-bench/bench/live/workload"
	"github.com/org/fathom-bench/executor"
)

// An Agent alternates between requesting a model reply and executing its tool calls. It is
// safe for concurrent use.
type Agent struct {
	workload workload.Workload
	client   *provider.Client
	executor *executor.Executor
	// request is the template for each conversation. It has no messages.
	request provider.Request
}

// anyArguments wraps the arguments of a call, whose schema is known only at run time.
type anyArguments struct {
	Given map[string]any `json:"given"`
}

// New returns an agent for w. If precise is set, simulated tools wait exactly their latency,
// and each running tool occupies an OS thread.
func New(w workload.Workload, client *provider.Client, stream, precise bool) (*Agent, error) {
	a := &Agent{workload: w, client: client}
	a.request = provider.Request{Model: w.Model, System: w.Agent.Instructions, OutputSchema: w.OutputSchema, Stream: stream}
	var tools []executor.Tool
	for _, t := range w.Agent.Tools {
		a.request.Tools = append(a.request.Tools, provider.Tool{Name: t.Name, Description: t.Description, Parameters: t.Parameters})
		response := string(t.FixedResponse)
		tools = append(tools, executor.NewTool(executor.Spec[anyArguments]{
			Name: t.Name, Access: executor.Pure[anyArguments],
			Run: func(ctx context.Context, _ anyArguments) (string, error) {
				return response, sleepWithContext(ctx, t.Latency(), precise)
			},
		}))
	}
	registry, err := executor.NewRegistry(tools...)
	a.executor = executor.New(registry, executor.Options{Concurrency: max(len(tools), executor.DefaultConcurrency)})
	return a, err
}

// NewRequest returns the first request of a conversation.
func (a *Agent) NewRequest() provider.Request {
	request := a.request
	request.Messages = []provider.Message{{Role: provider.User, Text: a.workload.Agent.UserMessage}}
	return request
}

// runConversation runs the workload once. It returns the time of the first request and
// the mean overhead per turn, as measured in this process.
func (a *Agent) runConversation(ctx context.Context) (first time.Time, overhead time.Duration, err error) {
	start, request := time.Now(), a.NewRequest()
	var waited time.Duration
	for turn := 1; ; turn++ {
		reply, err := a.client.Complete(ctx, &request)
		if err != nil {
			return first, 0, err
		}
		if turn == 1 {
			first = reply.Sent
		}
		waited += reply.Latency + reply.Lost
		calls := reply.Message.Calls
		if len(calls) == 0 || turn == a.workload.MaxTurns() {
			return first, (time.Since(start) - waited) / time.Duration(turn), nil
		}
		waited += GetMaxToolLatency(a.workload, ListCallNames(calls))
		request.Messages = append(request.Messages, reply.Message, a.ExecuteCalls(ctx, calls))
	}
}

// ExecuteCalls runs calls concurrently and returns the message with their results.
func (a *Agent) ExecuteCalls(ctx context.Context, calls []provider.Call) provider.Message {
	batch := make([]executor.Call, len(calls))
	for i, call := range calls {
		batch[i] = executor.Call{ID: call.ID, Name: call.Name, Arguments: `{"given":` + string(call.Arguments) + "}"}
	}
	message := provider.Message{Role: provider.User}
	for i, result := range a.executor.Run(ctx, batch) {
		message.Results = append(message.Results, provider.Result{ID: result.ID, Name: calls[i].Name, Content: result.Content})
	}
	return message
}

// ListCallNames returns the tool name of each element of calls.
func ListCallNames(calls []provider.Call) []string {
	names := make([]string, len(calls))
	for i, call := range calls {
		names[i] = call.Name
	}
	return names
}

// GetMaxToolLatency returns the longest latency of the named tools of w, which is the
// duration of a turn whose calls run concurrently.
func GetMaxToolLatency(w workload.Workload, names []string) (maxLatency time.Duration) {
	for _, name := range names {
		tool, _ := w.Agent.Tools.Find(name)
		maxLatency = max(maxLatency, tool.Latency())
	}
	return maxLatency
}
