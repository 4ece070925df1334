//go:build acceptance

package workflow

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestStepWritesWhatTheToolkitWrites(t *testing.T) {
	texts := []string{"plain", "", "100% of %0A", "a\r\nb\nc\r", "::error::x, y: z", "##[error]x", "é 🙂 <b>|`", "k<<EOF\nEOF", "  padded\t\n"}
	const input = "INPUT_GITHUB-TOKEN= padded value\n"

	// captureOutput returns the log and files of a step, with each output's random delimiter made the same.
	captureOutput := func(run func(env []string) (log string)) []string {
		output, summary := filepath.Join(t.TempDir(), "output"), filepath.Join(t.TempDir(), "summary")
		for _, name := range []string{output, summary} {
			if err := os.WriteFile(name, nil, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		all := []string{run([]string{"GITHUB_OUTPUT=" + output, "GITHUB_STEP_SUMMARY=" + summary, input})}
		for _, name := range []string{output, summary} {
			content, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			text := string(content)
			for _, match := range regexp.MustCompile(`(?m)^name<<(.+)$`).FindAllStringSubmatch(text, -1) {
				text = strings.ReplaceAll(text, match[1], "DELIMITER")
			}
			all = append(all, text)
		}
		return all
	}

	expected := captureOutput(func(env []string) string {
		list, _ := json.Marshal(texts)
		node := exec.Command("node", "--input-type=module", "--eval", `
			import * as core from "@actions/core";
			for (const text of [...JSON.parse(process.argv[1]), core.getInput("github-token")]) {
				for (const command of [core.setSecret, core.notice, core.warning, core.error]) command(text);
				core.setOutput("name", text);
				await core.summary.addRaw(text).write();
			}`, string(list))
		node.Dir, node.Env, node.Stderr = "../../../.ci/node", append(os.Environ(), env...), t.Output()
		log, err := node.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(log)
	})
	got := captureOutput(func(env []string) string {
		var log strings.Builder
		s := NewStep(env, &log)
		for _, text := range append(texts, s.GetInput("github-token")) {
			s.emitCommand("add-mask", text)
			s.Noticef("%s", text)
			s.Warnf("%s", text)
			s.Errorf("%s", text)
			if err := s.SetOutput("name", text); err != nil {
				t.Fatal(err)
			}
			if err := s.AppendSummary(text); err != nil {
				t.Fatal(err)
			}
		}
		return log.String()
	})
	if diff := cmp.Diff(expected, got); diff != "" {
		t.Errorf("log, outputs and summary (-@actions/core +ours):\n%s", diff)
	}
}
