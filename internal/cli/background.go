package cli

import (
	"os"
	"os/exec"
)

// refreshInBackground starts a process that refreshes the index and outlives
// this one. It shares no stream with it, so a caller that reads ours is not kept waiting.
func refreshInBackground(home string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	refresh := exec.Command(self, "reindex", "--refresh")
	refresh.Dir = home
	refresh.Env = append(refresh.Environ(), homeVariable+"="+home)
	refresh.SysProcAttr = detached()
	if err := refresh.Start(); err != nil {
		return err
	}
	go func() { _ = refresh.Wait() }() // a server would otherwise collect zombies
	return nil
}
