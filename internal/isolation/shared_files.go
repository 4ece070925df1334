package isolation

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/workspace"
)

// sharedFiles detects programs and build output outside the copies, which both sides would use.
type sharedFiles struct {
	workspace *workspace.Workspace
	hasSetup  bool
	// headDigests maps each file that head's set-up wrote outside its copy to the digest of its content.
	headDigests map[string]string
}

// checkCommand returns an error if command names such a file or directory. importErr, which
// is from pinImports, is returned if command runs Python.
func (s *sharedFiles) checkCommand(env *workspace.Environment, command string, importErr error) error {
	references := findFileReferences(env, command)
	for _, reference := range references {
		if s.isSharedSetupOutput(env, reference.file) {
			return newOverwrittenError(reference.word)
		}
	}
	if err := s.checkImplicitDirectories(env, command); err != nil {
		return err
	}
	if importErr != nil && slices.ContainsFunc(references, func(r fileReference) bool { return isPythonProgram(r.file) }) {
		return importErr
	}
	for _, reference := range references {
		if reference.isExecuted && isInstalledProjectProgram(env, reference.file) {
			return newInstalledProgramError(reference.word)
		}
	}
	return nil
}

// checkImplicitDirectories returns an error if Cargo or Node would take code from a shared directory without naming a file.
func (s *sharedFiles) checkImplicitDirectories(env *workspace.Environment, command string) error {
	for _, match := range regexp.MustCompile(`(?:--target-dir|CARGO_TARGET_DIR)[= ]["']?([^\s"']+)`).FindAllStringSubmatch(command, -1) {
		if directory := expandWord(env, match[1]); filepath.IsAbs(directory) && !fspath.IsWithin(env.SideDirectory, directory) && !strings.HasPrefix(match[1], "$PWD") {
			return fmt.Errorf("%w, since both would build in %s; leave that setting out", ErrOverwritten, match[1])
		}
	}
	// Node searches every ancestor directory for node_modules.
	if w := s.workspace; fspath.IsWithin(w.Root, w.Temp) && fspath.Exists(filepath.Join(w.Root, "node_modules")) && !fspath.Exists(filepath.Join(env.Root, "node_modules")) {
		return NewSameProgramError("from a TMPDIR in the checkout both would find its node_modules; set TMPDIR to a directory outside it")
	}
	return nil
}

// isSharedSetupOutput reports whether set-up wrote file outside the copies, and it is
// executable or differs between the sides. On head it records the digest of file.
func (s *sharedFiles) isSharedSetupOutput(env *workspace.Environment, file string) bool {
	info, err := os.Stat(file)
	if err != nil || !s.isWrittenBySetup(env, file) {
		return false
	}
	digest := hashFile(file)
	if env.IsHead {
		s.headDigests[file] = digest
	}
	return info.Mode()&0o111 != 0 || s.headDigests[file] != digest
}

// isWrittenBySetup reports whether file is outside the copies and was modified during this run.
// A Python script does not count, because its imports are redirected to the side.
func (s *sharedFiles) isWrittenBySetup(env *workspace.Environment, file string) bool {
	if !s.hasSetup {
		return false
	}
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0 && info.ModTime().After(s.workspace.StartTime) &&
		!fspath.IsWithin(env.SideDirectory, fspath.ResolveLinks(file)) && !fspath.IsWithin(s.workspace.Temp, file) && !isPythonProgram(file)
}

// listProgramDirectories returns the directories outside the copies from which env
// starts programs, or into which its set-up may install them.
func (s *sharedFiles) listProgramDirectories(env *workspace.Environment) (directories []string) {
	home := env.Getenv("HOME")
	candidates := append(filepath.SplitList(env.Getenv("PATH")), env.Getenv("GOBIN"), filepath.Join(env.Getenv("GOPATH"), "bin"),
		filepath.Join(home, "go", "bin"), filepath.Join(home, ".cargo", "bin"), filepath.Join(home, ".local", "bin"), filepath.Join(home, "bin"))
	for _, directory := range candidates {
		if directory = fspath.ResolveLinks(directory); filepath.IsAbs(directory) && !fspath.IsWithin(s.workspace.Temp, directory) {
			directories = append(directories, directory)
		}
	}
	slices.Sort(directories)
	return slices.Compact(directories)
}

// recordInstalledPrograms stores the digest of each program that head's set-up wrote
// outside its copy, before base's set-up can replace it.
func (s *sharedFiles) recordInstalledPrograms(env *workspace.Environment) {
	for _, directory := range s.listProgramDirectories(env) {
		entries, _ := os.ReadDir(directory) // many do not exist
		for _, entry := range entries {
			if file := filepath.Join(directory, entry.Name()); s.isWrittenBySetup(env, file) {
				s.headDigests[file] = hashFile(file)
			}
		}
	}
}

// checkOpenedPrograms returns an error if one of programs, which a suite opened outside
// its copy, is built from the project and so cannot be each side's own version.
func (s *sharedFiles) checkOpenedPrograms(env *workspace.Environment, programs []string) error {
	for _, file := range programs {
		if s.isWrittenBySetup(env, file) && s.headDigests[file] != hashFile(file) {
			return newOverwrittenError(file)
		}
	}
	for _, file := range programs {
		if isInstalledProjectProgram(env, file) {
			return newInstalledProgramError(file)
		}
	}
	return nil
}

func isInstalledProjectProgram(env *workspace.Environment, file string) bool {
	return !fspath.IsWithin(env.SideDirectory, file) && !isProjectLauncher(file) && isBuiltByProject(env, filepath.Base(file)) && !isPythonProgram(file)
}

// isBuiltByProject reports whether the project has a Go or Cargo program called name in a conventional location.
func isBuiltByProject(env *workspace.Environment, name string) bool {
	declaration := regexp.MustCompile(`(?m)^(name\s*=\s*"|module\s+(\S*/)?)` + regexp.QuoteMeta(name) + `"?\s*$`)
	return slices.ContainsFunc([]string{env.Dir, env.Root}, func(directory string) bool {
		return fspath.Exists(filepath.Join(directory, "cmd", name)) || declaration.MatchString(readSmallTextFile(filepath.Join(directory, "Cargo.toml"))) ||
			(fspath.Exists(filepath.Join(directory, "main.go")) && declaration.MatchString(readSmallTextFile(filepath.Join(directory, "go.mod"))))
	})
}

// hashFile returns the SHA-256 digest of the file at path, or "" if it cannot be opened.
func hashFile(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	_, _ = io.Copy(hash, file) // a partial read gives a different digest, which is reported
	return string(hash.Sum(nil))
}
