// Package fspath answers plain questions about paths.
package fspath

import (
	"os"
	"path/filepath"
	"strings"
)

// BaseName returns the last part of a path, which may be another system's. For an empty path or a root it is "".
func BaseName(path string) string {
	path = strings.TrimRight(path, `/\`)
	return path[strings.LastIndexAny(path, `/\`)+1:]
}

// NearestFolder returns path if it is a folder, and otherwise the closest folder above it that exists.
func NearestFolder(path string) string {
	for !IsFolder(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	return path
}

// Real makes a path absolute and resolves the links in as much of it as exists.
func Real(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}

	return path
}

// Within reports whether path is root or lies below it. Either may be another system's path.
func Within(root, path string) bool {
	rest, found := strings.CutPrefix(path, strings.TrimRight(root, `/\`))
	return root != "" && found && (rest == "" || rest[0] == '/' || rest[0] == '\\')
}

// IsFolder reports whether path is absolute and leads to a folder. A relative path never counts, since it would
// depend on where the process runs.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() && filepath.IsAbs(path)
}

// TooWide reports whether a folder holds so much that it would swallow every other project.
func TooWide(dir string) bool {
	home, err := os.UserHomeDir()
	return filepath.Dir(dir) == dir || (err == nil && Within(dir, Real(home)))
}

// Exists reports whether anything is at path. A link counts even if its target is gone.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
