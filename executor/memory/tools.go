package memory

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"

	"github.com/org/fathom-bench/executor"
)

const maxFactsPerCall = 10_000

type absorbArguments struct {
	Facts []Fact `json:"facts" jsonschema:"The facts to remember, at most 10000"`
	Scope string `json:"scope,omitempty" jsonschema:"Keeps these facts apart from those of other scopes"`
}

type searchArguments struct {
	Query             string `json:"query" jsonschema:"Words that the facts would hold"`
	TopK              int    `json:"top_k,omitempty" jsonschema:"Maximum number of facts to return, up to 100"`
	Scope             string `json:"scope,omitempty" jsonschema:"The scope that the facts were absorbed in"`
	IncludeSuperseded bool   `json:"include_superseded,omitempty" jsonschema:"Also find facts that later ones replaced"`
}

type digestArguments struct {
	Topic string `json:"topic,omitempty" jsonschema:"Words for the work at hand"`
	Scope string `json:"scope,omitempty" jsonschema:"The scope that the facts were absorbed in"`
}

// Tools returns the memory_absorb, memory_search and memory_digest tools for this store. Within a
// batch, searches and digests run concurrently, after the absorb calls that precede them.
func (s *Store) Tools() []executor.Tool {
	// All scopes use one state name because they share the ID sequence.
	state := []string{"memory"}
	return []executor.Tool{
		executor.NewTool(executor.Spec[absorbArguments]{
			Name:        "memory_absorb",
			Description: "Remember facts for later sessions. Repeats are skipped and secrets are refused. To correct a fact, give its id in supersedes, or reuse its key.",
			Access:      func(absorbArguments) executor.Access { return executor.Access{WritesState: state} },
			Run:         s.runAbsorb,
		}),
		executor.NewTool(executor.Spec[searchArguments]{
			Name:        "memory_search",
			Description: "Find remembered facts by their words, best match first.",
			Defaults:    searchArguments{TopK: defaultLimit},
			Access:      func(searchArguments) executor.Access { return executor.Access{ReadsState: state} },
			Run:         s.runSearch,
		}),
		executor.NewTool(executor.Spec[digestArguments]{
			Name:        "memory_digest",
			Description: "Recall the facts on a topic, the open todos and the newest facts.",
			Access:      func(digestArguments) executor.Access { return executor.Access{ReadsState: state} },
			Run:         s.runDigest,
		}),
	}
}

func (s *Store) runAbsorb(ctx context.Context, args absorbArguments) (string, error) {
	if len(args.Facts) == 0 || len(args.Facts) > maxFactsPerCall {
		return "", executor.Errorf(executor.InvalidArguments, "facts has %d items; it needs 1 to %d", len(args.Facts), maxFactsPerCall)
	}
	outcomes, err := s.Absorb(ctx, args.Scope, args.Facts...)
	if err != nil {
		return "", err
	}
	count, superseded := map[Status]int{}, 0
	for _, outcome := range outcomes {
		count[outcome.Status]++
		superseded += len(outcome.Superseded)
	}
	if count[Rejected] == len(outcomes) {
		return "", executor.Errorf(executor.InvalidArguments, "every fact was rejected; the first because %s", outcomes[0].Reason)
	}
	return encodeResult(struct {
		Stored     int       `json:"stored"`
		Duplicates int       `json:"duplicates"`
		Superseded int       `json:"superseded"`
		Rejected   int       `json:"rejected"`
		Outcomes   []Outcome `json:"outcomes"`
	}{count[Stored], count[Duplicate], superseded, count[Rejected], outcomes})
}

func (s *Store) runSearch(ctx context.Context, args searchArguments) (string, error) {
	if strings.TrimSpace(args.Query) == "" {
		return "", executor.Errorf(executor.InvalidArguments, "query is empty; give words to look for")
	}
	hits, err := s.Search(ctx, Query{Scope: args.Scope, Text: args.Query, Limit: args.TopK, IncludeSuperseded: args.IncludeSuperseded})
	if err != nil {
		return "", err
	}
	return encodeResult(struct {
		Count   int   `json:"count"`
		Results []Hit `json:"results"`
	}{len(hits), hits})
}

func (s *Store) runDigest(ctx context.Context, args digestArguments) (string, error) {
	digest, err := s.Digest(ctx, Query{Scope: args.Scope, Text: args.Topic})
	if err != nil {
		return "", err
	}
	return encodeResult(digest)
}

func encodeResult(result any) (string, error) {
	text, err := json.Marshal(result, jsontext.AllowInvalidUTF8(true))
	return string(text), err
}
