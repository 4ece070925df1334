package gotest

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAssessImpactClassifiesChangedFiles(t *testing.T) {
	t.Parallel()
	base := createProject(t, "reach.txtar", Options{})
	// formatImpacts returns one letter for each of the packages embeds, pure, reads and starts.
	formatImpacts := func(head []*Suite, file string) (impacts string) {
		for i, s := range head {
			impacts += map[Impact]string{Unaffected: "-", AffectedIfOpened: "o", Affected: "A"}[AssessImpact(base[i], s, []string{file})]
		}
		return impacts
	}
	for file, expected := range map[string]string{
		"README.md":                "--oo",
		".github/workflows/ci.yml": "--oo",
		"embeds/banner.md":         "A-oo",
		"fixtures/large.json":      "--AA",
		"lib/libfast.so":           "--AA",
		"other/testdata/page.md":   "--AA",
		"cmd/tool/main.go":         "--oo",
		"shared/shared.go":         "-Aoo",
		"shared/shared_test.go":    "--oo",
		"pure/pure_test.go":        "-Aoo",
		"pure/default.pgo":         "AAAA",
	} {
		if got := formatImpacts(base, file); got != expected {
			t.Errorf("%s: got %s, expected %s", file, got, expected)
		}
	}
	for name, edit := range map[string][]string{
		"another language version": {"go.mod", "module example.com/m\n\ngo 1.23\n"},
		"another GODEBUG":          {"go.mod", "module example.com/m\n\ngo 1.24\n\ngodebug panicnil=1\n"},
		"a new file":               {"shared/more.go", "package shared\n"},
	} {
		if got := formatImpacts(createProject(t, "reach.txtar", Options{}, edit...), edit[0]); got[1] != 'A' {
			t.Errorf("%s: got %s, expected package pure to be affected", name, got)
		}
	}
}

func TestFingerprintCoversOnlyBenchmarkAndHelpers(t *testing.T) {
	getFingerprint := func(code string) string {
		file := filepath.Join(t.TempDir(), "a_test.go")
		if err := os.WriteFile(file, []byte("package a\n"+code), 0o600); err != nil {
			t.Fatal(err)
		}
		functions, err := parseBenchmarkFunctions([]string{file})
		if err != nil || len(functions) != 1 {
			t.Fatal(functions, err)
		}
		return functions[0].source
	}
	original := getFingerprint("func BenchmarkA(b *testing.B) { run(b, 1) }\nfunc run(b *testing.B, n int) { work(n) }\nfunc work(int) {}")
	if getFingerprint("var size = 1\nfunc BenchmarkA(b *testing.B) { work(size) }") == getFingerprint("var size = 4\nfunc BenchmarkA(b *testing.B) { work(size) }") {
		t.Error("another input is the same source")
	}
	for code, same := range map[string]bool{
		"// Why.\r\nfunc BenchmarkA(b *testing.B) {\r\n\trun(b, // one\r\n1,\r\n)\r\n}\r\nfunc run(b *testing.B, n int) { work(n) }": true,
		"func BenchmarkA(b *testing.B) { run(b, 1) }\nfunc run(b *testing.B, n int) { work(n) }\nfunc work(int) { slower() }":        true,
		"func BenchmarkA(b *testing.B) { run(b, 2) }\nfunc run(b *testing.B, n int) { work(n) }":                                     false,
		"func BenchmarkA(b *testing.B) { run(b, 1) }\nfunc run(b *testing.B, n int) { work(n * 2) }":                                 false,
	} {
		if got := getFingerprint(code) == original; got != same {
			t.Errorf("same is %t for %q", got, code)
		}
	}
}
