package scenario

import (
	"errors"
	"fmt"
	"strings"
)

const absorbedFacts = 100

// A vocabulary generates facts that share most of their words, as an agent's notes do.
type vocabulary struct{ companies, metrics, cities []string }

func newVocabulary() vocabulary {
	return vocabulary{
		strings.Fields(`Alder Birch Cedar Dogwood Elm Fir Ginkgo Hazel Ironwood Juniper
			Katsura Larch Maple Nutmeg Oak Pine Quince Rowan Spruce Tupelo`),
		strings.Fields("revenue profit debt payroll inventory royalties dividends exports imports reserves grants rent"),
		strings.Fields("Oslo Lima Accra Hanoi Quito Perth Porto Osaka Tunis Dakar"),
	}
}

// generateFact returns fact i, and a five-word query that matches only that fact.
func (v vocabulary) generateFact(i int) (sentence, query string) {
	company, metric, city := v.companies[i%len(v.companies)], v.metrics[(7*i+3)%len(v.metrics)], v.cities[(3*i+1)%len(v.cities)]
	year, filing := 2019+i%7, fmt.Sprintf("F%08d", i)
	return fmt.Sprintf("%s reported %s of %d million in %s for %d, in filing %s.", company, metric, 13*i%997+2, city, year, filing),
		fmt.Sprintln(company, metric, city, year, filing)
}

type absorbResult struct{ Stored, Duplicates int }

// newAbsorbStep returns a step that stores count facts from index first, and the size of their text.
func (v vocabulary) newAbsorbStep(first, count int, check func(absorbResult) error) (step, int) {
	facts, size := make([]arguments, count), 0
	for i := range facts {
		sentence, _ := v.generateFact(first + i)
		facts[i], size = arguments{"content": sentence}, size+len(sentence)
	}
	return newStep("memory_absorb", arguments{"facts": facts}, checkJSON(check)), size
}

func (v vocabulary) newSetupBatch(first, count int) (*setupBatch, int) {
	// A program may have kept the facts from an earlier session.
	absorb, size := v.newAbsorbStep(first, count, func(a absorbResult) error { return checkEqual("stored plus duplicates", a.Stored+a.Duplicates, count) })
	return &setupBatch{[]step{absorb}}, size
}

// newSearchSteps returns five queries whose answers are spread evenly over a store with the given number of facts.
func (v vocabulary) newSearchSteps(facts int) (steps []step) {
	type hit struct{ Content string }
	for i := facts/5 - 1; i < facts; i += facts/5 - 3 {
		sentence, query := v.generateFact(i)
		steps = append(steps, newStep("memory_search", arguments{"query": strings.TrimSpace(query), "top_k": 5},
			checkJSON(func(answer struct{ Results []hit }) error {
				if len(answer.Results) == 0 {
					return errors.New("it has no results")
				}
				return checkEqual("the best result", answer.Results[0].Content, sentence)
			})))
	}
	return steps
}

// createMemoryWorkloads orders the workloads that add facts last, so that the others run on stores of the stated
// size.
func createMemoryWorkloads(*fixtureDirectory) []*workload {
	const small, large = 1000, 10_000
	v := newVocabulary()
	first, firstSize := v.newSetupBatch(0, small)
	rest, restSize := v.newSetupBatch(small, large-small)
	sentence, topic := v.generateFact(small / 2)
	digest := newStep("memory_digest", arguments{"topic": strings.TrimSpace(topic)}, checkContains([]string{sentence}))
	absorbKnown, size := v.newAbsorbStep(0, absorbedFacts, func(a absorbResult) error {
		return checkEqual("the outcome", a, absorbResult{Duplicates: absorbedFacts})
	})
	createAbsorbNewBatch := func(serial int) []step {
		absorb, _ := v.newAbsorbStep(large+serial*absorbedFacts, absorbedFacts, func(a absorbResult) error {
			return checkEqual("the outcome", a, absorbResult{Stored: absorbedFacts})
		})
		return []step{absorb}
	}
	return []*workload{
		{name: "5-searches-of-1000", batch: newConstantBatch(v.newSearchSteps(small)...), setup: []*setupBatch{first}, inputBytes: firstSize, repeats: 5, overlapCopies: 1},
		{name: "digest-of-1000", batch: newConstantBatch(digest), setup: []*setupBatch{first}, inputBytes: firstSize, repeats: 10, overlapCopies: 2},
		{name: "5-searches-of-10000", batch: newConstantBatch(v.newSearchSteps(large)...), setup: []*setupBatch{first, rest}, inputBytes: firstSize + restSize, repeats: 2},
		{name: "absorb-100-again", batch: newConstantBatch(absorbKnown), setup: []*setupBatch{first}, inputBytes: size},
		{name: "absorb-100-new", batch: createAbsorbNewBatch, setup: []*setupBatch{first}, inputBytes: size},
	}
}
