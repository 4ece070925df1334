package document

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFormatQuantityScalesToUnitPrefix(t *testing.T) {
	for _, test := range []struct {
		v              float64
		unit, expected string
	}{
		{0, "ns", "0 ns"}, {0.312, "ns", "0.312 ns"}, {1, "ns", "1.00 ns"}, {1234567, "ns", "1.23 ms"}, {4e12, "ns", "4,000 s"},
		{1000, "B/op", "1,000 B"}, {3 << 20, "B", "3.00 MiB"}, {2048, "B/s", "2.00 KiB/s"}, {1500, "MB/s", "1,500 MB/s"},
		{1, "allocs/op", "1 alloc"}, {0.25, "allocs/op", "0.25 allocs"}, {1004, "allocs/op", "1,004 allocs"},
		{-123456, "items/s", "-123k items/s"}, {-120, "", "-120"}, {1e300, "x", "1e+300 x"}, {math.NaN(), "ns", "NaN ns"},
		{2048, "bytes", "2.00 KiB"}, {0.00003126, "USD", "$0.0000313"}, {0.05, "USD", "$0.05"}, {12, "USD", "$12.00"},
	} {
		if actual := FormatQuantity(test.v, test.unit).String(); actual != test.expected {
			t.Errorf("%g %s: got %q, expected %q", test.v, test.unit, actual, test.expected)
		}
	}
}

func TestExcerptOutputNeverTruncatesInsideToken(t *testing.T) {
	const token = "zq0123456789abcdefghijklmnopqrstuvwxyzqz"
	for padding := range MaxNameLength {
		line := ExcerptOutput(strings.Repeat("x", padding)+" "+token+" "+strings.Repeat("y", MaxNameLength-padding), 1)[0]
		if rest := strings.ReplaceAll(line, token, ""); strings.ContainsAny(rest, "zq") || len([]rune(line)) > MaxNameLength+1 {
			t.Fatalf("padding %d: got %q", padding, line)
		}
	}
}

func TestEscapeControlsNeutralizesTerminalAndWorkflowCommands(t *testing.T) {
	for input, expected := range map[string]string{
		"plain 日本語": "plain 日本語", "\x1b[2J": `\x1b[2J`, "a\nb": `a\nb`, "\u202e": `\u202e`,
		"::error::x": `\::error::x`, "a ::error": `a \::error`, "##[group]": `##\[group]`, "std::vector": "std::vector",
	} {
		if actual := EscapeControls(input); actual != expected {
			t.Errorf("EscapeControls(%q) = %q, expected %q", input, actual, expected)
		}
	}
}

func TestJoinSkipsEmptyPartsAndPreservesSpanKinds(t *testing.T) {
	actual := Join(", ", NewCode(""), NewCode("a"), nil, NewProse(" b \n c "))
	expected := Text{{Content: "a", Kind: CodeSpan}, {Content: ", "}, {Content: "b c", Kind: ProseSpan}}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func TestAddSectionSkipsSectionWithoutEntries(t *testing.T) {
	var d Document
	d.AddSection(Section{Title: NewLiteral("empty")})
	d.AddSection(Section{Table: Table{OmittedRows: 2}})
	d.AddSection(Section{Figure: Timeline{}})
	if len(d.Sections) != 2 || d.Sections[0].CountEntries() != 2 {
		t.Errorf("got %+v, expected the table and the figure", d.Sections)
	}
}

func TestFindUsedColumnsIncludesContinuationLines(t *testing.T) {
	table := Table{Columns: make([]Column, 4)}
	table.AddRow(nil, nil, NewLiteral("a"), nil)
	table.AddContinuation(nil, nil, nil, NewLiteral("b"))
	if diff := cmp.Diff([]int{0, 2, 3}, table.FindUsedColumns()); diff != "" {
		t.Error(diff)
	}
}

func TestComputeRangeIgnoresNonFiniteValuesAndAppliesMinSpan(t *testing.T) {
	for expected, values := range map[Range][]float64{
		{0, 1}: {math.NaN(), 0}, {10, 50}: {50, math.Inf(1), 10}, {90, 110}: {100, 100},
	} {
		if actual := ComputeRange(values, 0.2); actual != expected {
			t.Errorf("ComputeRange(%v) = %v, expected %v", values, actual, expected)
		}
	}
}

func TestListTicksReturnsRoundValuesInRange(t *testing.T) {
	if diff := cmp.Diff([]float64{20, 40, 60, 80}, Range{13, 97}.ListTicks(5)); diff != "" {
		t.Error(diff)
	}
}
