package ebp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"github.com/org/fathom-bench/internal/jsonerror"
	"github.com/org/fathom-bench/internal/textfile"
)

const (
	// fileSchema is the newest version of the harness file.
	fileSchema   = 1
	maxFileBytes = 1 << 20
)

// A Harness is a program that runs workloads on one framework.
type Harness struct {
	Name string
	// Command is run with Args and the workload file, without a shell.
	Command string
	Args    []string
	// Env holds KEY=VALUE pairs. Nothing in them is expanded.
	Env []string
	Dir string
}

// A harnessEntry is the serialized form of a [Harness].
type harnessEntry struct {
	Name    string   `json:"name" toml:"name"`
	Command string   `json:"command" toml:"command"`
	Args    []string `json:"args" toml:"args"`
	// Env is a table, or a list of pairs.
	Env        any    `json:"env" toml:"env"`
	WorkingDir string `json:"workingDir" toml:"workingDir"`
}

// A harnessFile has one harness at the top level, a list of harnesses, or both.
type harnessFile struct {
	Schema int `json:"schema" toml:"schema"`
	harnessEntry
	Frameworks []harnessEntry `json:"frameworks" toml:"frameworks"`
}

// Load reads the harness file at path, which may be relative to dir. A workingDir is relative
// to the file's directory in TOML, and to dir in adk-bench's JSON format.
func Load(dir, path string) ([]Harness, error) {
	fullPath := resolvePath(dir, path)
	opened, err := os.Open(fullPath)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	defer opened.Close()
	data, err := textfile.Read(opened, maxFileBytes)
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: a harness file may be up to %d MiB", path, maxFileBytes>>20)
	}
	var f harnessFile
	if strings.EqualFold(filepath.Ext(path), ".json") || bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		err = f.decodeJSON(data)
	} else if err = textfile.CheckTOML(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else {
		dir, err = filepath.Dir(fullPath), f.decodeTOML(data)
	}
	if f.Schema > fileSchema {
		return nil, fmt.Errorf("%s: schema %d is newer than this fathom, which reads %d", path, f.Schema, fileSchema)
	}
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	harnesses, err := f.buildHarnesses(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return harnesses, nil
}

func resolvePath(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// decodeJSON decodes data into f. Its errors start with a line number.
func (f *harnessFile) decodeJSON(data []byte) error {
	err := json.Unmarshal(data, f)
	line := textfile.FindJSONErrorLine(data, err)
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%d: this is not valid JSON: %w", line, err)
	}
	if typeError, ok := errors.AsType[*jsonerror.TypeError](jsonerror.Explain(err, "")); ok {
		return fmt.Errorf(`%d: %w; write {"frameworks": [{"name": "NAME", "command": "PROGRAM", "args": ["ARG"]}]}`, line, typeError)
	}
	return err
}

// decodeTOML decodes data into f. Its errors start with a line number.
func (f *harnessFile) decodeTOML(data []byte) error {
	err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(f)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("%d: there is no key %q; a harness has name, command, args, env and workingDir, at the top or under [[frameworks]]",
			line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	line := 1
	if invalid, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = invalid.Position()
	}
	if err != nil {
		return fmt.Errorf("%d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return nil
}

func (f *harnessFile) buildHarnesses(dir string) (all []Harness, err error) {
	entries := f.Frameworks
	if f.Name != "" || f.Command != "" {
		entries = slices.Insert(entries, 0, f.harnessEntry)
	}
	if len(entries) == 0 {
		return nil, errors.New("it names no harness; give a name and a command, or a list of frameworks")
	}
	seen := map[string]bool{}
	for i, e := range entries {
		h := Harness{Name: strings.TrimSpace(e.Name), Command: strings.TrimSpace(e.Command), Args: e.Args, Dir: resolvePath(dir, e.WorkingDir)}
		switch {
		case h.Name == "":
			return nil, fmt.Errorf("framework %d has no name", i+1)
		case strings.ContainsRune(h.Name, '/') || strings.ContainsFunc(h.Name, unicode.IsControl):
			return nil, fmt.Errorf("the name %q must contain no slash or control character", h.Name)
		case seen[h.Name]:
			return nil, fmt.Errorf("two frameworks are named %q", h.Name)
		case h.Command == "":
			return nil, fmt.Errorf("framework %q has no command", h.Name)
		}
		if h.Env, err = parseEnvironment(e.Env); err != nil {
			return nil, fmt.Errorf("framework %q: %w", h.Name, err)
		}
		seen[h.Name], all = true, append(all, h)
	}
	return all, nil
}

func parseEnvironment(env any) (all []string, err error) {
	// The error omits the values, which may be secrets.
	invalidErr := errors.New("env must be a table of strings, or a list of [KEY, VALUE] pairs of strings")
	var pairs []any
	switch env := env.(type) {
	case nil:
	case []any:
		pairs = env
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(env)) {
			pairs = append(pairs, []any{name, env[name]})
		}
	default:
		return nil, invalidErr
	}
	for _, item := range pairs {
		pair, _ := item.([]any)
		if len(pair) != 2 {
			return nil, invalidErr
		}
		name, _ := pair[0].(string)
		value, isString := pair[1].(string)
		if name == "" || !isString {
			return nil, invalidErr
		}
		all = append(all, name+"="+value)
	}
	return all, nil
}
