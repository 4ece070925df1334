package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/pflag"

	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live/cost"
	"github.com/org/fathom-bench/internal/config"
)

// A snippet is a code block or a command line, with its location in the documentation.
type snippet struct{ location, text string }

// findCodeBlocks returns the documentation's code blocks whose language tag matches the regular expression language.
func findCodeBlocks(t *testing.T, language string) (all []snippet) {
	pages, err := doublestar.FilepathGlob("../../{README.md,docs/*.md,examples/*.md,examples/*/*.md}")
	if err != nil {
		t.Fatal(err)
	}
	languagePattern := regexp.MustCompile("^(?:" + language + ")$")
	for _, page := range pages {
		content, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		text := strings.ReplaceAll(string(content), "\r\n", "\n")
		for _, match := range regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$").FindAllStringSubmatchIndex(text, -1) {
			if languagePattern.MatchString(text[match[2]:match[3]]) {
				all = append(all, snippet{fmt.Sprint(page, ":", 1+strings.Count(text[:match[0]], "\n")), text[match[4]:match[5]]})
			}
		}
	}
	if len(all) == 0 {
		t.Fatalf("the documentation has no %s code block", language)
	}
	return all
}

// listDocumentedCommands returns the arguments of each fathom command in the documentation's
// shell blocks and in the examples of --help, up to a comment, pipe or redirection.
func listDocumentedCommands(t *testing.T) (all []snippet) {
	sources := findCodeBlocks(t, "sh|bash|console")
	for _, cmd := range newRootCommand(console{}).Commands() {
		sources = append(sources, snippet{cmd.Name() + " --help", cmd.Example})
	}
	command := regexp.MustCompile(`(?m)(?:^ *|\$ |\| |&& |\$\(|bisect run |go run \./cmd/)fathom((?: ` + shellWord + `)+)`)
	for _, source := range sources {
		for _, match := range command.FindAllStringSubmatch(regexp.MustCompile(` *\\\n *`).ReplaceAllString(source.text, " "), -1) {
			all = append(all, snippet{source.location, strings.TrimSpace(match[1])})
		}
	}
	return all
}

const shellWord = `(?:'[^']*'|"[^"]*"|\$\([^)]*\)|[^\s'"|&;<>#()])+`

// splitArguments splits the command line p as a shell would, and removes the quotes.
func (p snippet) splitArguments() (args []string) {
	for _, word := range regexp.MustCompile(shellWord).FindAllString(p.text, -1) {
		args = append(args, regexp.MustCompile(`'([^']*)'|"([^"]*)"`).ReplaceAllString(word, "$1$2"))
	}
	return args
}

// parseCommandLine parses args with the flags of the command that they name, without running it.
func parseCommandLine(args []string) (*pflag.FlagSet, error) {
	cmd, flagArgs, err := newRootCommand(console{}).Find(args)
	if err == nil {
		cmd.InitDefaultHelpFlag()
		cmd.InitDefaultVersionFlag()
		err = cmd.ParseFlags(flagArgs)
	}
	return cmd.Flags(), err
}

func TestDocumentedCommandsHaveRealFlags(t *testing.T) {
	for _, command := range listDocumentedCommands(t) {
		if _, err := parseCommandLine(command.splitArguments()); err != nil {
			t.Errorf("%s: fathom %s: %v", command.location, command.text, err)
		}
	}
}

func TestDocumentedConfigsAreValid(t *testing.T) {
	for _, block := range findCodeBlocks(t, "toml") {
		file := filepath.Join(t.TempDir(), "block.toml")
		err := os.WriteFile(file, []byte(block.text), 0o644)
		switch {
		case err != nil:
		case strings.Contains(block.text, "[models."):
			err = cost.Builtin().Load(file)
		case strings.Contains(block.text, "\nargs = "):
			_, err = ebp.Load(filepath.Split(file))
		default:
			_, err = config.NewDefault().Parse(strings.NewReader(block.text))
		}
		if err != nil {
			t.Errorf("%s: %v", block.location, err)
		}
	}
}
