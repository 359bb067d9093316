//go:build !linux

package safefile

import (
	"errors"
	"os"
)

// closeStaged hands a file to the drive, as these systems cannot flush a whole
// file system and wait for it.
func closeStaged(f *os.File) error {
	return errors.Join(flush(f), f.Close())
}

func syncStaged(dirs []string) error {
	for _, dir := range dirs {
		if err := syncDir(dir); err != nil {
			return failure(dir, err)
		}
	}
	return nil
}
