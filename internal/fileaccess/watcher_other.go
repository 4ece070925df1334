//go:build !linux

package fileaccess

import "errors"

// A Watcher cannot be created on this system.
type Watcher struct{}

// Watch returns [errors.ErrUnsupported].
func Watch([]string) (*Watcher, error) { return nil, errors.ErrUnsupported }

// TakeAccesses returns an incomplete, empty result.
func (*Watcher) TakeAccesses() Accesses { return Accesses{Incomplete: true} }

// Close does nothing.
func (*Watcher) Close() {}
