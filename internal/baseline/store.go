package baseline

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/org/fathom-bench/internal/atomicfile"
)

// A Store is a directory of named baselines.
type Store struct{ Dir string }

// ErrMissing is returned by [Store.Load] for a name that was never saved.
var ErrMissing = errors.New("there is no baseline")

// GetPath returns the file of a baseline.
func (s Store) GetPath(name string) string {
	return filepath.Join(s.Dir, url.QueryEscape(name)+".json")
}

// Load reads a baseline.
func (s Store) Load(name string) (*Baseline, error) {
	b, err := readFile(s.GetPath(name))
	if errors.Is(err, fs.ErrNotExist) {
		hint := ""
		if names := s.listNames(); len(names) > 0 {
			hint = " (it has " + strings.Join(names, ", ") + ")"
		}
		return nil, fmt.Errorf("%w %q in %s%s; save one with --save-baseline", ErrMissing, name, s.Dir, hint)
	}
	return b, err
}

func readFile(path string) (*Baseline, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Decode(file, path)
}

// A Named is a baseline with its name.
type Named struct {
	Name string
	*Baseline
}

// LoadBaselines loads the baselines that names gives by name or file path. If names is empty, it loads all baselines,
// oldest first.
func (s Store) LoadBaselines(names []string) (found []Named, err error) {
	loadsAll := len(names) == 0
	if loadsAll {
		if names = s.listNames(); len(names) == 0 {
			return nil, fmt.Errorf("%w in %s; save one with --save-baseline, or give --branch", ErrMissing, s.Dir)
		}
	}
	for _, name := range names {
		b, err := s.Load(name)
		if errors.Is(err, ErrMissing) && strings.EqualFold(filepath.Ext(name), ".json") {
			b, err = readFile(name)
		}
		if err != nil {
			return nil, err
		}
		found = append(found, Named{name, b})
	}
	if loadsAll {
		slices.SortStableFunc(found, func(a, b Named) int { return a.Saved.Compare(b.Saved) })
	}
	return found, nil
}

func (s Store) listNames() (names []string) {
	entries, _ := os.ReadDir(s.Dir) // a missing directory has no baselines
	for _, entry := range entries {
		if escaped, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			if name, err := url.QueryUnescape(escaped); err == nil {
				names = append(names, name)
			}
		}
	}
	return names
}

// ListFiles returns the paths of the store's baselines, kept files and token record.
func (s Store) ListFiles() []string {
	paths := []string{s.getTokenPath()}
	for _, name := range s.listNames() {
		// The directory may be shared with other JSON files, such as an earlier report.
		if data, err := os.ReadFile(s.GetPath(name)); err != nil || gjson.GetBytes(data, "version").Exists() {
			paths = append(paths, s.GetPath(name))
		}
	}
	kept, _ := os.ReadDir(s.getKeptDirectory()) // a missing directory has no files
	for _, entry := range kept {
		paths = append(paths, filepath.Join(s.getKeptDirectory(), entry.Name()))
	}
	return paths
}

// Save replaces a baseline with b, as [Store.Update] does.
func (s Store) Save(name string, b *Baseline) error {
	return s.Update(name, func(*Baseline) (*Baseline, error) { return b, nil })
}

// LoadForUpdate reads a baseline that is about to be replaced. It returns nil if
// there is none, and an error if replacing it would lose data that cannot be read.
func (s Store) LoadForUpdate(name string) (*Baseline, error) {
	b, err := s.Load(name)
	if errors.Is(err, ErrMissing) {
		return nil, nil
	}
	if err == nil {
		err = b.HistoryErr
	}
	if err != nil {
		return nil, fmt.Errorf("%w; move it away to start a new one", err)
	}
	return b, nil
}

// Update atomically replaces a baseline with the result of update, which receives the current
// one or nil, and then removes the kept files that only the replaced baseline used. The store is
// locked throughout, so update is where to call [Store.KeepSource] and [Store.KeepExecutable].
func (s Store) Update(name string, update func(current *Baseline) (*Baseline, error)) error {
	unlock, err := s.acquireLock()
	if err != nil {
		return err
	}
	defer unlock()
	current, err := s.LoadForUpdate(name)
	if err != nil {
		return err
	}
	next, err := update(current)
	if err != nil {
		return err
	}
	err = atomicfile.Write(s.Dir, 0o644, func(w io.Writer) (string, error) { return s.GetPath(name), next.Encode(w) })
	if err == nil && current != nil {
		s.removeUnusedKeptFiles(current.listKept())
	}
	return err
}
