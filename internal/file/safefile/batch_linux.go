package safefile

import (
	"os"

	"golang.org/x/sys/unix"
)

func closeStaged(f *os.File) error { return f.Close() }

// syncStaged flushes each file system that holds one of dirs, once.
func syncStaged(dirs []string) error {
	synced := map[uint64]bool{}
	for _, dir := range dirs {
		var stat unix.Stat_t
		if err := unix.Stat(dir, &stat); err != nil {
			return failure(dir, err)
		}

		device := uint64(stat.Dev) //nolint:unconvert // narrower on some architectures
		if synced[device] {
			continue
		}

		synced[device] = true
		if err := syncFileSystem(dir); err != nil {
			return failure(dir, err)
		}
	}

	return nil
}

func syncFileSystem(dir string) error {
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer d.Close()
	return unix.Syncfs(int(d.Fd()))
}
