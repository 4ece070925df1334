package suites

import (
	"strings"
	"unicode"

	"github.com/org/fathom-bench/internal/tomltable"
)

// A Spec is one [[suite]] table of fathom.toml, or the equivalent flags. It yields any number of suites.
type Spec struct {
	Kind Kind
	// Name is unique. It may be empty if [Descriptor.NamesOwnSuites] is set.
	Name string
	// Dir is the working directory, relative to the one in which fathom runs.
	Dir string
	// Env holds NAME=VALUE pairs, in which $NAME is not yet expanded.
	Env []string
	// Setup is a shell command that runs once on each side.
	Setup string
	// Values holds the string value of each key whose [Key.Read] is nil.
	Values map[string]string

	// Command is the shell command that the suite runs, if any, and Before runs untimed ahead of each run of it.
	// The pipeline redirects the paths in both, and checks that Command runs the side's own code.
	Command, Before string
	// Results is the path of a result file, relative to Dir.
	Results string
	// Packages and Tags select Go benchmarks. No packages means all.
	Packages []string
	Tags     string
	// Batches lists the tool calls for an MCP server.
	Batches []Batch
	// Workloads lists names and files of agent workloads. Harness has one harness file on each line.
	Workloads []string
	Harness   string
}

// HasCommand reports whether the spec's suites run a shell command.
func (s Spec) HasCommand() bool { return s.Command != "" }

// QualifyName returns the name of a suite that s yields: name, prefixed with s.Name if there is one.
func (s Spec) QualifyName(name string) string {
	if s.Name == "" || name == "" {
		return s.Name + name
	}
	return s.Name + "/" + name
}

// IsWithinName reports whether the suite name is prefix, or starts with prefix and a slash.
func IsWithinName(name, prefix string) bool { return strings.HasPrefix(name+"/", prefix+"/") }

// A Key is a key of a [[suite]] table.
type Key struct {
	// Name is in lower case.
	Name string
	// Read stores the value of key, which is Name in the file's letter case, in spec.
	// If Read is nil, the value must be a string and is stored in [Spec.Values].
	Read func(table tomltable.Table, key string, spec *Spec)
}

// newCommandKey returns a key whose value is [Spec.Command].
func newCommandKey(name string) Key {
	return Key{name, func(table tomltable.Table, key string, spec *Spec) { spec.Command = table.ReadString(key) }}
}

// SplitList splits list at commas and white space.
func SplitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// readList returns the items of key, whose value is a string or an array of strings.
func readList(table tomltable.Table, key string) []string {
	return SplitList(strings.Join(table.ReadStrings(key), ","))
}
