// Package project finds the git checkout of a folder and says what identifies it.
//
// Hooks ask on every call, so all but RootCommit reads git's files directly.
// The answer depends on the folder alone: GIT_DIR and its kin are ignored.
package project

import (
	"os"
	"path/filepath"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/textfile"
)

// A Checkout is one working tree of a repository, or a bare repository.
// Its paths are absolute, with symbolic links resolved.
type Checkout struct {
	Root      string // the top of the working tree; of a bare repository, its own folder
	GitDir    string // this checkout's HEAD and index
	CommonDir string // what all worktrees share: objects, refs and config
}

// Locate returns the innermost checkout that holds dir. It reports false if there
// is none, if dir does not exist, or if the checkout has lost its repository.
func Locate(dir string) (Checkout, bool) {
	dir, ok := resolve("", dir)
	if !ok {
		return Checkout{}, false
	}

	for {
		dotGit := filepath.Join(dir, ".git")
		if info, err := os.Stat(dotGit); err == nil && !info.IsDir() {
			return followGitFile(dir, dotGit)
		} else if err == nil {
			if c, ok := open(dotGit); ok {
				c.Root = dir
				return c, true
			}
		}

		if c, ok := open(dir); ok {
			c.Root = c.workingTree()
			return c, true
		}

		parent := filepath.Dir(dir)
		if parent == dir {
			return Checkout{}, false
		}
		dir = parent
	}
}

// followGitFile opens the repository that the .git file of a worktree or submodule names.
func followGitFile(root, file string) (Checkout, bool) {
	target, ok := strings.CutPrefix(firstLine(file), "gitdir:")
	target = strings.TrimSpace(target)
	if !ok || target == "" {
		return Checkout{}, false
	}

	gitDir, ok := resolve(root, target)
	if !ok {
		return Checkout{}, false
	}

	c, ok := open(gitDir)
	if ok {
		c.Root = root
	}
	return c, ok
}

// open fills in GitDir and CommonDir if dir is a git directory, by git's own test:
// a HEAD that reads as one, objects and refs.
func open(dir string) (Checkout, bool) {
	if head := firstLine(filepath.Join(dir, "HEAD")); !strings.HasPrefix(head, "ref:") && !isObjectID(head) {
		return Checkout{}, false
	}

	gitDir, ok := resolve("", dir)
	common := gitDir
	if link := firstLine(filepath.Join(dir, "commondir")); ok && link != "" {
		common, ok = resolve(gitDir, link)
	}
	if !ok || !fspath.IsFolder(filepath.Join(common, "objects")) || !fspath.IsFolder(filepath.Join(common, "refs")) {
		return Checkout{}, false
	}
	return Checkout{GitDir: gitDir, CommonDir: common}, true
}

// workingTree finds Root for a checkout that was entered through its git directory.
func (c Checkout) workingTree() string {
	if c.GitDir == c.CommonDir {
		if root, ok := c.mainWorkingTree(); ok {
			return root
		}
	} else if link := firstLine(filepath.Join(c.GitDir, "gitdir")); link != "" {
		if dotGit, ok := resolve(c.GitDir, link); ok {
			return filepath.Dir(dotGit)
		}
	}
	return c.GitDir
}

// mainWorkingTree returns the tree that the common directory belongs to, if it knows one.
func (c Checkout) mainWorkingTree() (string, bool) {
	settings := readConfig(c.CommonDir)
	switch {
	case settings.bare:
		return "", false
	case settings.worktree != "":
		return resolve(c.CommonDir, settings.worktree)
	}
	return filepath.Dir(c.CommonDir), filepath.Base(c.CommonDir) == ".git"
}

// Name is the folder name of the main working tree, the same from every worktree.
// A bare repository x.git or x/.bare is called x.
func (c Checkout) Name() string {
	if c.CommonDir == "" {
		return ""
	}

	base := filepath.Base(c.CommonDir)
	if base == ".git" || base == ".bare" {
		return filepath.Base(filepath.Dir(c.CommonDir))
	}
	if c.GitDir == c.CommonDir && c.Root != c.GitDir {
		return filepath.Base(c.Root)
	}
	if root, ok := c.mainWorkingTree(); ok {
		return filepath.Base(root)
	}

	return strings.TrimSuffix(base, ".git")
}

// Stamp identifies this very common directory on this disk, by its inode and birth
// time. It survives renames and moves within a file system; a copy, or a repository
// made anew at the same path, has another. It is "" where no birth time is kept,
// because inodes alone are reused.
func (c Checkout) Stamp() string { return stamp(c.CommonDir) }

// resolve makes path absolute, from base or else the current folder, and follows its links.
func resolve(base, path string) (string, bool) {
	if base == "" && !filepath.IsAbs(path) {
		var err error
		if base, err = os.Getwd(); err != nil {
			return "", false
		}
	}

	if !filepath.IsAbs(path) {
		// Not filepath.Join: it would apply ".." before links are followed.
		path = base + string(filepath.Separator) + path
	}
	path, err := filepath.EvalSymlinks(path)
	return path, err == nil
}

// readStart returns up to limit bytes of a regular file, or "". Opening anything
// else, such as a named pipe, could block.
func readStart(path string, limit int64) string {
	return string(textfile.DecodeBytes([]byte(textfile.Start(path, limit))))
}

func firstLine(path string) string {
	line, _, _ := strings.Cut(readStart(path, 8<<10), "\n")
	return strings.TrimSuffix(line, "\r")
}

// isObjectID reports whether text is a SHA-1 or SHA-256 object name.
func isObjectID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}
