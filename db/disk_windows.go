package db

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

func isNetworkDisk(path string) bool {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}

	root, err := windows.UTF16PtrFromString(filepath.VolumeName(path) + `\`)
	return err == nil && windows.GetDriveType(root) == windows.DRIVE_REMOTE
}
