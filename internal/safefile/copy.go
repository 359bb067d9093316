package safefile

import (
	"errors"
	"io"
	"os"
)

// CopyToNew makes a private copy of a file, and refuses a target that exists. It does not flush, so it suits what can be made again.
func CopyToNew(source, target string) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
