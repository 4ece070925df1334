// Package runerror assigns reason codes to the failures of subprocesses.
package runerror

import (
	"errors"
	"io/fs"

	"github.com/org/fathom-bench/bench"
)

// notFoundStatus is the exit status of a POSIX shell whose command does not exist.
const notFoundStatus = 127

type exitError interface {
	error
	ExitCode() int
}

// Classify returns the reason code for err, which is a process's start error, its
// exit error, or the cause of its context. nil means an unexpected exit with status 0.
func Classify(err error) bench.ReasonCode {
	exit, hasExited := errors.AsType[exitError](err)
	pathErr, hasPath := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil:
		return bench.ReasonRunFailed
	case hasExited && exit.ExitCode() == notFoundStatus,
		hasPath && pathErr.Op == "fork/exec" && errors.Is(err, fs.ErrNotExist):
		return bench.ReasonProgramNotFound
	}
	return bench.NewFailure("", "", err).ReasonCode
}
