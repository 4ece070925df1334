//go:build acceptance && linux

package endtoend

import (
	"os"
	"strings"
	"testing"
)

func TestTabCompletesInRealShells(t *testing.T) {
	t.Parallel()
	for shellCommand, installLine := range map[string]string{
		"bash --norc":      `eval "$(fathom completion bash)"`,
		"zsh --no-rcs":     `autoload -U compinit; compinit -u -D; eval "$(fathom completion zsh)"`,
		"fish --no-config": `set fish_autosuggestion_enabled 0; fathom completion fish | source`,
	} {
		t.Run(shellCommand, func(t *testing.T) {
			t.Parallel()
			// Not t.TempDir: a shell may still write there as it is killed.
			dir, err := os.MkdirTemp("", "fathom-shell-")
			if err != nil {
				t.Fatal(err)
			}
			defer os.RemoveAll(dir)
			writeFiles(t, dir, "calls.db", "", "results.txt", "BenchmarkA 1 5 ns/op\n")
			runScript(t, dir, `git init --quiet --initial-branch='fix;it' && git commit --quiet --allow-empty --message first
				fathom bench --results results.txt --save-baseline nightly`)
			runTmux := func(args ...string) string {
				return runScript(t, dir, `HOME=$PWD tmux -S socket -f /dev/null "$@"`, args...)
			}
			waitForText := func(text string) {
				// Bash escapes commas, which does not change the argument.
				readScreen := func() string { return strings.ReplaceAll(runTmux("capture-pane", "-p"), `\,`, ",") }
				if !waitUntil(func() bool { return strings.Contains(readScreen(), text) }) {
					t.Fatalf("%q did not appear:\n%s", text, readScreen())
				}
			}
			runTmux("new-session", "-d", "-x", "200", shellCommand)
			defer runTmux("kill-server")
			runTmux("send-keys", installLine+`; printf 'is %s\n' ready`, "Enter")
			waitForText("is ready")
			for keys, expected := range map[string]string{
				"fathom compa\t--tole\t":                                    "fathom compare --tolerance",
				"fathom bench --output ma\t":                                "--output markdown",
				"fathom bench --fail-on=n\t":                                "--fail-on=never",
				"fathom bench --scenario mixed,disp\t":                      "mixed,dispatch",
				`fathom bench --scenario mixed\,dispatch,parallel-i` + "\t": "dispatch,parallel-io",
				"fathom compare --base fi\t":                                `--base fix\;it`,
				"fathom stats cal\t":                                        "stats calls.db",
				"fathom bench --check-regression nig\t":                     "--check-regression nightly",
				"fathom bench --setup 'true && touch executed' --warm\t":    "--warmup",
				"fathom bench > resu\t":                                     "> results.txt",
			} {
				runTmux("send-keys", "C-u", keys)
				waitForText(expected)
			}
			// cobra's scripts pass the command line to eval.
			for _, name := range []string{"executed", "resu"} {
				if _, err := os.Stat(dir + "/" + name); err == nil {
					t.Errorf("Tab executed part of the command line, and created %s", name)
				}
			}
		})
	}
}
