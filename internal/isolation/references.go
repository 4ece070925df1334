package isolation

import (
	"bytes"
	"cmp"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/workspace"
)

// A fileReference is a word that names a file, in a command or in one of the scripts that it runs.
type fileReference struct {
	word, file string
	// script is the file that contains word, or "" for the command itself.
	script string
	// isExecuted is set if word is the first word of a command.
	isExecuted bool
}

// findFileReferences returns the files that command may use in env. It only
// reads text, so it has both false positives and false negatives.
func findFileReferences(env *workspace.Environment, command string) (references []fileReference) {
	const maxScripts, maxDirectories = 100, 8
	directories, visited := []string{env.Dir}, map[string]bool{}
	var scanText func(text, script string)
	scanText = func(text, script string) {
		isShell := script == "" || isShellScript(script, text)
		for word, isExecuted := range splitShellWords(text) {
			path := expandWord(env, word)
			if !isShell && !filepath.IsAbs(word) {
				continue
			}
			files := findMatchingFiles(path, directories)
			if script != "" && isShell { // as in $(dirname $0)/other.sh
				files = append(files, findMatchingFiles(filepath.Base(path), []string{filepath.Dir(script)})...)
			}
			if isShell && (isExecuted || script == "") && filepath.Base(path) == path {
				if program := env.FindProgram(path); program != "" {
					files = slices.Concat(files, []string{program}, findMatchingFiles(getTaskFilePattern(path), directories))
				}
			}
			for _, file := range files {
				references = append(references, fileReference{word, file, script, isExecuted})
				if visited[file] || len(visited) == maxScripts || !fspath.IsWithin(env.SideDirectory, file) {
					continue
				}
				visited[file] = true
				if info, err := os.Stat(file); err == nil && info.IsDir() && len(directories) < maxDirectories {
					directories = append(directories, file) // the command may change to it
				} else if !slices.Contains([]string{".md", ".rst", ".txt", ".log", ".csv"}, filepath.Ext(file)) && filepath.Base(file) != "Dockerfile" {
					scanText(readSmallTextFile(file), file)
				}
			}
		}
	}
	scanText(command, "")
	return references
}

// getTaskFilePattern returns a glob for the file from which tool reads the commands to run, or "".
func getTaskFilePattern(tool string) string {
	switch tool {
	case "make":
		return "*[Mm]akefile"
	case "just":
		return "[Jj]ustfile"
	case "npm", "pnpm", "yarn", "bun":
		return "package.json"
	case "pytest":
		return "conftest.py"
	}
	return ""
}

func isShellScript(file, content string) bool {
	name := strings.ToLower(filepath.Base(file))
	return slices.Contains([]string{".sh", ".bash", ".mk", ".cmd", ".bat"}, filepath.Ext(name)) ||
		slices.Contains([]string{"makefile", "gnumakefile", "justfile", "package.json"}, name) || strings.HasSuffix(parseShebang(content), "sh")
}

// parseShebang returns the #! line of script without its options, or "".
func parseShebang(script string) string {
	if !strings.HasPrefix(script, "#!") {
		return ""
	}
	line, _, _ := strings.Cut(script, "\n")
	line, _, _ = strings.Cut(line, " -")
	return strings.TrimSpace(line)
}

// splitShellWords yields each word of text, and whether it starts a command. A word that could be a
// list or a nested command is followed by its fields. text need not be valid shell syntax: it may
// be a Makefile, a batch file or source code.
func splitShellWords(text string) iter.Seq2[string, bool] {
	tokenPattern := regexp.MustCompile(`[;&|(` + "`" + `]|(?:"[^"]*"|'[^']*'|\\ |[^\s"'<>|&;()` + "`" + `])+`)
	unquoter := strings.NewReplacer(`\ `, " ", `"`, "", `'`, "")
	isSeparator := func(r rune) bool { return strings.ContainsRune(" \t=,;&|[]"+string(filepath.ListSeparator), r) }
	return func(yield func(string, bool) bool) {
		for line := range strings.Lines(text) {
			startsCommand := true
			for _, token := range tokenPattern.FindAllString(line, -1) {
				if token[0] == '#' || token == "//" {
					break
				}
				if len(token) == 1 && strings.ContainsAny(token, ";&|(`") {
					startsCommand = true
					continue
				}
				word := strings.TrimPrefix(unquoter.Replace(token), "@")
				if !yield(word, startsCommand) {
					return
				}
				for field := range strings.FieldsFuncSeq(word, isSeparator) {
					if field != word && !yield(field, false) {
						return
					}
				}
				startsCommand = startsCommand && (strings.Contains(word, "=") || slices.Contains([]string{"env", "exec", "time", "nice"}, word))
			}
		}
	}
}

// expandWord expands ~ and env's variables in word. An unset variable is kept, so that $DIR/app does not become /app.
func expandWord(env *workspace.Environment, word string) string {
	if rest, ok := strings.CutPrefix(word, "~/"); ok {
		word = "$HOME/" + rest
	}
	return os.Expand(word, func(name string) string { return cmp.Or(env.Getenv(name), "$"+name) })
}

// findMatchingFiles returns the files that pattern, a path or a glob, names relative to any of directories.
func findMatchingFiles(pattern string, directories []string) (files []string) {
	const maxMatches = 20
	if filepath.IsAbs(pattern) {
		directories = []string{""}
	}
	for _, directory := range directories {
		file := filepath.Join(directory, pattern)
		if pattern != "" && fspath.Exists(file) {
			files = append(files, file)
		} else if strings.ContainsAny(pattern, "*?[") && strings.Trim(pattern, "*/") != "" {
			matches, _ := filepath.Glob(file) // a malformed pattern matches nothing
			files = append(files, matches[:min(len(matches), maxMatches)]...)
		}
	}
	return files
}

// readSmallTextFile returns the content of file, or "" if it is unreadable, binary or too large to be a script.
func readSmallTextFile(file string) string {
	const maxBytes = 64 << 10
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return ""
	}
	content, err := os.ReadFile(file)
	if err != nil || bytes.IndexByte(content, 0) >= 0 {
		return ""
	}
	return string(content)
}
