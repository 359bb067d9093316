package background

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// detached gives the process a hidden console. Without any, each git that it starts would open a window.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}
