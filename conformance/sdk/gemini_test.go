package sdk

import (
	"context"
	"net/http"
	"reflect"

	"google.golang.org/genai"

	"github.com/org/fathom-bench/bench/live/provider"
)

func runGeminiSDK(ctx context.Context, test testCase, transport *http.Client) (o outcome, err error) {
	client, err := genai.NewClient(ctx, &genai.ClientConfig{HTTPClient: transport, Backend: genai.BackendGeminiAPI})
	if err != nil {
		return o, err
	}
	config := &genai.GenerateContentConfig{
		SystemInstruction: genai.NewContentFromText(test.Agent.Instructions, genai.RoleUser),
		Seed:              new(int32(42)), MaxOutputTokens: int32(provider.GetDefaultMaxTokens(test.name)), Tools: []*genai.Tool{{}},
	}
	if test.temperature {
		config.Temperature = new(float32(0))
	}
	if test.OutputSchema != nil && test.name == "gemini-2.5-flash" { // this model rejects a schema together with tools
		config.SystemInstruction.Parts[0].Text += "\n\nGive your final answer as JSON in this schema: " + string(test.OutputSchema)
	} else if test.OutputSchema != nil {
		config.ResponseMIMEType, config.ResponseJsonSchema = "application/json", mustDecodeObject(test.OutputSchema)
	}
	for _, t := range test.Agent.Tools {
		config.Tools[0].FunctionDeclarations = append(config.Tools[0].FunctionDeclarations,
			&genai.FunctionDeclaration{Name: t.Name, Description: t.Description, ParametersJsonSchema: mustDecodeObject(t.Parameters)})
	}
	contents := genai.Text(test.Agent.UserMessage)
	for {
		chunks := func(yield func(*genai.GenerateContentResponse, error) bool) {
			yield(client.Models.GenerateContent(ctx, test.name, contents, config))
		}
		if test.stream {
			chunks = client.Models.GenerateContentStream(ctx, test.name, contents, config)
		}
		turn, results := &genai.Content{Role: genai.RoleModel}, &genai.Content{Role: genai.RoleUser}
		var names []string
		for chunk, err := range chunks {
			if err != nil {
				return o, err
			}
			if u := chunk.UsageMetadata; u != nil {
				o.Input, o.Output = o.Input+int64(u.PromptTokenCount), o.Output+int64(u.CandidatesTokenCount+u.ThoughtsTokenCount)
			}
			for _, part := range chunk.Candidates[0].Content.Parts {
				if !reflect.ValueOf(*part).IsZero() {
					turn.Parts = append(turn.Parts, part)
				}
				o.Answer += part.Text
				if c := part.FunctionCall; c != nil {
					names = append(names, c.Name)
					results.Parts = append(results.Parts, &genai.Part{FunctionResponse: &genai.FunctionResponse{ID: c.ID, Name: c.Name, Response: mustDecodeObject([]byte(test.getToolResponse(c.Name)))}})
				}
			}
		}
		if names == nil {
			return o, nil
		}
		o.Calls, contents = append(o.Calls, names), append(contents, turn, results)
	}
}
