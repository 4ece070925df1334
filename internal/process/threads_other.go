//go:build !linux

package process

// A threadFinder finds no threads on systems that do not report run-queue waits.
type threadFinder struct{}

func (threadFinder) findNewThreads(int) []int { return nil }
func (threadFinder) close()                   {}
