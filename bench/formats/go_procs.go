package formats

import (
	"slices"
	"strconv"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/internal/textfield"
)

// trimProcsSuffix moves the GOMAXPROCS suffix from the benchmark names to the host record, so that names match
// across machines. A suffix that some names lack is kept.
func (p *goParser) trimProcsSuffix() {
	if len(p.benchmarks) == 0 {
		return
	}
	procsSuffix := getProcsSuffix(p.benchmarks[0].name)
	isShared, hasUnsuffixedName := procsSuffix != "", false
	for _, b := range p.benchmarks {
		suffix := getProcsSuffix(b.name)
		isShared, hasUnsuffixedName = isShared && suffix == procsSuffix, hasUnsuffixedName || suffix == ""
	}
	if !isShared {
		// go test adds no suffix if GOMAXPROCS is 1, so -cpu 1,2 prints each name with and without one.
		hasSeveralCounts := slices.ContainsFunc(p.benchmarks, func(b *benchmark) bool {
			suffix := getProcsSuffix(b.name)
			return suffix != "" && p.byID[benchmarkID{suite: b.suite, name: strings.TrimSuffix(b.name, suffix)}] != nil
		})
		if hasUnsuffixedName && !hasSeveralCounts {
			p.file.Host.Cores = 1
		}
		return
	}
	p.file.procsSuffix = procsSuffix
	p.file.Host.Cores, _ = strconv.ParseFloat(procsSuffix[1:], 64) // getProcsSuffix accepts only digits
	for _, b := range p.benchmarks {
		b.name = strings.TrimSuffix(b.name, procsSuffix)
	}
	seen := map[benchmarkID]bool{}
	p.file.Failures = slices.DeleteFunc(p.file.Failures, func(f bench.Failure) bool {
		id := benchmarkID{suite: f.Suite, name: strings.TrimSuffix(f.Name, procsSuffix)}
		isDuplicate := seen[id]
		seen[id] = true
		return isDuplicate
	})
	for i, f := range p.file.Failures {
		p.file.Failures[i].Name = strings.TrimSuffix(f.Name, procsSuffix)
	}
}

// getProcsSuffix returns the numeric suffix of name, such as "-8", or "".
func getProcsSuffix(name string) string {
	if i := strings.LastIndexByte(name, '-'); i >= 0 && textfield.IsCount(name[i+1:]) && len(name)-i <= len("-9999") {
		return name[i:]
	}
	return ""
}
