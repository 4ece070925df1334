package scenario

import (
	"regexp"
	"testing"

	"github.com/org/fathom-bench/executor/protocol"
)

func TestEveryCheckRejectsEmptyOrAlteredResult(t *testing.T) {
	digits := regexp.MustCompile(`[0-9]`)
	for _, scenario := range listScenarios() {
		s := &suite{scenario: scenario, opts: Options{Temp: t.TempDir()}}
		c, err := s.startExecutor(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, workloadCase := range s.cases {
			if workloadCase.mode != protocol.Parallel {
				continue
			}
			var steps []step
			for _, f := range workloadCase.setup {
				steps = append(steps, f.steps...)
			}
			steps = append(steps, workloadCase.batch(1)...)
			reply, err := c.runBatch(t.Context(), workloadCase.mode, steps)
			if err != nil {
				t.Fatal(err)
			}
			for i, step := range steps {
				if step.Name == "file_write" { // checked on disk
					continue
				}
				for _, wrong := range []string{"", "{}", digits.ReplaceAllString(reply.Results[i].Content, "7")} {
					if step.check(wrong) == nil {
						t.Errorf("%s/%s: %s passes with %.80q", s.name, workloadCase.name, step.Name, wrong)
					}
				}
			}
		}
		c.stop()
	}
}
