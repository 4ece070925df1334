package tools

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// maxInnerSearches limits the :has, descendant and ~ steps inside one pair of parentheses. Each
// multiplies the number of nodes that cascadia visits for one element.
const maxInnerSearches = 2

// A selector is the concatenated steps of a selector list. cascadia matches each step, which is a
// compound selector. selectElements evaluates the combinators in one pass, because cascadia takes
// exponential time on them.
type selector []step

type step struct {
	cascadia.Matcher
	// combinator relates this step to the previous one. ',' starts a new selector of the list.
	combinator byte
}

// getSelectorTokenPattern returns the tokenizer for selectors. Group 1 is an explicit combinator,
// and group 2 is whitespace that acts as the descendant combinator.
var getSelectorTokenPattern = sync.OnceValue(func() *regexp.Regexp {
	const space = `(?:[ \t\r\n\f]|/\*.*?\*/)`
	return regexp.MustCompile(`(?s)\\[[:xdigit:]]{1,6}(?:\r\n|\s)?|\\.|"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|` +
		space + `*([,>+~])` + space + `*|(` + space + `+)|[\w-]*\(` + space + `*|` + space + `*\)|.`)
})

func parseSelector(text string) (steps selector, err error) {
	if len(text) > maxSelectorBytes {
		return nil, newArgumentError("selector is longer than the limit of %d bytes", maxSelectorBytes)
	}
	if _, err := cascadia.ParseGroup(text); err != nil {
		return nil, newArgumentError("selector %q: %w", text, err)
	}
	var compound strings.Builder
	var open []string
	combinator, searches := byte(','), 0
	for _, token := range getSelectorTokenPattern().FindAllStringSubmatch(text+",", -1) {
		nextCombinator, word := token[1], strings.ToLower(strings.TrimSpace(token[0]))
		if token[2] != "" {
			nextCombinator = " "
		}
		switch {
		case nextCombinator != "" && len(open) == 0 && compound.Len() > 0:
			matcher, err := cascadia.Parse(compound.String())
			if err != nil {
				return nil, newArgumentError("selector %q: %w", text, err)
			}
			steps, combinator, searches = append(steps, step{matcher, combinator}), nextCombinator[0], 0
			compound.Reset()
			continue
		case nextCombinator != "" && len(open) == 0:
			continue
		case nextCombinator == "," && len(open) == 1:
			searches = strings.Count(open[0], "has(")
		case (nextCombinator == " " || nextCombinator == "~") && slices.Contains([]string{"has(", "haschild(", "not(", "is(", "where("}, open[len(open)-1]):
			searches++
		case word == "[" || (strings.HasSuffix(word, "(") && word[0] != '\\'):
			if len(open) == 0 {
				searches = 0
			}
			open, searches = append(open, word), searches+strings.Count(word, "has(")
		case (word == "]" || word == ")") && len(open) > 0:
			open = open[:len(open)-1]
		}
		if searches > maxInnerSearches {
			return nil, newArgumentError("selector %q searches more than %d times inside one pair of parentheses; use > there, or fewer steps", text, maxInnerSearches)
		}
		compound.WriteString(token[0])
	}
	if compound.Len() > 0 {
		return nil, newArgumentError("selector %q has unbalanced brackets or quotes", text)
	}
	return steps, nil
}

// selectElements returns the elements that match steps, in document order. One step can take
// superlinear time, so it checks ctx after each element.
func (p page) selectElements(ctx context.Context, steps selector) (matches []*html.Node, err error) {
	n := len(steps)
	// Each slice records, for every step, whether an element in that relation matched the selector
	// up to that step.
	type level struct{ ancestor, parent, earlier, previous, self []bool }
	var levels []level
	var visit func(parent *html.Node, depth int)
	getLevel := func(depth int) level {
		if depth == len(levels) {
			all := make([]bool, 5*n)
			levels = append(levels, level{all[:n], all[n : 2*n], all[2*n : 3*n], all[3*n : 4*n], all[4*n:]})
		}
		return levels[depth]
	}
	visit = func(parent *html.Node, depth int) {
		current, child := getLevel(depth), getLevel(depth+1)
		clear(current.earlier)
		clear(current.previous)
		for node := parent.FirstChild; node != nil && err == nil; node = node.NextSibling {
			if node.Type != html.ElementNode {
				continue
			}
			selected := false
			for i, s := range steps {
				joined := s.combinator == ',' || (s.combinator == ' ' && current.ancestor[i-1]) || (s.combinator == '>' && current.parent[i-1]) ||
					(s.combinator == '~' && current.earlier[i-1]) || (s.combinator == '+' && current.previous[i-1])
				current.self[i] = joined && s.Match(node)
				selected = selected || (current.self[i] && (i == n-1 || steps[i+1].combinator == ','))
			}
			if selected {
				matches = append(matches, node)
			}
			for i, matched := range current.self {
				current.previous[i], current.earlier[i] = matched, current.earlier[i] || matched
				child.parent[i], child.ancestor[i] = matched, current.ancestor[i] || matched
			}
			if err = ctx.Err(); node.FirstChild != nil {
				visit(node, depth+1)
			}
		}
	}
	visit(p.root, 0)
	return matches, err
}
