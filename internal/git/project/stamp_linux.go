package project

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// stamp leaves out the device number, which can change at a reboot or remount.
func stamp(dir string) string {
	const wanted = unix.STATX_INO | unix.STATX_BTIME
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, dir, 0, wanted, &stat) != nil || stat.Mask&wanted != wanted || stat.Btime.Sec <= 0 {
		return ""
	}
	return fmt.Sprintf("%d-%d.%09d", stat.Ino, stat.Btime.Sec, stat.Btime.Nsec)
}
