package safefile

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// Copy replaces target with the content of source, and returns once that is on disk. A new target is private.
func Copy(source, target string) error {
	// Opening a pipe would wait for a writer, and a device may never end.
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("it is %w", errNotRegular)
	}

	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()

	to, err := Create(target, 0o600)
	if err != nil {
		return err
	}
	defer to.Abort()

	if _, err := io.Copy(to, from); err != nil {
		return err
	}
	return to.Commit()
}

// CopyToNew makes a private copy of a file, and refuses a target that exists.
// It does not flush, so it suits what can be made again.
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
