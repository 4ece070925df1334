package starter

import (
	"embed"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/semver"
)

const (
	action      = "org/fathom-bench"
	workflowDir = ".github/workflows"
)

//go:embed templates
var templates embed.FS

// A job holds the parameters of the benchmark workflow.
type job struct {
	steps []step
	// onHost selects the host action, for toolchains that the container lacks.
	onHost               bool
	dir, branch, version string
}

// A step runs a command, or uses an action with one input: a value, or a file of the project.
type step struct{ Run, Uses, Input, Value, File string }

// addStep keeps the first use of an action, since a second would replace its toolchain.
func (d *detection) addStep(s step) {
	if !slices.ContainsFunc(d.steps, func(other step) bool { return other.Uses == s.Uses && other.Run == s.Run }) {
		d.steps = append(d.steps, s)
	}
}

// newSetupStep returns a step that installs the toolchain version from the first of files
// found in dir or an ancestor, or else defaultVersion.
func (p project) newSetupStep(uses, input, defaultVersion, dir string, files ...string) step {
	for _, name := range files {
		if versionDir := p.findNearestDirectory(dir, name); versionDir != "" {
			return step{Uses: uses, Input: input + "-file", File: path.Join(versionDir, name)}
		}
	}
	return step{Uses: uses, Input: input, Value: defaultVersion}
}

// planWorkflows returns the benchmark workflow and the publishing workflow, with paths relative to root.
func planWorkflows(root string, j job) []File {
	existing := readWorkflows(root)
	benchmark, publisher := existing.benchmark, existing.publisher
	name, stem := "Benchmarks", "benchmarks"
	for n := 1; existing.usedNames[name] || existing.usedNames[stem] || existing.usedNames[stem+"-publish"]; n++ {
		stem = strings.TrimSuffix(fmt.Sprint("fathom-", n), "-1")
		name = stem
	}
	// Only a release has an image and programs to download.
	ref := "main"
	if semver.IsValid(j.version) && semver.Prerelease(j.version)+semver.Build(j.version) == "" {
		ref = semver.Major(j.version)
	}
	data := map[string]any{"Name": name, "Action": action, "Ref": ref, "Host": j.onHost, "Dir": j.dir, "Steps": j.steps}
	// + and ! are valid in a branch name, but are operators in GitHub's branch filters.
	data["Branch"] = strings.NewReplacer("+", `\+`, "!", `\!`).Replace(j.branch)

	if benchmark.Exists {
		data["Name"] = existing.benchmarkName
	} else {
		benchmark = File{Path: workflowDir + "/" + stem + ".yml", Content: renderTemplate("benchmarks.yml", data)}
	}
	if !publisher.Exists {
		publisher = File{Path: workflowDir + "/" + stem + "-publish.yml", Content: renderTemplate("publish.yml", data)}
	}
	return []File{benchmark, publisher}
}

// existingWorkflows describes the workflows that the repository already has.
type existingWorkflows struct {
	benchmark, publisher File
	benchmarkName        string
	// usedNames holds the names of unrelated workflows, and their file names without the extension.
	usedNames map[string]bool
}

func readWorkflows(root string) existingWorkflows {
	existing := existingWorkflows{usedNames: map[string]bool{}}
	usesAction := regexp.MustCompile(`(?im)^[\s-]*uses:\s*["']?` + action + `(/host)?@`)
	entries, _ := os.ReadDir(filepath.Join(root, workflowDir)) // the directory may not exist
	for _, entry := range entries {
		file, extension := workflowDir+"/"+entry.Name(), path.Ext(entry.Name())
		if extension != ".yml" && extension != ".yaml" {
			continue
		}
		text := readFilePrefix(filepath.Join(root, file))
		// GitHub uses the path as the name of an unnamed workflow.
		workflow := struct {
			Name string
			On   any
		}{Name: file}
		_ = yaml.Unmarshal([]byte(text), &workflow) // an invalid workflow still reserves its file name
		on := fmt.Sprint(workflow.On)
		switch {
		case usesAction.MatchString(text) && strings.Contains(on, "workflow_run"):
			existing.publisher = File{Path: file, Exists: true}
		case usesAction.MatchString(text) && strings.Contains(on, "pull_request"):
			existing.benchmark, existing.benchmarkName = File{Path: file, Exists: true}, workflow.Name
		default:
			existing.usedNames[workflow.Name], existing.usedNames[strings.ToLower(strings.TrimSuffix(entry.Name(), extension))] = true, true
		}
	}
	return existing
}

func renderTemplate(name string, data any) string {
	var text strings.Builder
	t := template.Must(template.New(name).Funcs(template.FuncMap{"yaml": formatYAMLScalar, "join": path.Join}).ParseFS(templates, "templates/"+name))
	if err := t.Execute(&text, data); err != nil {
		panic(err) // the templates are embedded, so this is a programming error
	}
	return strings.ReplaceAll(text.String(), "\r\n", "\n")
}

// formatYAMLScalar returns text unquoted if YAML parses it as the same string inside a flow sequence, and otherwise quoted.
func formatYAMLScalar(text string) string {
	var list []any
	if yaml.Unmarshal([]byte("["+text+"]"), &list) == nil && len(list) == 1 && list[0] == text {
		return text
	}
	return quoteString(text)
}
