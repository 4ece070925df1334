package checkout

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestResolveSubmoduleURL(t *testing.T) {
	for _, test := range []struct{ origin, url, expected string }{
		{"https://example.test/octo/app.git", "../lib.git", "https://example.test/octo/lib.git"},
		{"https://example.test/octo/app/", "../../other/lib", "https://example.test/other/lib"},
		{"git@example.test:octo/app", "./../../other/lib", "git@example.test:other/lib"},
		{"/src/app", "./lib", "/src/app/lib"},
		{"/src/app", "git@example.test:lib", "git@example.test:lib"},
		{"app", "../../../lib", "lib"},
	} {
		if actual := resolveSubmoduleURL(test.origin, test.url); actual != test.expected {
			t.Errorf("%+v: got %s", test, actual)
		}
	}
}

func TestExportReadsRemovedSubmoduleWithoutItsRemote(t *testing.T) {
	library, dir, output := t.TempDir(), t.TempDir(), t.TempDir()
	runSteps(t, library, "git init", "write lib.go 1", "git add .", "git commit -m one")
	runSteps(t, dir, "git init", "git -C . submodule add "+library+" library", "git commit -m one", "git rm library", "git commit -m two")
	if err := os.RemoveAll(library); err != nil {
		t.Fatal(err)
	}
	if err := must(Open(t.Context(), dir, os.Environ())).Export(t.Context(), "HEAD~1", output); err != nil {
		t.Fatal(err)
	}
	if content, err := os.ReadFile(filepath.Join(output, "library/lib.go")); string(content) != "1" {
		t.Errorf("got %q: %v", content, err)
	}
}

func FuzzParseLFSPointer(f *testing.F) {
	f.Add(strings.ReplaceAll(lfsPointer{strings.Repeat("ab", 32), 12}.String(), "\n", "\r\n"))
	f.Fuzz(func(t *testing.T, text string) {
		if pointer, ok := parseLFSPointer(text); ok {
			if reparsed, _ := parseLFSPointer(pointer.String()); reparsed != pointer || !filepath.IsLocal(pointer.getObjectPath("")) {
				t.Errorf("%q parses as %v, and then as %v", text, pointer, reparsed)
			}
		}
	})
}
