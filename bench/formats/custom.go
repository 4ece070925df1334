package formats

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Custom is the custom JSON of github-action-benchmark.
const Custom Format = "github-action-benchmark"

// isCustom detects the JSON of github-action-benchmark's customSmallerIsBetter and customBiggerIsBetter.
func isCustom(value gjson.Result) bool {
	return value.IsArray() && hasPaths(value, "0.name") && getFirstPresent(value, "0.value", "0.unit").Exists()
}

func parseCustom(c *collector, file gjson.Result) {
	for _, entry := range iterateChildren(file) {
		id, value, unit := benchmarkID{name: strings.TrimSpace(entry.Get("name").String())}, entry.Get("value"), entry.Get("unit").Str
		if value.Type == gjson.String { // shell scripts often quote numbers
			c.addTextSample(value.Index, id, strings.Trim(c.getSourceText(value), `" `), unit)
		} else {
			c.addJSONSample(id, value, c.getUnit(unit))
		}
	}
}
