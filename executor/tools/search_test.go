package tools_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/fathom-bench/executor"
	"github.com/org/fathom-bench/executor/tools"
)

func TestGlobMatchesPaths(t *testing.T) {
	w := newWorkspace(t, tools.Options{Limits: tools.Limits{GlobPaths: 3}}, files{
		"a.go": "", "b.txt": "", "src/c.go": "", "src/deep/d.go": "", ".github/e.yml": "", ".git/f.yml": "",
	})
	for pattern, expected := range map[string]string{
		"*.go":              "a.go\n",
		"./[ab].*":          "a.go\nb.txt\n",
		"*/?.go":            "src/c.go\n",
		"src/**/*.go":       "src/c.go\nsrc/deep/d.go\n",
		"{a,src/deep/d}.go": "a.go\nsrc/deep/d.go\n",
		"src/c.go":          "src/c.go\n",
		"**/*.yml":          ".github/e.yml\n",
		w.dir + "/src/*":    "src/c.go\n",
		"missing/*":         "[no matching files]\n",
		"a.go/*":            "[no matching files]\n",
		"**":                ".github/e.yml\na.go\nb.txt\n[truncated: 3 of 5 matching files]\n",
	} {
		w.expectContent("glob", args{"pattern": pattern}, expected)
	}
	w.expectError("glob", args{"pattern": "[a"}, executor.InvalidArguments, "malformed")
	w.expectError("glob", args{"pattern": strings.Repeat("{a,b}", 30)}, executor.InvalidArguments, "limit")
}

func TestGrepFindsLines(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{
		"a.go": "one\ntwo end\r\n\nthree end", "dir/b.TXT": "\ufeffend\n", "dir/wide.txt": "\xff\xfee\x00n\x00d\x00",
		"binary": "end\n\x00", ".hidden": "end", "latin1": "caf\xe9", "long": strings.Repeat("é", 600),
	})
	w.expectContent("grep", args{"pattern": "end$"}, "a.go:2:two end\na.go:4:three end\ndir/b.TXT:1:end\ndir/wide.txt:1:end\n")
	w.expectContent("grep", args{"pattern": "(?i)^END", "extension": "txt"}, "dir/b.TXT:1:end\ndir/wide.txt:1:end\n")
	w.expectContent("grep", args{"pattern": "^$", "extension": "*.go"}, "a.go:3:\n")
	w.expectContent("grep", args{"pattern": "end", "path": "dir/b.TXT"}, "dir/b.TXT:1:end\n")
	w.expectContent("grep", args{"pattern": "end", "path": ".hidden"}, ".hidden:1:end\n")
	w.expectContent("grep", args{"pattern": "caf"}, "latin1:1:caf\uFFFD\n")
	w.expectContent("grep", args{"pattern": "é"}, "long:1:"+strings.Repeat("é", 500)+" [line truncated]\n")
	w.expectError("grep", args{"pattern": "("}, executor.InvalidArguments, "missing closing )")
	w.expectError("grep", args{"pattern": "x", "path": "missing"}, executor.NotFound, "missing")
}

func TestGrepReturnsTheFirstMatchesAndCountsAll(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, nil)
	for i := range 40 {
		w.writeFile(fmt.Sprintf("%02d/f", i), strings.Repeat("x\n", 7))
	}
	expected := concatGenerated(100, func(i int) string { return fmt.Sprintf("%02d/f:%d:x\n", i/7, i%7+1) })
	w.expectContent("grep", args{"pattern": "x"}, expected+"[truncated: 100 of 280 matching lines]\n")
}

func TestGrepReportsUnreadableFiles(t *testing.T) {
	w := newWorkspace(t, tools.Options{Limits: tools.Limits{FileBytes: 2}}, files{"dir/large": "xxx"})
	w.expectContent("grep", args{"pattern": "x"}, "[no matching lines]\n[1 not searched, such as dir/large: 3 bytes is over the limit of 2]\n")
}

func TestGrepAppliesIgnoreFiles(t *testing.T) {
	w := newWorkspace(t, tools.Options{}, files{
		".gitignore":     "# note\r\n*.log\r\n!keep.log\r\n/top\r\nout/\r\nsub/gen/**\r\n!sub/gen/kept\r\n",
		"sub/.gitignore": "/local\n!again.log\n",
	})
	for name := range strings.FieldsSeq("a.log keep.log top local out/f sub/top sub/out sub/local sub/b.log sub/again.log sub/gen/f sub/gen/kept") {
		w.writeFile(name, "@")
	}
	const below = "sub/again.log:1:@\nsub/out:1:@\nsub/top:1:@\nsub/gen/kept:1:@\n"
	w.expectContent("grep", args{"pattern": "@"}, "keep.log:1:@\nlocal:1:@\n"+below)
	w.expectContent("grep", args{"pattern": "@", "path": "sub"}, below)
	w.expectContent("grep", args{"pattern": "@", "path": "out"}, "out/f:1:@\n")
}
