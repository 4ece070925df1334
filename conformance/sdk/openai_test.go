package sdk

import (
	"context"
	"errors"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/org/fathom-bench/bench/live/provider"
)

func runOpenAISDK(ctx context.Context, test testCase, transport *http.Client) (o outcome, err error) {
	client := openai.NewClient(option.WithHTTPClient(transport))
	params := openai.ChatCompletionNewParams{
		Model: test.name, Seed: openai.Int(42), MaxCompletionTokens: openai.Int(provider.DefaultMaxTokens),
		Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(test.Agent.Instructions), openai.UserMessage(test.Agent.UserMessage)},
	}
	if test.temperature {
		params.Temperature = openai.Float(0)
	}
	if test.name == "gpt-6-luna" {
		params.ReasoningEffort = shared.ReasoningEffortNone
	}
	if test.OutputSchema != nil {
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "answer", Schema: mustDecodeObject(test.OutputSchema)},
		}
	}
	for _, t := range test.Agent.Tools {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(
			shared.FunctionDefinitionParam{Name: t.Name, Description: openai.String(t.Description), Parameters: mustDecodeObject(t.Parameters)}))
	}
	for {
		reply, err := completeOpenAI(ctx, &client, params, test.stream)
		if apiError, ok := errors.AsType[*openai.Error](err); ok {
			return o, errors.New(apiError.Message)
		}
		if err != nil {
			return o, err
		}
		message := reply.Choices[0].Message
		o.Answer, o.Input, o.Output = message.Content, o.Input+reply.Usage.PromptTokens, o.Output+reply.Usage.CompletionTokens
		params.Messages = append(params.Messages, message.ToParam())
		var names []string
		for _, c := range message.ToolCalls {
			names = append(names, c.Function.Name)
			params.Messages = append(params.Messages, openai.ToolMessage(test.getToolResponse(c.Function.Name), c.ID))
		}
		if names == nil {
			return o, nil
		}
		o.Calls = append(o.Calls, names)
	}
}

func completeOpenAI(ctx context.Context, client *openai.Client, params openai.ChatCompletionNewParams, stream bool) (*openai.ChatCompletion, error) {
	if !stream {
		return client.Chat.Completions.New(ctx, params)
	}
	params.StreamOptions.IncludeUsage = openai.Bool(true)
	chunks := client.Chat.Completions.NewStreaming(ctx, params)
	defer chunks.Close()
	var accumulated openai.ChatCompletionAccumulator
	for chunks.Next() {
		if !accumulated.AddChunk(chunks.Current()) {
			return nil, errors.New("the SDK could not join a chunk")
		}
	}
	return &accumulated.ChatCompletion, chunks.Err()
}
