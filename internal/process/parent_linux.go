package process

import "syscall"

// setParentDeathSignal kills the direct child after SIGKILL, for programs that do not call [KillDescendantsOnExit].
func setParentDeathSignal(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
