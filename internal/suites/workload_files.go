package suites

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/fathom-bench/bench/ebp"
	"github.com/org/fathom-bench/bench/live/workload"
)

// A loadedWorkload is a workload and its origin.
type loadedWorkload struct {
	workload.Workload
	// file is as the spec names it, or "" for a built-in workload.
	file string
	// isInProject is set if each side has its own version of file.
	isInProject bool
}

// A fileLocator returns the path from which to read the file that a spec calls name, or ""
// to skip it, and whether that path is in a side's copy.
type fileLocator func(name string) (path string, isInProject bool)

// IsWorkloadFile reports whether item is the path of a workload, and not the name of a built-in one.
func IsWorkloadFile(item string) bool { return strings.ContainsAny(item, `./\`) }

// ListHarnessFiles returns the files that s.Harness names.
func (s Spec) ListHarnessFiles() (files []string) {
	for line := range strings.Lines(s.Harness) {
		if line = strings.TrimSpace(line); line != "" {
			files = append(files, line)
		}
	}
	return files
}

// loadWorkloads returns the workloads of spec, with qualified names. toolLatency, if not nil, replaces that of their tools.
func loadWorkloads(spec Spec, toolLatency *time.Duration, locate fileLocator) (workloads []loadedWorkload, err error) {
	items := spec.Workloads
	if len(items) == 0 {
		items = []string{"all"}
	}
	for _, item := range items {
		matches, err := resolveWorkloadItem(item, locate)
		if err != nil {
			return nil, err
		}
		for _, w := range matches {
			if toolLatency != nil {
				w.Workload = w.WithToolLatency(*toolLatency)
			}
			switch i := slices.IndexFunc(workloads, func(other loadedWorkload) bool { return other.Name == w.Name }); {
			case i < 0:
				workloads = append(workloads, w)
			case workloads[i].file != w.file:
				return nil, fmt.Errorf("%s: another workload is named %q too; give each its own name", item, w.Name)
			}
		}
	}
	for i := range workloads {
		workloads[i].Name = spec.QualifyName(workloads[i].Name)
	}
	return workloads, nil
}

// resolveWorkloadItem returns the workloads that item, which is a path, a built-in name or "all", selects.
func resolveWorkloadItem(item string, locate fileLocator) (workloads []loadedWorkload, err error) {
	if IsWorkloadFile(item) {
		path, isInProject := locate(item)
		if path == "" {
			return nil, nil
		}
		loaded, err := workload.Load(path)
		return []loadedWorkload{{loaded, item, isInProject}}, replacePathInError(err, path, item)
	}
	for _, builtIn := range workload.All() {
		if strings.EqualFold(item, "all") || strings.EqualFold(item, builtIn.Name) {
			workloads = append(workloads, loadedWorkload{Workload: builtIn})
		}
	}
	if workloads == nil {
		return nil, fmt.Errorf("there is no workload %q; write all, some of %s, or the path of a JSON file", item, strings.Join(workload.Names(), ", "))
	}
	return workloads, nil
}

// loadHarnesses returns the harnesses of spec. directory is the spec's working directory.
func loadHarnesses(spec Spec, directory string, locate fileLocator) (harnesses []ebp.Harness, err error) {
	for _, name := range spec.ListHarnessFiles() {
		path, _ := locate(name)
		if path == "" {
			continue
		}
		loaded, err := ebp.Load(directory, path)
		if err != nil {
			return nil, replacePathInError(err, path, name)
		}
		harnesses = append(harnesses, loaded...)
	}
	return harnesses, nil
}

// replacePathInError returns err with path, which may be in a temporary copy, replaced by the name that the user wrote.
func replacePathInError(err error, path, name string) error {
	if err == nil {
		return nil
	}
	return errors.New(strings.ReplaceAll(err.Error(), path, name))
}
