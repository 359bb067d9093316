package safefile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

const maxLinks = 40

var (
	errNotRegular = errors.New("not a regular file")
	errLinkLoop   = errors.New("too many levels of symbolic links")
)

// follow returns the file that path names once links are followed, and its
// details if it exists. Unlike filepath.EvalSymlinks it accepts a dangling link.
func follow(path string) (target string, existing fs.FileInfo, err error) {
	if path == "" {
		return "", nil, fs.ErrNotExist
	}

	for range maxLinks {
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return path, nil, nil
		case err != nil:
			return "", nil, err
		case info.Mode().IsRegular():
			return path, info, nil
		case info.Mode()&fs.ModeSymlink == 0:
			// Renaming over a device or a pipe would destroy it.
			return "", nil, errNotRegular
		}

		link, err := os.Readlink(path)
		if err != nil {
			return "", nil, err
		}

		if !filepath.IsAbs(link) {
			dir, _ := filepath.Split(path)
			link = dir + link
		}
		path = link
	}

	return "", nil, errLinkLoop
}

// tempName has the id of the process that writes the file, and a random number.
const tempName = ".ak-%d-%x.tmp"

// swept has the folders that this process has cleared.
var swept sync.Map

// sweep removes the temporary files that killed processes have left in a folder.
func sweep(dir string) {
	entries, _ := os.ReadDir(cmp.Or(dir, ".")) // if the folder is at fault, the write says so
	for _, entry := range entries {
		var pid int
		if !strings.HasPrefix(entry.Name(), ".ak-") {
			continue
		}
		if _, err := fmt.Sscanf(entry.Name(), tempName, &pid, new(uint64)); err == nil && hasEnded(pid) {
			_ = os.Remove(dir + entry.Name())
		}
	}
}

func hasEnded(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return true
	}
	defer func() { _ = process.Release() }()
	return errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// createTemp makes a hidden file beside target, with the mode that target is to have.
// Its name leaves out the target's, which may already be as long as a name can be.
func createTemp(target string, existing fs.FileInfo, perm fs.FileMode) (*os.File, error) {
	if existing != nil {
		perm = 0o600
	}

	dir, _ := filepath.Split(target)
	if _, done := swept.LoadOrStore(dir, true); !done {
		sweep(dir)
	}

	name := dir + fmt.Sprintf(tempName, os.Getpid(), rand.Uint64())
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil || existing == nil {
		return temp, err
	}

	keepOwner(temp, existing)
	if err := temp.Chmod(existing.Mode()); err != nil && !errors.Is(err, errors.ErrUnsupported) {
		_ = temp.Close()
		_ = os.Remove(name)
		return nil, err
	}
	return temp, nil
}
