//go:build darwin || freebsd || netbsd

package project

import (
	"fmt"
	"syscall"
)

func stamp(dir string) string {
	var stat syscall.Stat_t
	if syscall.Stat(dir, &stat) != nil || stat.Birthtimespec.Sec <= 0 {
		return ""
	}
	return fmt.Sprintf("%d-%d.%09d", stat.Ino, stat.Birthtimespec.Sec, stat.Birthtimespec.Nsec)
}
