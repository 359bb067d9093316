package kernel

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/project"
)

// site is a folder as the disk shows it, before the store is asked whose it is.
type site struct {
	// dir is the folder itself. The rest describes its git checkout, or dir again if it has none.
	dir      string
	checkout project.Checkout
	git      bool
	stamp    string
	// rootCommit stays empty until git has been asked.
	rootCommit string
}

func siteOf(dir string) *site {
	s := &site{dir: realPath(dir)}
	if s.checkout, s.git = project.Locate(s.dir); !s.git {
		s.checkout = project.Checkout{Root: s.dir, CommonDir: s.dir}
	}
	s.stamp = s.checkout.Stamp()
	return s
}

func (s *site) name() string {
	if s.git {
		return s.checkout.Name()
	}
	return filepath.Base(s.dir)
}

func (s *site) remote() string {
	if !s.git {
		return ""
	}
	return s.checkout.Remote()
}

// learnRootCommit may start git, so it belongs before a transaction.
func (s *site) learnRootCommit(ctx context.Context) {
	if s.git && s.rootCommit == "" {
		s.rootCommit = s.checkout.RootCommit(ctx)
	}
}

func (s *site) row(projectID string) db.Checkout {
	return db.Checkout{Path: s.checkout.CommonDir, Root: s.checkout.Root, Stamp: s.stamp, ProjectID: projectID}
}

// realPath makes a path absolute and resolves the links in as much of it as exists.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// within reports whether path is root or lies below it. Either may be another system's path.
func within(root, path string) bool {
	rest, found := strings.CutPrefix(path, strings.TrimRight(root, `/\`))
	return root != "" && found && (rest == "" || rest[0] == '/' || rest[0] == '\\')
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() && filepath.IsAbs(path)
}

// tooWide reports whether a folder holds so much that it would swallow every other project.
func tooWide(dir string) bool {
	home, err := os.UserHomeDir()
	return filepath.Dir(dir) == dir || err == nil && within(dir, realPath(home))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
