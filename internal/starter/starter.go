// Package starter detects a project's benchmarks and writes its initial fathom.toml and workflows.
package starter

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/org/fathom-bench/internal/checkout"
	"github.com/org/fathom-bench/internal/config"
)

// A Plan lists the files that fathom init writes for one project.
type Plan struct {
	// SuiteDescriptions has one element for each detected suite. Warnings describe what was skipped.
	SuiteDescriptions, Warnings []string
	DefaultBranch               string
	// Files starts with fathom.toml.
	Files []File
}

// A File is a configuration or workflow file of a Plan.
type File struct {
	// Path is relative to the working directory.
	Path string
	// Exists marks a file that is already present. Write does not change it.
	Exists  bool
	Content string
}

// NewPlan returns the plan for the project in the working directory. Its workflows use the Action ref that matches fathom's version.
func NewPlan(ctx context.Context, env []string, version string) (*Plan, error) {
	repo, err := checkout.Open(ctx, ".", env)
	if err != nil {
		return nil, err
	}
	subdirectory, err := getWorkingSubdirectory(repo.Root)
	if err != nil {
		return nil, err
	}
	p, err := readProject(ctx, repo, subdirectory)
	if err != nil {
		return nil, err
	}
	var detected detection
	for _, detect := range []func(project, *detection){detectGo, detectNode, detectCargo, detectPython} {
		detect(p, &detected)
	}

	plan := &Plan{DefaultBranch: repo.FindDefaultBranch(ctx), Warnings: detected.warnings}
	for _, s := range detected.suites {
		if !s.isDraft {
			plan.SuiteDescriptions = append(plan.SuiteDescriptions, s.description+formatLocationSuffix(s.dir))
		}
	}
	_, err = os.Lstat(config.DefaultFile)
	plan.Files = []File{{Path: config.DefaultFile, Exists: err == nil, Content: detected.formatTOML()}}
	for _, file := range planWorkflows(repo.Root, job{detected.steps, detected.needsHost, subdirectory, plan.DefaultBranch, version}) {
		file.Path = filepath.FromSlash(path.Join(getRelativePath(subdirectory, "."), file.Path))
		plan.Files = append(plan.Files, file)
	}
	return plan, nil
}

// Write creates the plan's new files: all of them, or none.
func (p *Plan) Write() error {
	var written []string
	for _, file := range p.Files {
		if file.Exists {
			continue
		}
		if err := createNewFile(file.Path, file.Content); err != nil {
			for _, name := range written {
				err = errors.Join(err, os.Remove(name))
			}
			return fmt.Errorf("nothing was written: %w", err)
		}
		written = append(written, file.Path)
	}
	return nil
}

func createNewFile(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}

// getWorkingSubdirectory returns the working directory as a slash-separated path relative to root.
func getWorkingSubdirectory(root string) (string, error) {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", err
	}
	subdirectory, err := filepath.Rel(root, dir)
	return filepath.ToSlash(subdirectory), err
}

func formatLocationSuffix(dir string) string {
	if dir == "." {
		return ""
	}
	return " in " + dir
}
