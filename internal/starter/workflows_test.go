package starter

import (
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWorkflowsMatchExamples(t *testing.T) {
	for _, f := range planWorkflows(t.TempDir(), job{dir: ".", branch: "main"}) {
		expected := strings.ReplaceAll(readFilePrefix("../../examples/workflows/"+path.Base(f.Path)), "\r\n", "\n")
		if diff := cmp.Diff(expected, f.Content); diff != "" {
			t.Errorf("%s (-examples/workflows +templates):\n%s", f.Path, diff)
		}
	}
}

func TestOnlyAReleaseUsesTheMajorTag(t *testing.T) {
	for version, ref := range map[string]string{
		"v1.4.2": "v1", "v1.5.0-rc.1": "main", "v1.4.2+dirty": "main", "v0.0.0-20260101000000-abcdef123456": "main", "(devel)": "main",
	} {
		for _, f := range planWorkflows(t.TempDir(), job{dir: ".", branch: "main", version: version}) {
			if !strings.HasSuffix(f.Content, "@"+ref+"\n") {
				t.Errorf("%s writes:\n%s", version, f.Content)
			}
		}
	}
}

func TestFormatYAMLScalarQuotesAmbiguousText(t *testing.T) {
	for text, expected := range map[string]string{"release/v2": "release/v2", "1.10": `"1.10"`, "true": `"true"`, "a,b": `"a,b"`, "#1": `"#1"`, "a]": `"a]"`, "{a}": `"{a}"`} {
		if actual := formatYAMLScalar(text); actual != expected {
			t.Errorf("%s is written as %s", text, actual)
		}
	}
}
