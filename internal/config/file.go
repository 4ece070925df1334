package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/suites"
	"github.com/org/fathom-bench/internal/textfile"
	"github.com/org/fathom-bench/internal/tomltable"
)

// maxFileBytes bounds fathom.toml.
const maxFileBytes = 256 << 10

// A file is the parsed content of fathom.toml.
type file struct {
	settings []setting
	suites   []suites.Spec
	rules    bench.Rules
}

// Load returns the configuration in dir's file, overridden by c's flags or inputs.
// The file must exist only if the config option names it.
func (c Config) Load(dir string) (Config, error) {
	name := c.File
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	f, err := os.Open(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && (c.File == DefaultFile && !c.IsGiven("config")):
		return c.applyFile(file{})
	case errors.Is(err, fs.ErrNotExist):
		return c, fmt.Errorf("config: there is no file %s", c.File)
	case err != nil:
		return c, err
	}
	defer f.Close()
	return c.Parse(f)
}

// Parse returns the configuration that r contains as TOML, overridden by c's flags or inputs.
func (c Config) Parse(r io.Reader) (Config, error) {
	content, err := textfile.Read(r, maxFileBytes)
	if err != nil {
		return c, fmt.Errorf("%s: %w", c.File, err)
	}
	if len(content) > maxFileBytes {
		return c, fmt.Errorf("%s: larger than the %d KiB that it may be", c.File, maxFileBytes>>10)
	}
	top, err := tomltable.Parse(content, c.File, explainTopLevelKey)
	if err != nil {
		return c, err
	}
	f := readFile(top, c.Registry)
	if err := top.Err(); err != nil {
		return c, err
	}
	return c.applyFile(f)
}

func readFile(top tomltable.Table, registry suites.Registry) (f file) {
	readers := map[string]func(string){
		"suite": func(key string) {
			for _, t := range top.ReadTables(key, "[[suite]]") {
				f.suites = append(f.suites, readSuite(t, registry))
			}
		},
		"rule": func(key string) {
			for _, t := range top.ReadTables(key, "[[rule]]") {
				f.rules = append(f.rules, readRule(t))
			}
		},
	}
	for _, option := range ListOptions() {
		if option.EntryPoints&File != 0 {
			readers[option.Name] = func(key string) {
				for _, value := range readOption(top, key, option) {
					f.settings = append(f.settings, setting{option, value, top.GetPosition(key) + ": " + option.Name})
				}
			}
		}
	}
	top.ReadKeys(readers, func(name string) string {
		if slices.ContainsFunc(ListOptions(), func(o Option) bool { return o.Name == name }) {
			return "belongs to one run, not to the repository; give it as a flag or an input"
		}
		return ""
	})
	return f
}

// readOption returns the value of key as it would be written after the option's flag.
func readOption(t tomltable.Table, key string, option Option) []string {
	switch option.Placeholder {
	case "":
		return []string{strconv.FormatBool(t.ReadBool(key))}
	case "N", "PERCENT", "USD", "DURATION":
		if text, ok := t.ReadNumber(key); ok {
			return []string{text}
		}
		return nil
	case "PACKAGES", "TAGS", "NAMES":
		return []string{strings.Join(t.ReadStrings(key), ",")}
	}
	return []string{t.ReadString(key)}
}

// explainTopLevelKey returns the error text for name if it is a top-level key that appears below a table header, and otherwise "".
func explainTopLevelKey(name string) string {
	if slices.ContainsFunc(ListOptions(), func(o Option) bool { return o.Name == name && o.EntryPoints&File != 0 }) {
		return "applies to the whole run; move it above the first [[suite]] or [[rule]]"
	}
	return ""
}
