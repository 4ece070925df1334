package formats

import (
	"slices"

	"github.com/tidwall/gjson"
)

// Hyperfine is the JSON of hyperfine.
const Hyperfine Format = "hyperfine"

func isHyperfine(value gjson.Result) bool { return hasPaths(value, "results.0.command") }

func parseHyperfine(c *collector, file gjson.Result) {
	for _, r := range iterateChildren(file.Get("results")) {
		id := benchmarkID{name: r.Get("command").Str + formatParameters(r.Get("parameters"))}
		codes := r.Get("exit_codes").Array()
		switch i := slices.IndexFunc(codes, func(code gjson.Result) bool { return code.Type != gjson.Number || code.Num != 0 }); {
		case i < 0:
			c.addJSONSamples(id, r.Get("times"), gjson.Result{}, getFirstPresent(r, "median", "mean"), c.getUnit("s"))
		case codes[i].Type == gjson.Number:
			c.recordFailure(id, "exited with status "+codes[i].Raw)
		default:
			c.recordFailure(id, "was ended by a signal")
		}
	}
}
