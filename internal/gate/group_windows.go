package gate

import (
	"os/exec"
	"strconv"
)

// runInGroup runs a process, and on a time-out kills it with its descendants.
func runInGroup(process *exec.Cmd) error {
	process.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(process.Process.Pid)).Run()
	}
	return process.Run()
}
