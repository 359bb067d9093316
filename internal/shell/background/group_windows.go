package background

import (
	"os/exec"
	"strconv"
)

// RunInGroup runs a process, and on a time-out kills it with its descendants.
func RunInGroup(process *exec.Cmd) error {
	process.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(process.Process.Pid)).Run()
	}
	return process.Run()
}
