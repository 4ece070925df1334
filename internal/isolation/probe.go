package isolation

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/org/fathom-bench/bench"
	"github.com/org/fathom-bench/internal/fileaccess"
	"github.com/org/fathom-bench/internal/fspath"
	"github.com/org/fathom-bench/internal/workspace"
)

// A Change describes how head differs from base.
type Change struct {
	// Files lists the files that differ, relative to the project root.
	Files []string
	// Sources is [FilterSources] of Files, and may also have [UnknownSource].
	Sources []string
}

// A Subject is one side of a suite to probe.
type Subject struct {
	Suite       bench.Suite
	Environment *workspace.Environment
	// Command is the shell command that the suite runs, or "".
	Command string
}

// A Builder is a suite that must be compiled before it runs.
type Builder interface {
	// Build compiles the suite once, and returns the same result when called again. It may run concurrently with other suites' builds.
	Build(ctx context.Context) error
}

// A Prober lists the cases of each suite, which runs every benchmark once, and decides
// from the files that they open whether each side runs its own code.
type Prober struct {
	guard      *Guard
	base, head *workspace.Side
	// timeout limits the first run of one case.
	timeout        time.Duration
	changedSources []string
	// changedDirectories holds every directory above a changed file.
	changedDirectories map[string]bool
	hasDeletedFile     bool
	// copyWatchers watch each side's copy and temporary directories, and programWatcher the
	// directories of installed programs. They are closed before anything is timed.
	copyWatchers   map[*workspace.Side]*fileaccess.Watcher
	programWatcher *fileaccess.Watcher
	// keepsEmptyDirectories is set once a suite has needed the directory of a withheld file to exist.
	keepsEmptyDirectories bool
}

// An observation is what one side's listing opened.
type observation struct {
	// workingTreeFile is as returned by WorkingTreeWatcher.FindAccess.
	workingTreeFile string
	// ignoredFiles are names in the side's copy, and programs are paths outside it.
	ignoredFiles, programs []string
	// opensOwnFile is set for anything in the side's copy or temporary directories.
	opensOwnFile bool
	// reachesChange is set if the suite may read a changed file, or something built from one.
	reachesChange bool
	// incomplete is set if the copy could not be observed. reachesChange is then set too.
	incomplete bool
}

// A ProbeResult is the outcome of probing both sides of a suite.
type ProbeResult struct {
	// IsIdentical is set if the suite need not be measured. No other field is then set.
	IsIdentical bool
	// Base is to be sampled in place of the subject's suite.
	Base *ObservedSuite
	// Unpairable, if not nil, is why base must not be sampled.
	Unpairable error
	Fault      *Fault
}

// NewProber starts watching both copies, and the program directories of headEnvironments. The caller must call Close.
func NewProber(guard *Guard, base, head *workspace.Side, headEnvironments []*workspace.Environment, change Change, timeout time.Duration) *Prober {
	p := &Prober{
		guard: guard, base: base, head: head, timeout: timeout, changedSources: change.Sources,
		changedDirectories: listParentDirectories(change.Files), copyWatchers: map[*workspace.Side]*fileaccess.Watcher{},
		hasDeletedFile: slices.ContainsFunc(change.Files, func(name string) bool { return !fspath.Exists(filepath.Join(head.Root, name)) }),
	}
	p.watchCopy(base)
	p.watchCopy(head)
	var programDirectories []string
	for _, env := range slices.Compact(slices.Clone(headEnvironments)) {
		programDirectories = append(programDirectories, guard.sharedFiles.listProgramDirectories(env)...)
	}
	p.programWatcher, _ = fileaccess.Watch(programDirectories) // IsolateCommand has checked the command's text in any case
	return p
}

// watchCopy starts watching the directories that side has now.
func (p *Prober) watchCopy(side *workspace.Side) {
	p.copyWatchers[side].Close()
	if side.Root != "" {
		sideDirectory := filepath.Dir(filepath.Dir(side.Root))
		p.copyWatchers[side], _ = fileaccess.Watch(fileaccess.ListDirectories(sideDirectory, func(string) bool { return false })) // nil reports Incomplete
	}
}

// Close stops watching.
func (p *Prober) Close() {
	p.programWatcher.Close()
	for _, watcher := range p.copyWatchers {
		watcher.Close()
	}
}

// ObserveSuite lists the cases of subject, and records the files that they open.
func (p *Prober) ObserveSuite(ctx context.Context, subject Subject) *ObservedSuite {
	s := &ObservedSuite{
		Suite: subject.Suite, env: subject.Environment,
		findAccess: p.guard.WorkingTree.FindAccess, accesses: map[string]*accessCount{},
	}
	p.listCases(ctx, s)
	return s
}

