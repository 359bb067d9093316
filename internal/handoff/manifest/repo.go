package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"agent-kernel/internal/file/userfile"
)

// Repo is the checkout that a manifest's paths count from, or a plain folder if Git is not set.
type Repo struct {
	// Root is absolute, and has no links in it.
	Root string
	Git  bool
}

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

// checkRelative refuses what leaves the repository on any system, since manifests travel.
func checkRelative(name string) error {
	switch clean := path.Clean(slashed(name)); {
	case strings.TrimSpace(name) == "" || strings.ContainsRune(name, 0):
		return errors.New("give a path from the top of the repository")
	case path.IsAbs(clean) || strings.HasPrefix(clean, "~/") || strings.Index(clean, ":/") == 1:
		return fmt.Errorf("%.80q is absolute: give it from the top of the repository", name)
	case clean == ".." || strings.HasPrefix(clean, "../"):
		return fmt.Errorf("%.80q leaves the repository: name a path inside it", name)
	}
	return nil
}

// Resolve returns where a manifest's path leads. It refuses one that leaves the repository, also through a link.
func (r Repo) Resolve(name string) (string, error) {
	if err := checkRelative(name); err != nil {
		return "", err
	}

	resolved, err := userfile.Resolve(r.abs(name))
	if errors.Is(err, syscall.ENOTDIR) {
		return r.abs(name), nil // it leads nowhere, like a missing file
	}
	if err != nil {
		return "", fmt.Errorf("%.80q cannot be followed: %w", name, err)
	}
	if _, inside := r.relative(resolved); !inside {
		return "", fmt.Errorf("%.80q leaves the repository through a link: name a path inside it", name)
	}

	return resolved, nil
}

func (r Repo) abs(name string) string {
	return filepath.Join(r.Root, filepath.FromSlash(slashed(name)))
}

// relative returns an absolute path from the root, with forward slashes.
func (r Repo) relative(full string) (name string, inside bool) {
	name, err := filepath.Rel(r.Root, full)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// Name returns an absolute path from the root if it is inside the repository, and otherwise as it is.
func (r Repo) Name(full string) string {
	if name, inside := r.relative(full); inside {
		return name
	}
	return full
}

// openRegular never opens a pipe or a device, which could keep it waiting.
func openRegular(full string) (*os.File, error) {
	info, err := os.Stat(full)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("this is not a regular file")
	}
	return os.Open(full)
}

func readRegular(full string, limit int) ([]byte, error) {
	file, err := openRegular(full)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	content, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(content) > limit {
		return nil, fmt.Errorf("the file is larger than the limit of %d MiB", limit>>20)
	}
	return content, err
}

func hashOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

func (r Repo) hashFile(name string) (string, error) {
	full, err := r.Resolve(name)
	if err != nil {
		return "", err
	}

	file, err := openRegular(full)
	if err != nil {
		return "", err
	}
	defer file.Close()

	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
