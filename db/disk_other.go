//go:build !linux && !darwin && !freebsd && !windows

package db

// isNetworkDisk cannot tell here, so it takes the safe side.
func isNetworkDisk(string) bool { return true }
