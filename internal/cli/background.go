package cli

import (
	"os"

	"agent-kernel/internal/shell/background"
)

// refreshInBackground starts a process that refreshes the index and outlives this one.
func refreshInBackground(home string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return background.Start(self, home, []string{homeVariable + "=" + home}, "reindex", "--refresh")
}
