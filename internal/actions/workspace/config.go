package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/org/fathom-bench/internal/config"
)

// LoadConfig returns the configuration file overridden by inputs. It reads the file from commit,
// or from the working tree if commit is empty or the file is outside the repository.
func (w *Workspace) LoadConfig(ctx context.Context, inputs config.Config, commit string) (config.Config, error) {
	name := inputs.File
	if !filepath.IsAbs(name) {
		name = filepath.Join(w.Directory, name)
	}
	name, err := filepath.Rel(w.Repo.Root, name)
	if commit == "" || err != nil || !filepath.IsLocal(name) {
		return inputs.Load(w.Directory)
	}
	content, err := w.Repo.ReadFile(ctx, commit, filepath.ToSlash(name))
	if errors.Is(err, fs.ErrNotExist) {
		return inputs, nil
	}
	if err == nil {
		inputs, err = inputs.Parse(strings.NewReader(content))
	}
	if err != nil {
		return inputs, fmt.Errorf("on the base, whose rules judge a fork's pull request: %w", err)
	}
	return inputs, nil
}
