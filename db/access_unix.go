//go:build unix

package db

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

func canWrite(path string) bool { return unix.Access(path, unix.W_OK) == nil }

func isDenied(err error) bool { return errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EROFS) }
