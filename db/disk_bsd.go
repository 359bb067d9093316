//go:build darwin || freebsd

package db

import "golang.org/x/sys/unix"

func isNetworkDisk(path string) bool {
	var disk unix.Statfs_t
	return unix.Statfs(path, &disk) == nil && disk.Flags&unix.MNT_LOCAL == 0
}
