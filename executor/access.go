package executor

// Access declares the resources that one call reads and writes. Two calls run in batch order if
// one writes a resource that the other reads or writes; otherwise they may run concurrently.
//
// A call with the zero Access fails with [Undeclared]. A call that uses no shared resource must
// set Pure.
type Access struct {
	// Dir is the base directory for relative paths in Reads and Writes. It defaults to the working
	// directory.
	Dir string
	// Reads and Writes are unresolved paths, which need not exist. A directory includes its
	// descendants, but not the targets of symbolic links inside it. A write is assumed to create
	// its missing parent directories; a tool that requires them to exist lists the parent in
	// Reads.
	Reads, Writes []string
	// ReadsState and WritesState name resources other than files, such as a database. Equal names
	// identify the same resource.
	ReadsState, WritesState []string
	// Pure declares that the call uses no resource shared with other calls, as in arithmetic or an
	// HTTP GET. Any other declaration in this Access takes precedence.
	Pure bool
	// Exclusive declares that the call may use any resource, so no other call runs concurrently. A
	// call that creates links, or moves directories that may contain links, must be exclusive,
	// because it changes how the paths of later calls resolve.
	Exclusive bool
}

// Pure is the [Spec.Access] of a tool that uses no shared resource.
func Pure[A any](A) Access { return Access{Pure: true} }

// Exclusive is the [Spec.Access] of a tool that may use any resource.
func Exclusive[A any](A) Access { return Access{Exclusive: true} }

func (a *Access) isDeclared() bool {
	return a.Pure || a.Exclusive || len(a.Reads)+len(a.Writes)+len(a.ReadsState)+len(a.WritesState) > 0
}
