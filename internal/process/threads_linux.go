package process

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

// A threadFinder finds the threads of a process group. Linux has no list of them, but it allocates IDs
// in order and reports the latest in /proc/loadavg.
type threadFinder struct {
	loadavg *os.File
	// IDs above checkedID are checked. Each is checked twice, because a thread's ID is allocated shortly
	// before the thread exists.
	checkedID, latestID int
}

// findNewThreads returns the threads that recently joined the group of leader. It may return an ID
// twice.
func (s *threadFinder) findNewThreads(leader int) (ids []int) {
	if s.loadavg == nil {
		var err error
		if s.loadavg, err = os.Open("/proc/loadavg"); err != nil {
			return nil
		}
		s.checkedID, s.latestID, ids = leader, leader, []int{leader}
	}
	var line [128]byte
	n, _ := s.loadavg.ReadAt(line[:], 0) // always io.EOF: the line is shorter
	latest, _ := strconv.Atoi(string(bytes.TrimSpace(line[bytes.LastIndexByte(line[:n], ' ')+1 : n])))
	if latest < s.latestID { // the ids have wrapped around
		s.checkedID, s.latestID = 0, 0
	}
	for id := s.checkedID + 1; id <= latest; id++ {
		if group, err := syscall.Getpgid(id); err == nil && group == leader {
			ids = append(ids, id)
		}
	}
	s.checkedID, s.latestID = s.latestID, latest
	return ids
}

func (s *threadFinder) close() {
	_ = s.loadavg.Close() // fails only when it was never opened
}
