package executor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
)

// A Code classifies a call's failure. Tools may define their own codes, in snake case.
type Code string

// The codes that the executor assigns, or derives from a tool's error.
const (
	Failed           Code = "failed"            // an error with no more specific code
	InvalidArguments Code = "invalid_arguments" // invalid JSON, a schema violation, or rejected by the tool
	UnknownTool      Code = "unknown_tool"
	Undeclared       Code = "undeclared_access" // the tool returned a zero Access
	NotFound         Code = "not_found"         // also from fs.ErrNotExist
	Denied           Code = "denied"            // also from fs.ErrPermission
	Timeout          Code = "timeout"           // also from context.DeadlineExceeded
	Cancelled        Code = "cancelled"         // by the caller, or by an earlier failure
	Panicked         Code = "panicked"
)

type codedError struct {
	code Code
	error
}

func (e *codedError) Unwrap() error { return e.error }

// Errorf is like [fmt.Errorf], and attaches code to the error for [CodeOf].
func Errorf(code Code, format string, args ...any) error {
	return &codedError{code, fmt.Errorf(format, args...)}
}

// CodeOf returns the [Code] of err, or "" if err is nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if coded, ok := errors.AsType[*codedError](err); ok {
		return coded.code
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Timeout
	case errors.Is(err, context.Canceled):
		return Cancelled
	case errors.Is(err, fs.ErrNotExist):
		return NotFound
	case errors.Is(err, fs.ErrPermission):
		return Denied
	}
	return Failed
}
