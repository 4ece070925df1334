package formats

import (
	"cmp"
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/host"
	"github.com/org/fathom-bench/internal/jsonerror"
)

// Fathom is the JSON of fathom bench, or a saved baseline.
const Fathom Format = "fathom"

// baselineVersion is the newest supported version of a saved baseline, which is a superset of the results format.
const baselineVersion = 2

const comparisonInputMessage = "this is a comparison; give the results of one side, as fathom bench writes them"

func isFathom(value gjson.Result) bool {
	return value.Get("schema").Type == gjson.Number && getFirstPresent(value, "results", "rows", "host").Exists()
}

func parseFathom(c *collector, file gjson.Result) {
	c.checkVersion(file.Get("schema"), bench.Schema, "fathom result")
	c.checkVersion(file.Get("version"), baselineVersion, "baseline")
	if hasPaths(file, "rows") {
		c.recordParseError(file.Index, comparisonInputMessage)
	}
	c.decodeJSON(file.Get("host"), &c.file.Host)
	for _, run := range iterateChildren(file.Get("retained")) {
		var other host.Record
		c.decodeJSON(run.Get("host"), &other)
		if _, isComparable := other.Comparable(c.file.Host); !isComparable {
			c.file.Host.CPU = "several machines" // matches no real CPU name
		}
	}
	c.decodeJSON(file.Get("live"), &c.file.Live)
	c.file.Commit = file.Get("commit").Str
	for _, value := range iterateChildren(file.Get("failures")) {
		var f bench.Failure
		c.decodeJSON(value, &f)
		c.recordFailureWithCode(benchmarkID{suite: f.Suite, name: f.Name}, cmp.Or(f.ReasonCode, bench.ReasonRunFailed), f.Reason+"\n"+f.Output)
	}
	for _, value := range iterateChildren(file.Get("results")) {
		var r struct {
			Suite        string            `json:"suite"`
			Source       string            `json:"source"`
			Termination  bench.Termination `json:"termination"`
			Intermittent bool              `json:"intermittent"`
			VoidCount    int               `json:"void_count"`
			bench.Metric
		}
		c.decodeJSON(value, &r)
		if r.Better = cmp.Or(r.Better, bench.Lower); r.Better != bench.Lower && r.Better != bench.Higher {
			c.recordParseError(value.Index, `%.200q has "better": %.40q, which should be "lower" or "higher"`, r.Name, r.Better)
		}
		id := benchmarkID{suite: r.Suite, name: r.Name}
		u := &unit{
			written: r.Unit, name: r.Unit, factor: 1, better: r.Better, kind: cmp.Or(r.Kind, bench.Noisy),
			floor: r.Floor, mode: r.Mode, anyHost: r.AnyHost, isSigned: c.getUnit(r.Unit).isSigned,
		}
		c.addJSONSamples(id, value.Get("samples"), gjson.Result{}, value.Get("value"), u)
		b := c.getBenchmark(id)
		b.framework, b.fingerprint = r.Framework, r.Source
		b.termination, b.isIntermittent, b.voidCount = r.Termination, b.isIntermittent || r.Intermittent, r.VoidCount
	}
}

func (c *collector) decodeJSON(value gjson.Result, target any) {
	if !value.Exists() {
		return
	}
	if err := json.Unmarshal([]byte(value.Raw), target); err != nil {
		c.recordParseError(value.Index, "not usable as fathom's results: %v", jsonerror.Explain(err, ""))
	}
}

func (c *collector) checkVersion(version gjson.Result, supported int, formatName string) {
	if version.Num > float64(supported) {
		c.recordParseError(version.Index, "%s format %s is newer than this fathom, which reads up to %d; upgrade fathom", formatName, version.Raw, supported)
	}
}
