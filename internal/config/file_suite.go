package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/fathom-bench/internal/suites"
	"github.com/org/fathom-bench/internal/tomltable"
)

// readSuite reads a [[suite]] table. It accepts the keys that are common to all kinds, and those of the kinds in registry.
func readSuite(table tomltable.Table, registry suites.Registry) (spec suites.Spec) {
	readers := map[string]func(string){
		"name":  func(key string) { spec.Name = table.ReadString(key) },
		"setup": func(key string) { spec.Setup = table.ReadString(key) },
		"env":   func(key string) { spec.Env = readEnv(table.ReadTable(key)) },
		"dir": func(key string) {
			if spec.Dir = filepath.FromSlash(table.ReadString(key)); spec.Dir != "" && !filepath.IsLocal(spec.Dir) {
				table.Errorf(key, "dir %q is not in or below this directory; each side has its own copy of it", spec.Dir)
			}
		},
	}
	selected := findSelectedKinds(table, registry)
	var kindKeys, selectingNames []string
	for _, factory := range registry {
		descriptor := factory.Describe()
		for _, key := range descriptor.SelectingKeys {
			selectingNames = append(selectingNames, key.Name)
		}
		for _, key := range slices.Concat(descriptor.SelectingKeys, descriptor.OptionalKeys) {
			// If two kinds have a key of the same name, the selected kind reads it.
			if readers[key.Name] == nil || (len(selected) > 0 && selected[0].Kind == descriptor.Kind) {
				readers[key.Name], kindKeys = newKeyReader(table, key, &spec), append(kindKeys, key.Name)
			}
		}
	}
	table.ReadKeys(readers, func(name string) string {
		if name == "tolerance" {
			return "belongs above the first [[suite]], or in a [[rule]] that matches this suite's name"
		}
		return explainTopLevelKey(name)
	})
	switch last := len(selectingNames) - 1; {
	case table.Err() != nil: // a misspelled key would cause the errors below too
	case len(selected) == 0:
		table.Errorf("", "this suite selects nothing; give it one of %s or %s", strings.Join(selectingNames[:last], ", "), selectingNames[last])
	case len(selected) > 1:
		table.Errorf("", "this suite has both %s and %s; give each its own [[suite]]", selected[0].Kind, selected[1].Kind)
	default:
		spec.Kind = selected[0].Kind
		for _, key := range table.ListKeys() {
			if slices.Contains(kindKeys, strings.ToLower(key)) && !hasKey(selected[0].SelectingKeys, key) && !hasKey(selected[0].OptionalKeys, key) {
				table.Errorf(key, "%s does nothing in a suite of the kind %s", key, spec.Kind)
			}
		}
		if validator, ok := registry.FindFactory(spec.Kind).(suites.SpecValidator); ok {
			if err := validator.ValidateSpec(spec); err != nil {
				table.Errorf("", "%v", err)
			}
		}
	}
	return spec
}

// findSelectedKinds returns the kinds that the keys of table select, sorted by name.
// A key that one of them accepts as optional selects nothing.
func findSelectedKinds(table tomltable.Table, registry suites.Registry) []suites.Descriptor {
	findKinds := func(keys []string) (kinds []suites.Descriptor) {
		for _, factory := range registry {
			if d := factory.Describe(); slices.ContainsFunc(keys, func(key string) bool { return hasKey(d.SelectingKeys, key) }) {
				kinds = append(kinds, d)
			}
		}
		return kinds
	}
	candidates := findKinds(table.ListKeys())
	selected := findKinds(slices.DeleteFunc(table.ListKeys(), func(key string) bool {
		return slices.ContainsFunc(candidates, func(d suites.Descriptor) bool { return hasKey(d.OptionalKeys, key) })
	}))
	slices.SortFunc(selected, func(a, b suites.Descriptor) int { return strings.Compare(string(a.Kind), string(b.Kind)) })
	return selected
}

func hasKey(keys []suites.Key, name string) bool {
	return slices.ContainsFunc(keys, func(key suites.Key) bool { return strings.EqualFold(key.Name, name) })
}

// newKeyReader returns the function that stores the value of key in spec.
func newKeyReader(table tomltable.Table, key suites.Key, spec *suites.Spec) func(string) {
	return func(name string) {
		if key.Read != nil {
			key.Read(table, name, spec)
			return
		}
		if spec.Values == nil {
			spec.Values = map[string]string{}
		}
		spec.Values[key.Name] = table.ReadString(name)
	}
}

// readEnv returns the entries of table as NAME=VALUE pairs.
func readEnv(table tomltable.Table) (env []string) {
	for _, name := range table.ListKeys() {
		switch value := table.Values()[name].(type) {
		case string, int64, float64, bool:
			env = append(env, fmt.Sprint(name, "=", value))
		default:
			table.ReportWrongType(name, "text in quotes")
		}
		if name == "" || strings.Contains(name, "=") {
			table.Errorf(name, "%q is not the name of a variable", name)
		}
	}
	return env
}
