//go:build !unix

package executor

import "io/fs"

// hasHardLinks always returns false: this platform reports the link count only for an open file.
func hasHardLinks(fs.FileInfo) bool { return false }
