//go:build !unix

package db

import (
	"errors"
	"io/fs"
	"os"
)

func canWrite(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || info.Mode()&0o200 != 0)
}

func isDenied(err error) bool { return errors.Is(err, fs.ErrPermission) }
