package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/bench/internal/textfield"
)

// A section is the output of one test binary: header lines, results and a closing line.

// parsePackageLine parses a header, unit, crash or closing line, and ignores any other line.
func (s *goStream) parsePackageLine(offset int, line string) {
	switch key, value := textfield.Cut(line); {
	case key == "pkg:" && !strings.Contains(value, " "):
		s.checkNoPendingResult()
		s.beginSection(offset, key)
		if !s.isInHeader {
			s.closePackage(s.pkg)
		}
		s.pkg = value
	case key == "goos:":
		s.beginSection(offset, key)
		s.file.Host.OS = value
	case key == "goarch:":
		s.file.Host.Arch = value
	case key == "cpu:" && s.isInHeader:
		s.cpuNames[value] = true
	case line == "side: base" && s.isInHeader:
		s.recordParseError(offset, comparisonInputMessage)
	case key == "Unit":
		s.parseUnitMetadata(strings.Fields(value))
	case key == "panic:" || strings.HasPrefix(line, "fatal error: "):
		s.crashLine = cmp.Or(s.crashLine, line)
	case line == "PASS" || key == "ok" && strings.Contains(line, "\t"):
		s.checkNoPendingResult()
		if s.terminateSection(); key == "ok" {
			s.closePackage(s.pkg)
		}
	case line == "FAIL" || strings.HasPrefix(line, "FAIL\t"):
		s.parsePackageFailure(value)
	}
}

// parseUnitMetadata applies the fields after "Unit" in a line such as "Unit hits better=higher assume=exact".
func (s *goStream) parseUnitMetadata(fields []string) {
	for _, field := range fields {
		switch field {
		case "better=higher":
			s.getUnit(fields[0]).better = bench.Higher
		case "better=lower":
			s.getUnit(fields[0]).better = bench.Lower
		case "assume=exact":
			s.getUnit(fields[0]).kind = bench.Count
		}
	}
}

// parsePackageFailure parses rest, the text after "FAIL": empty, or a package and a duration or "[build failed]".
func (s *goStream) parsePackageFailure(rest string) {
	pkg, detail := textfield.Cut(rest)
	switch {
	case strings.HasPrefix(detail, "["):
		s.bufferFailure("", bench.ReasonBuildFailed, strings.Trim(detail, "[]"))
	case s.pendingName != "" || s.crashLine != "":
		s.bufferFailure(cmp.Or(s.pendingName, s.startedName), bench.ReasonRunFailed, cmp.Or(s.crashLine, "did not finish"))
	case len(s.failures) == 0 && (pkg != "" || len(s.file.Failures) == 0):
		s.bufferFailure("", bench.ReasonRunFailed, "failed")
	}
	if s.terminateSection(); pkg != "" {
		s.closePackage(pkg)
	}
}

// bufferFailure adds a failure of benchmark name, unless the previous failure is one of its sub-benchmarks.
func (s *goStream) bufferFailure(name string, code bench.ReasonCode, reason string) {
	if n := len(s.failures); n == 0 || !strings.HasPrefix(s.failures[n-1].Name, name+"/") {
		s.failures = append(s.failures, bench.Failure{Name: name, Reason: reason, ReasonCode: code})
	}
	s.pendingName, s.crashLine = "", ""
}

func (s *goStream) isInSection() bool { return s.hasOpenResults || len(s.headerKeys) > 0 }

// beginSection handles the header line at offset. It marks the previous section
// as unterminated if that has results, or already has a line with key.
func (s *goStream) beginSection(offset int, key string) {
	if s.hasOpenResults || slices.Contains(s.headerKeys, key) {
		s.endSection(max(0, offset-1), false)
		s.closePackage(s.pkg)
		s.headerKeys = nil
	}
	s.headerKeys = append(s.headerKeys, key)
}

// terminateSection handles a closing line: "PASS", "FAIL" or "ok".
func (s *goStream) terminateSection() {
	if s.isInSection() {
		s.endSection(0, true)
	}
	s.hasOpenResults, s.headerKeys = false, nil
}

// closePackage records the buffered failures under pkg, and resets the per-package state.
func (s *goStream) closePackage(pkg string) {
	for _, f := range s.failures {
		s.recordFailureWithCode(benchmarkID{suite: pkg, name: f.Name}, f.ReasonCode, f.Reason)
	}
	s.pkg, s.failures, s.crashLine, s.hasOpenResults, s.isInHeader = s.eventPackage, nil, "", false, true
}
