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
	// Dir is the folder itself.
	Dir string
	// Repository is the git checkout that holds Dir. Without git, it stands for Dir alone.
	Repository project.Checkout
	HasGit     bool
	// Stamp identifies the repository on this disk, also after it was moved.
	Stamp string
	// rootCommit stays empty until git has been asked.
	rootCommit string
}

// CheckoutAt looks at a folder. It does not start git.
func CheckoutAt(dir string) *Checkout {
	checkout := &Checkout{Dir: fspath.Real(dir)}
	checkout.Repository, checkout.HasGit = project.Locate(checkout.Dir)
	if !checkout.HasGit {
		checkout.Repository = project.Checkout{Root: checkout.Dir, CommonDir: checkout.Dir}
	}
	checkout.Stamp = checkout.Repository.Stamp()
	return checkout
}

// Name returns the name that a new project in this checkout would get.
func (c *Checkout) Name() string {
	if c.HasGit {
		return c.Repository.Name()
	}
	return filepath.Base(c.Dir)
}

// Remote returns the repository's remote, or "".
func (c *Checkout) Remote() string {
	if !c.HasGit {
		return ""
	}
	return c.Repository.Remote()
}

// LearnRootCommit asks git for the repository's first commit. Call it before a transaction, since git is slow.
func (c *Checkout) LearnRootCommit(ctx context.Context) {
	if c.HasGit && c.rootCommit == "" {
		c.rootCommit = c.Repository.RootCommit(ctx)
	}
}

// places returns all by which another repository can be related to this one: its remotes, and its own folder.
func (c *Checkout) places() project.Places {
	if !c.HasGit {
		return project.Places{}
	}
	return c.Repository.Places()
}

// row returns the checkout as the store keeps it.
func (c *Checkout) row(projectID string) db.Checkout {
	return db.Checkout{Path: c.Repository.CommonDir, Root: c.Repository.Root, Stamp: c.Stamp, ProjectID: projectID}
}
