package actions

import (
	"fmt"
	"testing"

	"github.com/org/fathom-bench/bench/verdict"
)

// BenchmarkOwnShare times a whole step on loopback, with a pipeline that measures nothing.
func BenchmarkOwnShare(b *testing.B) {
	for _, rows := range []int{50, 5000} {
		for _, event := range []string{"push", "pull_request"} {
			b.Run(fmt.Sprintf("%s/%d-rows", event, rows), func(b *testing.B) {
				p, s := createProject(b), &fakePipeline{verdict: verdict.Regressed, rowCount: rows}
				p.runStep(p.NewPushJob("main"), s, 0)
				for b.Loop() {
					b.StopTimer()
					job, code := p.NewPushJob("main"), 0
					if event == "pull_request" {
						job, code = p.newPullRequestJob(), 1
					}
					b.StartTimer()
					e := p.runStep(job, s, code)
					assertContains(b, e.log, "Using the baseline of", "Uploaded the artifact")
					if warnings := e.commands["warning"]; warnings != nil {
						b.Fatal(warnings)
					}
				}
			})
		}
	}
}
