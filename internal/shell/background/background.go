// Package background starts processes that outlive this one, and others that must leave nothing behind.
package background

import "os/exec"

// Start runs a program in a folder, with variables added to the environment. It shares no stream with this
// process, so a caller that reads ours is not kept waiting.
func Start(program, dir string, variables []string, args ...string) error {
	process := exec.Command(program, args...)
	process.Dir = dir
	process.Env = append(process.Environ(), variables...)
	process.SysProcAttr = detached()
	if err := process.Start(); err != nil {
		return err
	}
	go func() { _ = process.Wait() }() // a server would otherwise collect zombies
	return nil
}
