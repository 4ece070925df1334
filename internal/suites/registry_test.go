package suites

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/fathom-bench/internal/isolation"
	"github.com/org/fathom-bench/internal/workspace"
)

func TestRegistryHasUniqueKindsAndSelectingKeys(t *testing.T) {
	kinds, keys := map[Kind]bool{}, map[string]bool{"name": true, "dir": true, "env": true, "setup": true}
	for _, factory := range NewRegistry() {
		descriptor := factory.Describe()
		if descriptor.Kind == "" || kinds[descriptor.Kind] || len(descriptor.SelectingKeys) == 0 {
			t.Errorf("%T needs a unique Kind and a selecting key, got %+v", factory, descriptor)
		}
		kinds[descriptor.Kind] = true
		for _, key := range descriptor.SelectingKeys {
			if keys[key.Name] || key.Name != strings.ToLower(key.Name) {
				t.Errorf("%T: the key %q must be unique and in lower case", factory, key.Name)
			}
			keys[key.Name] = true
		}
	}
}

func TestGoSourceChangeDerivesOnlyCodeAndGeneratedFiles(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{"gen.go": "", "data.bin": "", "testdata/in.bin": "", "sub/data.bin": "", "sub/a.go": "//go:generate x\n"} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	suite := &goSuite{workspace: &workspace.Workspace{Root: root}}
	for _, test := range []struct {
		input, changed string
		expected       bool
	}{
		{"gen.go", "a.go", true},
		{"data.bin", "a.go", false},
		{"data.bin", isolation.UnknownSource, false},
		{"data.bin", "schema.sql", true},
		{"testdata/in.bin", "schema.sql", false},
		{"sub/data.bin", "a.go", true},
	} {
		if actual := suite.MayDeriveInput(test.input, []string{test.changed}); actual != test.expected {
			t.Errorf("%+v: got %v", test, actual)
		}
	}
}
