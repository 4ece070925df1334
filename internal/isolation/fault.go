package isolation

import (
	"errors"
	"fmt"

	"github.com/org/fathom-bench/bench"
)

// A Fault is evidence that both sides of a suite run part of the same version.
// That can hide a regression but not create one, so the suite is still measured.
type Fault struct {
	// Reason completes "base ...".
	Reason string
	// AffectsHead is set if head too may run something other than its own code.
	AffectsHead bool
}

func (f *Fault) Error() string { return f.Reason }

// NewWorkingTreeFault returns the fault of accessing name in the working tree. action is a verb phrase such as "opens".
func NewWorkingTreeFault(action, name string) *Fault {
	return &Fault{Reason: fmt.Sprintf("%s %s in the working tree, which holds head's version; use a path relative to the project", action, name)}
}

// ErrOverwritten means that base's set-up replaced a file that head runs, so neither side can be measured.
var ErrOverwritten = errors.New("would run the same program as head")

// NewSameProgramError returns the error of a base that would run head's program. cause is a clause.
func NewSameProgramError(cause string) error {
	return &bench.RunError{Reason: "would run the same program as head, since " + cause}
}

func newOverwrittenError(name string) error {
	return fmt.Errorf("%w, since set-up writes %s where both sides share it; write it inside the project, or in $TMPDIR", ErrOverwritten, name)
}

func newInstalledProgramError(name string) error {
	return NewSameProgramError(name + " is installed outside the project; build it in setup, and run that")
}
