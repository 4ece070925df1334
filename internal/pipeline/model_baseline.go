package pipeline

import (
	"fmt"
	"slices"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/baseline"
	"github.com/org/fathom-bench/internal/config"
)

func getModelKey(c config.Config) string { return c.Live.Provider + "/" + c.Live.ModelName() }

// isSameModel reports whether usage, which may be nil, is of the provider and the model that c selects.
func isSameModel(c config.Config, usage *bench.Live) bool {
	return usage != nil && usage.Provider+"/"+usage.Model == getModelKey(c)
}

// describeModelMismatch returns the predicate of a sentence about a baseline that used another provider or model than c.
func describeModelMismatch(c config.Config, saved *bench.Live) string {
	description := fmt.Sprintf("ran its workloads on %s/%s, which cannot be compared with %s", saved.Provider, saved.Model, getModelKey(c))
	if c.Live.Model == "" && c.Live.Provider == saved.Provider {
		description += ", the provider's default model in this version of fathom"
	}
	return description
}

// checkSameModel returns an error if the run calls a model, and saved, the baseline name, used another.
func (p *plan) checkSameModel(name string, saved *baseline.Baseline) error {
	if !p.callsModel() || saved.Live == nil || isSameModel(p.Config, saved.Live) {
		return nil
	}
	return fmt.Errorf("baseline %q %s; pass --provider %s --model %s if that model is still served, or save a baseline under another name",
		name, describeModelMismatch(p.Config, saved.Live), saved.Live.Provider, saved.Live.Model)
}

// checkSameModelInAllParts applies checkSameModel to each part of saved, which may be nil, so that one history never mixes models.
func (p *plan) checkSameModelInAllParts(name string, saved *baseline.Baseline) error {
	if saved == nil {
		return nil
	}
	for _, part := range saved.SplitByCode() {
		if err := p.checkSameModel(name, part); err != nil {
			return err
		}
	}
	return nil
}

// dropOtherModelResults returns stored, which may be nil, without its workload results if they are from another model.
func (p *plan) dropOtherModelResults(stored *baseline.Baseline) *baseline.Baseline {
	if stored == nil || stored.Live == nil || isSameModel(p.Config, stored.Live) {
		return stored
	}
	p.addModelNote(fmt.Sprintf("The stored baseline %s, so its workload results are not used.", describeModelMismatch(p.Config, stored.Live)))
	filtered := *stored
	filtered.Results.Results = slices.DeleteFunc(slices.Clone(stored.Results.Results), func(r bench.Result) bool { return r.Framework != "" })
	return &filtered
}
