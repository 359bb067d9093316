//go:build unix && !linux

package safefile

import (
	"os"
	"syscall"
)

// flush is the plain fsync. On macOS, File.Sync also empties the drive's cache,
// which is slow, and which syncing the folder does for the whole batch.
func flush(f *os.File) error { return syscall.Fsync(int(f.Fd())) }
