package fspath

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestIsWithinComparesWholeElements(t *testing.T) {
	root := filepath.FromSlash("/a/b")
	for path, expected := range map[string]bool{"/a/b": true, "/a/b/c": true, "/a/bc": false, "/a": false} {
		if actual := IsWithin(root, filepath.FromSlash(path)); actual != expected {
			t.Errorf("IsWithin(%q, %q) = %v, expected %v", root, path, actual, expected)
		}
	}
	if IsWithin("", root) {
		t.Error("an empty directory contains a path")
	}
}

func TestGetRelativeNamesOmitsOutsidePaths(t *testing.T) {
	root := t.TempDir()
	actual := GetRelativeNames(root, filepath.Join(root, "a", "b"), filepath.Dir(root), root+"2")
	if expected := []string{"a/b"}; !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
