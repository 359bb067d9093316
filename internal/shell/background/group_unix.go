//go:build unix

package background

import (
	"os/exec"
	"syscall"
)

// RunInGroup runs a process in a group of its own, and kills the group afterwards. The group's leader waits on a
// pipe from this program, so it also kills the group if this program is killed.
func RunInGroup(process *exec.Cmd) error {
	leader := exec.Command("sh", "-c", `trap "" HUP INT TERM; read _; kill -s KILL 0`)
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := leader.StdinPipe()
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		return err
	}

	kill := func() error { return syscall.Kill(-leader.Process.Pid, syscall.SIGKILL) }
	defer func() { _, _, _ = kill(), lifeline.Close(), leader.Wait() }()

	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	process.Cancel = kill
	return process.Run()
}
