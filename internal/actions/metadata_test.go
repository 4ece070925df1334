package actions

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/org/fathom-bench/internal/config"
)

var update = flag.Bool("update", false, "rewrite action.yml and host/action.yml")

type declaration struct{ Description, Default string }

func readMetadata(t *testing.T) (inputs, outputs map[string]declaration) {
	var metadata struct{ Inputs, Outputs map[string]declaration }
	if err := yaml.Unmarshal([]byte(readFile(t, "action.yml")), &metadata); err != nil {
		t.Fatal(err)
	}
	return metadata.Inputs, metadata.Outputs
}

func readFile(t *testing.T, name string) string {
	content, err := os.ReadFile("../../" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestOptionsAreInputs(t *testing.T) {
	var generated strings.Builder
	for _, option := range config.ListOptions() {
		if option.EntryPoints&config.Action == 0 {
			continue
		}
		help := strings.ToUpper(option.Help[:1]) + option.Help[1:]
		if option.Default != "" {
			help += " (default " + option.Default + ")"
		}
		fmt.Fprintf(&generated, "  %s:\n    description: %q\n", option.Name, help)
	}
	const start, end = "override fathom.toml.\n", "\noutputs:\n"
	got := readFile(t, "action.yml")
	head, rest, _ := strings.Cut(got, start)
	_, tail, _ := strings.Cut(rest, end)
	expected := head + start + generated.String() + end + tail
	if !*update {
		if diff := cmp.Diff(expected, got); diff != "" {
			t.Errorf("action.yml is out of date; run this test with -update (-expected +got):\n%s", diff)
		}
		return
	}
	if err := os.WriteFile("../../action.yml", []byte(expected), 0o644); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("go", "generate", "../../host").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestDeclaredOutputsAreThoseSet(t *testing.T) {
	p := newProject(t)
	job := p.newPullRequestJob()
	p.runStep(job, newUnchangedPipeline(), 0)
	_, outputs := readMetadata(t)
	if diff := cmp.Diff(slices.Sorted(maps.Keys(job.ReadOutputs())), slices.Sorted(maps.Keys(outputs))); diff != "" {
		t.Errorf("action.yml (-expected +got):\n%s", diff)
	}
}

func TestDocsListActionInputsAndOutputs(t *testing.T) {
	inputs, outputs := readMetadata(t)
	for _, option := range config.ListOptions() {
		delete(inputs, option.Name)
	}
	maps.Copy(inputs, outputs)
	manual := readFile(t, "docs/action.md")
	for name := range inputs {
		if !strings.Contains(manual, "\n| `"+name+"` |") {
			t.Errorf("docs/action.md has no row for %s", name)
		}
	}
}
