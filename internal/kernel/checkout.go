package kernel

import (
	"context"
	"path/filepath"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/project"
)

// Checkout is a folder as the disk shows it, before the store is asked whose it is.
type Checkout struct {
	// Dir is the folder itself. The rest describes its git checkout, or dir again if it has none.
	Dir        string
	Repository project.Checkout
	HasGit     bool
	Stamp      string
	// rootCommit stays empty until git has been asked.
	rootCommit string
}

func CheckoutAt(dir string) *Checkout {
	s := &Checkout{Dir: fspath.Real(dir)}
	s.Repository, s.HasGit = project.Locate(s.Dir)
	if !s.HasGit {
		s.Repository = project.Checkout{Root: s.Dir, CommonDir: s.Dir}
	}
	s.Stamp = s.Repository.Stamp()
	return s
}

func (s *Checkout) Name() string {
	if s.HasGit {
		return s.Repository.Name()
	}
	return filepath.Base(s.Dir)
}

func (s *Checkout) Remote() string {
	if !s.HasGit {
		return ""
	}
	return s.Repository.Remote()
}

// LearnRootCommit may start git, so it belongs before a transaction.
func (s *Checkout) LearnRootCommit(ctx context.Context) {
	if s.HasGit && s.rootCommit == "" {
		s.rootCommit = s.Repository.RootCommit(ctx)
	}
}

func (s *Checkout) row(projectID string) db.Checkout {
	return db.Checkout{Path: s.Repository.CommonDir, Root: s.Repository.Root, Stamp: s.Stamp, ProjectID: projectID}
}
