package process

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"
)

// KillDescendantsOnExit ensures that every process which this one starts from now
// on, directly or not, is killed when this one ends for any reason.
// It changes state of the whole process, so only a main function should call it.
func KillDescendantsOnExit() error {
	// The handle stays open until the process ends.
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return fmt.Errorf("creating a job object: %w", err)
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return fmt.Errorf("configuring the job object: %w", err)
	}
	return windows.AssignProcessToJobObject(job, windows.CurrentProcess())
}
