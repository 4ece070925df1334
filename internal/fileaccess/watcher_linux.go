package fileaccess

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// A Watcher records the accesses to a set of directories and to the files directly in them.
// A nil Watcher records nothing, and reports that as [Accesses.Incomplete].
type Watcher struct {
	inotify *os.File
	// watched maps watch descriptors to directories.
	watched map[int32]string

	mutex  sync.Mutex
	fd     int // -1 once closed
	buffer []byte
	// created holds the files that did not exist when watching began, or have been replaced since.
	created, files, directories map[string]bool
	overflowed                  bool
}

// Watch starts recording accesses to directories or single files, which must be absolute
// paths without symbolic links. Those that do not exist or cannot be read are left out.
// The caller must call [Watcher.Close].
func Watch(directories []string) (*Watcher, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, fmt.Errorf("inotify_init1: %w", err)
	}
	w := &Watcher{
		inotify: os.NewFile(uintptr(fd), "inotify"), fd: fd, buffer: make([]byte, 64<<10), watched: map[int32]string{},
		created: map[string]bool{}, files: map[string]bool{}, directories: map[string]bool{},
	}
	if err := w.addWatches(directories); err != nil {
		w.Close()
		return nil, err
	}
	connection, _ := w.inotify.SyscallConn() // fails only for a nil file
	// Reading as events arrive keeps the kernel's queue from overflowing. Close ends the goroutine.
	go func() {
		_ = connection.Read(func(uintptr) (done bool) {
			w.mutex.Lock()
			defer w.mutex.Unlock()
			w.readEvents()
			return false
		})
	}()
	return w, nil
}

func (w *Watcher) addWatches(directories []string) error {
	last := ""
	for _, directory := range directories {
		descriptor, err := unix.InotifyAddWatch(w.fd, directory, unix.IN_OPEN|unix.IN_CREATE|unix.IN_MOVED_TO)
		switch {
		case err == nil:
			w.watched[int32(descriptor)], last = directory, directory
		case !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.EACCES) && !errors.Is(err, unix.ENOTDIR):
			return fmt.Errorf("inotify_add_watch %s: %w", directory, err)
		}
	}
	// Some file systems accept a watch and report nothing.
	if directory, err := os.Open(last); err == nil {
		_ = directory.Close()
		if accesses := w.TakeAccesses(); !slices.Contains(accesses.Directories, last) && !slices.Contains(accesses.Files, last) {
			return fmt.Errorf("inotify reports no access to %s: %w", last, errors.ErrUnsupported)
		}
	}
	return nil
}

// TakeAccesses returns the accesses since the last call.
func (w *Watcher) TakeAccesses() Accesses {
	if w == nil {
		return Accesses{Incomplete: true}
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.readEvents()
	accesses := Accesses{slices.Sorted(maps.Keys(w.files)), slices.Sorted(maps.Keys(w.directories)), w.overflowed || w.fd < 0}
	clear(w.files)
	clear(w.directories)
	w.overflowed = false
	return accesses
}

// readEvents empties the kernel's queue. See inotify(7) for the layout of an event.
func (w *Watcher) readEvents() {
	for {
		count, err := unix.Read(w.fd, w.buffer)
		if err != nil {
			return
		}
		for events := w.buffer[:count]; len(events) > 0; {
			descriptor, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
			w.recordEvent(w.watched[descriptor], string(bytes.TrimRight(events[unix.SizeofInotifyEvent:end], "\x00")), mask)
			events = events[end:]
		}
	}
}

func (w *Watcher) recordEvent(directory, name string, mask uint32) {
	path := filepath.Join(directory, name)
	switch {
	case mask&unix.IN_Q_OVERFLOW != 0:
		w.overflowed = true
	case mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0:
		w.created[path] = true
	case mask&unix.IN_OPEN == 0:
	case name == "" && mask&unix.IN_ISDIR != 0:
		w.directories[path] = true
	case mask&unix.IN_ISDIR == 0 && !w.created[path]: // a subdirectory is reported by its own watch
		w.files[path] = true
	}
}

// Close stops recording. It may be called again.
func (w *Watcher) Close() {
	if w == nil {
		return
	}
	w.mutex.Lock()
	w.fd = -1
	w.mutex.Unlock()
	// The kernel takes some 10 ms to release an inotify instance.
	go w.inotify.Close()
}
