package kernel

import (
	"path/filepath"
	"strings"

	"agent-kernel/internal/file/filepattern"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/text/lists"
)

// Paths turns files, folders and globs into the form that records keep: relative
// to the project's root. A relative one counts from the working folder, unless
// it only exists from the root.
func (w Workspace) Paths(given []string) []string {
	var paths []string
	for _, path := range given {
		if strings.TrimSpace(path) != "" {
			paths = lists.Distinct(paths, []string{w.Path(filepattern.Clean(path))})
		}
	}
	return paths
}

// Path is Paths for one file, folder or glob. One outside the project is returned as an absolute path.
func (w Workspace) Path(given string) string {
	root := w.Root
	full := filepath.FromSlash(given)
	if root == "" {
		root = w.Dir
	}

	if !filepath.IsAbs(full) {
		anyDepth := filepattern.IsGlob(given) && (!strings.Contains(given, "/") || strings.HasPrefix(given, "**/"))
		if anyDepth && !fspath.Exists(filepath.Join(w.Dir, full)) {
			return given
		}
		if existingDepth(root, given) > existingDepth(w.Dir, given) && !strings.HasPrefix(given, "..") {
			return given
		}
		full = filepath.Join(w.Dir, full)
	}

	if !fspath.Within(root, full) {
		full = fspath.Real(full)
	}
	if relative, err := filepath.Rel(root, full); err == nil && fspath.Within(root, full) {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(full)
}

// existingDepth counts how many leading parts of a relative path exist below a folder.
func existingDepth(folder, path string) (depth int) {
	for part := range strings.SplitSeq(path, "/") {
		folder = filepath.Join(folder, part)
		if !fspath.Exists(folder) {
			break
		}
		depth++
	}
	return depth
}
