package scripted

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/bench/live/provider"
)

// A Script holds the model's replies for one conversation.
type Script struct {
	// Prompt selects the script: the initial user messages must contain it. If several scripts
	// match, the one with the longest Prompt is used.
	Prompt string
	// Turns holds the tool calls of each turn before Answer. The server assigns their IDs.
	Turns  [][]provider.Call
	Answer string
}

// selectScript returns the element of scripts that matches the initial prompt of r.
func selectScript(scripts []Script, r *provider.Request) (*Script, error) {
	var initialPrompt strings.Builder
	for _, m := range r.Messages {
		if m.Role == provider.Model {
			break
		}
		initialPrompt.WriteString(m.Text)
	}
	var best *Script
	for i, s := range scripts {
		if strings.Contains(initialPrompt.String(), s.Prompt) && (best == nil || len(s.Prompt) > len(best.Prompt)) {
			best = &scripts[i]
		}
	}
	if best == nil {
		return nil, errors.New("no script matches the first user message; send the workload's userMessage unchanged")
	}
	for _, c := range slices.Concat(best.Turns...) {
		if !slices.ContainsFunc(r.Tools, func(t provider.Tool) bool { return t.Name == c.Name }) {
			return nil, fmt.Errorf("the workload calls the tool %q, which the request does not declare", c.Name)
		}
	}
	return best, nil
}

// buildNextMessage returns the model's next message for r. It is stateless, so concurrent
// agents can share a script.
func (s *Script) buildNextMessage(r *provider.Request) provider.Message {
	turn := 0
	for _, m := range r.Messages {
		if len(m.Calls) > 0 {
			turn++
		}
	}
	if turn >= len(s.Turns) {
		return s.buildFinalMessage()
	}
	m := provider.Message{Role: provider.Model, Calls: slices.Clone(s.Turns[turn])}
	for i := range m.Calls {
		m.Calls[i].ID = fmt.Sprintf("call_%d_%d", turn+1, i+1)
	}
	m.Signature = computeSignature(turn, m.Calls[0].Name)
	return m
}

func (s *Script) buildFinalMessage() provider.Message {
	return provider.Message{Role: provider.Model, Text: s.Answer}
}

// computeSignature returns a thought signature for turn and tool. 64 hexadecimal digits are
// valid in every base64 alphabet, so clients can decode and re-encode it without loss.
func computeSignature(turn int, tool string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", turn, tool))
	return hex.EncodeToString(sum[:])
}

// computeUsage returns the token usage of request r and reply m: about one token per four
// characters, on every protocol.
func computeUsage(r *provider.Request, m provider.Message) cost.Usage {
	u := cost.Usage{Input: countTokens(r.System) + countTokens(string(r.OutputSchema)), Output: countMessageTokens(m)}
	for _, t := range r.Tools {
		u.Input += countTokens(t.Name) + countTokens(t.Description) + countTokens(string(t.Parameters))
	}
	for _, earlier := range r.Messages {
		u.Input += countMessageTokens(earlier)
	}
	return u
}

func countMessageTokens(m provider.Message) int64 {
	const framing = 4
	n := framing + countTokens(m.Text)
	for _, c := range m.Calls {
		n += countTokens(c.Name) + countTokens(string(c.Arguments))
	}
	for _, r := range m.Results {
		n += countTokens(r.Name) + countTokens(r.Content)
	}
	return n
}

// countTokens ignores white space in text, so that a client's JSON formatting does not affect
// the count.
func countTokens(text string) int64 {
	var n int64
	for i := range len(text) {
		if text[i] > ' ' {
			n++
		}
	}
	return (n + 3) / 4
}
