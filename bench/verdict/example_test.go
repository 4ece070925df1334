package verdict_test

import (
	"fmt"
	"slices"

	"github.com/org/fathom-bench/bench/verdict"
)

func ExampleVerdict_Severity() {
	verdicts := []verdict.Verdict{verdict.Unchanged, verdict.Regressed, "unknown", verdict.Failed, verdict.Removed}
	slices.SortFunc(verdicts, func(a, b verdict.Verdict) int { return b.Severity() - a.Severity() })
	fmt.Println(verdicts)
	// Output: [failed regressed unknown removed unchanged]
}
