package workflow

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/fathom-bench/internal/github/githubtest"
)

func FuzzLogTextCannotInjectCommands(f *testing.F) {
	f.Add("::error::a", "100%0A\r\n::error::b")
	f.Add("no newline ##[error]c", "##[error]d")
	f.Add("\r::stop-commands::x\n", "")
	f.Fuzz(func(t *testing.T, text, message string) {
		var log strings.Builder
		s := NewStep(nil, &log)
		_, _ = io.WriteString(s, text)
		s.Noticef("%s", message)
		_, _ = io.WriteString(s, text)
		s.Close()
		if diff := cmp.Diff(map[string][]string{"notice": {message}}, githubtest.ParseCommands(t, log.String())); diff != "" {
			t.Errorf("commands (-expected +got):\n%s", diff)
		}
	})
}

func TestOutputKeepsAnyText(t *testing.T) {
	repo := githubtest.New(t).NewRepo(githubtest.Repository)
	repo.Commit("main", "a", "1")
	job := repo.NewPushJob("main")
	expected := map[string]string{"base": "a\nverdict=pass\nx<<y\n"}
	if err := NewStep(job.Env(), io.Discard).SetOutput("base", expected["base"]); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(expected, job.ReadOutputs()); diff != "" {
		t.Errorf("outputs (-expected +got):\n%s", diff)
	}
}
