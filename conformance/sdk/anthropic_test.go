package sdk

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/org/fathom-bench/bench/live/provider"
)

func runAnthropicSDK(ctx context.Context, test testCase, transport *http.Client) (o outcome, err error) {
	options := []option.RequestOption{option.WithHTTPClient(transport)}
	if test.temperature {
		// The SDK's default API version rejects a temperature.
		options = append(options, option.WithHeader("anthropic-version", "2023-06-01"), option.WithJSONSet("temperature", 0))
	}
	client := anthropic.NewClient(options...)
	params := anthropic.MessageNewParams{
		Model: test.name, MaxTokens: provider.DefaultMaxTokens,
		System:   []anthropic.TextBlockParam{{Text: test.Agent.Instructions}},
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(test.Agent.UserMessage))},
	}
	if test.OutputSchema != nil {
		// The SDK's helper converts the schema to the subset that the API accepts.
		params.OutputConfig.Format.Schema, _ = anthropic.BetaJSONSchemaOutputFormat(mustDecodeObject(test.OutputSchema)).Schema.(map[string]any)
	}
	for _, t := range test.Agent.Tools {
		tool := anthropic.ToolParam{Name: t.Name, Description: anthropic.String(t.Description)}
		if err := json.Unmarshal(t.Parameters, &tool.InputSchema); err != nil {
			return o, err
		}
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &tool})
	}
	for {
		reply, err := completeAnthropic(ctx, &client, params, test.stream)
		if err != nil {
			return o, err
		}
		o.Input, o.Output = o.Input+reply.Usage.InputTokens, o.Output+reply.Usage.OutputTokens
		var names []string
		var results []anthropic.ContentBlockParamUnion
		for _, b := range reply.Content {
			o.Answer += b.Text
			if b.Type == "tool_use" {
				names = append(names, b.Name)
				results = append(results, anthropic.ContentBlockParamUnion{OfToolResult: &anthropic.ToolResultBlockParam{
					ToolUseID: b.ID, Content: []anthropic.ToolResultBlockParamContentUnion{{OfText: &anthropic.TextBlockParam{Text: test.getToolResponse(b.Name)}}},
				}})
			}
		}
		if names == nil {
			return o, nil
		}
		o.Calls, params.Messages = append(o.Calls, names), append(params.Messages, reply.ToParam(), anthropic.NewUserMessage(results...))
	}
}

func completeAnthropic(ctx context.Context, client *anthropic.Client, params anthropic.MessageNewParams, stream bool) (*anthropic.Message, error) {
	if !stream {
		return client.Messages.New(ctx, params)
	}
	events := client.Messages.NewStreaming(ctx, params)
	defer events.Close()
	var accumulated anthropic.Message
	for events.Next() {
		if err := accumulated.Accumulate(events.Current()); err != nil {
			return nil, err
		}
	}
	return &accumulated, events.Err()
}