// ProbeBase observes base and compares it with head. hasSameBinary indicates that the sides can differ
// only in files that they open. Base is then not run at all if head opens nothing that changed.
func (p *Prober) ProbeBase(ctx context.Context, base Subject, head *ObservedSuite, hasSameBinary bool) (result ProbeResult, err error) {
	ignored, shared, onHead := p.guard.Ignored, p.guard.sharedFiles, head.observation
	result.Fault = ignored.CheckInputs(head.Suite, onHead.ignoredFiles, p.changedSources)
	mayBeIdentical := hasSameBinary && !onHead.reachesChange && onHead.workingTreeFile == "" &&
		result.Fault == nil && shared.checkOpenedPrograms(base.Environment, onHead.programs) == nil
	if mayBeIdentical && !p.hasDeletedFile {
		return ProbeResult{IsIdentical: true}, context.Cause(ctx)
	}
	result.Base = p.ObserveSuite(ctx, base)
	if result.Base.hasFailure() && !head.hasFailure() { // base may need an ignored file that head does not
		if err := p.ProvideNeededFiles(ctx, p.base, []*ObservedSuite{result.Base}); err != nil {
			return result, err
		}
	}
	onBase := result.Base.observation
	if mayBeIdentical && !onBase.reachesChange {
		return ProbeResult{IsIdentical: true}, context.Cause(ctx)
	}

	result.Fault = cmp.Or(result.Fault, ignored.CheckInputs(base.Suite, onBase.ignoredFiles, p.changedSources))
	// An access during only one listing may be an editor's. If it is base's, the sessions will repeat it.
	if onBase.workingTreeFile != "" && onHead.workingTreeFile != "" {
		result.Fault = cmp.Or(result.Fault, NewWorkingTreeFault("opens", onBase.workingTreeFile))
	}
	result.Unpairable = shared.checkOpenedPrograms(base.Environment, slices.Concat(onBase.programs, onHead.programs))
	switch {
	case base.Command == "" || result.Unpairable != nil || result.Fault != nil:
	case onBase.incomplete || onHead.incomplete:
		result.Unpairable = checkNamesProjectFile(base.Environment, base.Command)
	case !onBase.opensOwnFile && !onHead.opensOwnFile && result.Base.listingErr == nil:
		result.Unpairable = NewSameProgramError("the command opens none of the project's files")
	}
	return result, context.Cause(ctx)
}

// listCases sets s.cases, s.listingErr and s.observation.
func (p *Prober) listCases(ctx context.Context, s *ObservedSuite) {
	watcher, root, o := p.copyWatchers[s.env.Side], s.env.Root, &s.observation
	if builder, ok := s.Suite.(Builder); ok {
		_ = builder.Build(ctx) // so that the compiler's accesses do not count; Cases returns the error
	}
	watcher.TakeAccesses()
	p.programWatcher.TakeAccesses()
	o.workingTreeFile = s.findAccess(func() { s.cases, s.listingErr = s.Suite.Cases(ctx, p.timeout) })
	opened := watcher.TakeAccesses()
	o.programs, o.incomplete = p.programWatcher.TakeAccesses().Files, opened.Incomplete

	files, directories := fspath.GetRelativeNames(root, opened.Files...), fspath.GetRelativeNames(root, opened.Directories...)
	o.ignoredFiles = p.guard.Ignored.FilterDerivable(files)
	// An interpreter lists its working directory whatever it runs.
	o.opensOwnFile = len(opened.Files) > 0 || slices.ContainsFunc(opened.Directories, func(directory string) bool { return directory != s.env.Dir })
	// Set-up may have built anything in the temporary directories from the change. A .test file is the suite's own binary.
	opensSetupOutput := slices.ContainsFunc(opened.Files, func(file string) bool { return !fspath.IsWithin(root, file) && filepath.Ext(file) != ".test" })
	// A benchmark that reads one document may read another in a later iteration.
	classifier, hasClassifier := s.Suite.(InputClassifier)
	mayReadDocument := len(files) > 0 && slices.ContainsFunc(p.changedSources, func(name string) bool { return !hasClassifier || !classifier.IsSourceFile(name) })
	o.reachesChange = o.incomplete || opensSetupOutput || mayReadDocument ||
		slices.ContainsFunc(directories, func(name string) bool { return p.changedDirectories[name] }) ||
		slices.ContainsFunc(files, func(name string) bool { return p.changedDirectories[path.Dir(name)] })
}
