//go:build !unix

package checkout

import "io/fs"

// isOwnedByUser is true because each Windows user has a temporary directory of their own.
func isOwnedByUser(fs.DirEntry) bool { return true }
