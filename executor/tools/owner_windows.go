package tools

import (
	"io/fs"
	"os"
)

// copyOwner does nothing: a new file inherits its directory's access control list.
func copyOwner(*os.Root, string, fs.FileInfo) {}
