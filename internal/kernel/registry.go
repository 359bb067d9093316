package kernel

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/project"
	"agent-kernel/internal/text/redact"
)

// ProjectRegistry is the known projects and their checkouts. Only probe starts git.
type ProjectRegistry struct {
	projects  []*db.Project
	checkouts []db.Checkout
	// Probed holds, by project id, root commits that were made after the project was last written to.
	Probed map[string]string
}

// ReadProjectRegistry reads all projects and checkouts.
func ReadProjectRegistry(r *db.Reader) (registry *ProjectRegistry, err error) {
	registry = new(ProjectRegistry)
	if registry.projects, err = db.List[*db.Project](r, db.Filter{}); err != nil {
		return nil, err
	}
	registry.checkouts, err = r.Checkouts()
	return registry, err
}

func (reg *ProjectRegistry) byID(id string) *db.Project {
	return reg.first(func(p *db.Project) bool { return p.ID == id })
}

func (reg *ProjectRegistry) first(test func(*db.Project) bool) *db.Project {
	if i := slices.IndexFunc(reg.projects, test); i >= 0 {
		return reg.projects[i]
	}
	return nil
}

func (reg *ProjectRegistry) all(test func(*db.Project) bool) []*db.Project {
	return slices.DeleteFunc(slices.Clone(reg.projects), func(p *db.Project) bool { return !test(p) })
}

// only returns the project that passes a test, or nil if none or several do.
func (reg *ProjectRegistry) only(test func(*db.Project) bool) *db.Project {
	if found := reg.all(test); len(found) == 1 {
		return found[0]
	}
	return nil
}

// CheckoutsOf returns the checkouts of a project that were seen on this machine. It is never nil.
func (reg *ProjectRegistry) CheckoutsOf(p *db.Project) []db.Checkout {
	return slices.DeleteFunc(append([]db.Checkout{}, reg.checkouts...), func(c db.Checkout) bool {
		return c.ProjectID != p.ID
	})
}

// Present reports whether a project has been seen on this machine. An imported one has not.
func (reg *ProjectRegistry) Present(p *db.Project) bool {
	return slices.ContainsFunc(reg.checkouts, func(c db.Checkout) bool { return c.ProjectID == p.ID })
}

// Known returns the project of a checkout that the store has seen before, or nil. It also returns the row that should
// be stored for it, which differs from the stored one after a move or `git init`.
func (reg *ProjectRegistry) Known(checkout *Checkout) (*db.Project, db.Checkout) {
	if p, row := reg.knownPlainFolder(checkout); row.Path != "" {
		return p, row
	}
	if !checkout.HasGit {
		return nil, db.Checkout{}
	}

	for _, c := range reg.checkouts {
		stampsAgree := c.Stamp == checkout.Stamp || c.Stamp == "" || checkout.Stamp == ""
		if c.Path == checkout.Repository.CommonDir && stampsAgree {
			return reg.byID(c.ProjectID), c
		}
	}

	for _, c := range reg.checkouts {
		moved := checkout.Stamp != "" && c.Stamp == checkout.Stamp
		gainedGit := c.Path == checkout.Repository.Root && c.Path != checkout.Repository.CommonDir
		if moved || gainedGit {
			return reg.byID(c.ProjectID), checkout.row(c.ProjectID)
		}
	}
	return nil, db.Checkout{}
}

// knownPlainFolder looks upwards, short of the top of any git checkout, for a folder that was made a project on its
// own. Such a folder stays one, even if git later covers a folder above it. Without one, the row is empty.
func (reg *ProjectRegistry) knownPlainFolder(checkout *Checkout) (*db.Project, db.Checkout) {
	plain := slices.DeleteFunc(slices.Clone(reg.checkouts), func(c db.Checkout) bool { return c.Path != c.Root })
	if len(plain) == 0 {
		return nil, db.Checkout{}
	}

	for dir := checkout.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if checkout.HasGit && dir == checkout.Repository.Root {
			break
		}

		stamp := project.Checkout{CommonDir: dir}.Stamp()
		for _, c := range plain {
			if (stamp != "" && c.Stamp == stamp) || c.Path == dir {
				return reg.byID(c.ProjectID), db.Checkout{Path: dir, Root: dir, Stamp: stamp, ProjectID: c.ProjectID}
			}
		}
	}
	return nil, db.Checkout{}
}

// live returns a project's git checkouts that are still where they were seen.
func (reg *ProjectRegistry) live(p *db.Project) (found []project.Checkout) {
	for _, c := range reg.CheckoutsOf(p) {
		if at, ok := project.Locate(c.Root); ok && at.CommonDir == c.Path && at.Stamp() == c.Stamp {
			found = append(found, at)
		}
	}
	return found
}

// probe asks git for the root commits that recognise needs, if any project could match by one.
func (reg *ProjectRegistry) probe(ctx context.Context, checkout *Checkout) {
	if !checkout.HasGit || !checkout.Repository.HasCommits() {
		return
	}

	reg.Probed = map[string]string{}
	for _, p := range reg.projects {
		if p.RootCommit != "" {
			continue
		}
		for _, at := range reg.live(p) {
			if reg.Probed[p.ID] == "" && at.HasCommits() {
				reg.Probed[p.ID] = at.RootCommit(ctx)
			}
		}
	}

	if reg.first(func(p *db.Project) bool { return reg.rootCommit(p) != "" }) != nil {
		checkout.rootCommit = checkout.Repository.RootCommit(ctx)
	}
}

func (reg *ProjectRegistry) rootCommit(p *db.Project) string {
	if p.RootCommit != "" {
		return p.RootCommit
	}
	return reg.Probed[p.ID]
}

// find returns the project of a checkout, known or recognised, and the row to store for it, or nil.
func (reg *ProjectRegistry) find(checkout *Checkout) (*db.Project, db.Checkout) {
	if p, row := reg.Known(checkout); p != nil {
		return p, row
	}

	p := reg.recognise(checkout)
	switch {
	case p == nil:
		return nil, db.Checkout{}
	case !checkout.HasGit:
		return p, CheckoutAt(p.Root).row(p.ID)
	}
	return p, checkout.row(p.ID)
}

// register stores what a checkout says of its project, making a new project if it has none. It reports whether the
// checkout is new to the store.
func (reg *ProjectRegistry) register(
	tx *db.Tx,
	checkout *Checkout,
) (p *db.Project, row db.Checkout, added bool, err error) {
	p, row = reg.find(checkout)
	if p == nil {
		if p, err = reg.Create(tx, checkout); err != nil {
			return nil, row, false, err
		}
		row = checkout.row(p.ID)
	}

	if checkout.HasGit && row.Path == checkout.Repository.CommonDir {
		if err := fillIn(tx, p, checkout); err != nil {
			return nil, row, false, err
		}
	}

	if slices.Contains(reg.checkouts, row) {
		return p, row, false, nil
	}

	for _, old := range reg.CheckoutsOf(p) {
		if !fspath.IsFolder(old.Path) || old.Path == row.Root {
			if err := tx.DeleteCheckout(old.Path); err != nil {
				return nil, row, false, err
			}
		}
	}

	if err := tx.PutCheckout(row); err != nil {
		return nil, row, false, err
	}
	reg.checkouts, err = tx.Checkouts()
	return p, row, true, err
}

// fillIn gives a project the root commit that it did not have at first, and its present remote.
func fillIn(tx *db.Tx, p *db.Project, checkout *Checkout) error {
	before := *p
	if p.RootCommit == "" {
		p.RootCommit = checkout.rootCommit
	}

	// A project that was first seen as a clone of its starter has a remote of its own by now.
	if p.Remote == "" || p.Root == checkout.Repository.Root {
		p.Remote = cmp.Or(checkout.Remote(), p.Remote)
	}
	if *p == before {
		return nil
	}
	p.UpdatedAt = tx.Now()
	return tx.Put(p)
}

// Create saves a new project for a checkout. Its id is its name, with a number added if that is taken.
func (reg *ProjectRegistry) Create(tx *db.Tx, checkout *Checkout) (*db.Project, error) {
	name, _ := redact.Storable(checkout.Name())
	base := project.Slug(name)
	id := base

	for n := 2; ; n++ {
		taken, err := tx.CurrentProjectID(id)
		if err != nil {
			return nil, err
		}
		if taken == "" {
			break
		}
		id = fmt.Sprintf("%.58s-%d", base, n)
	}

	p := &db.Project{
		ID:          id,
		Name:        name,
		Root:        checkout.Repository.Root,
		Remote:      checkout.Remote(),
		RootCommit:  checkout.rootCommit,
		Fingerprint: checkout.Repository.Fingerprint(),
		CreatedAt:   tx.Now(),
		UpdatedAt:   tx.Now(),
	}

	reg.projects = append(reg.projects, p)
	return p, tx.Put(p)
}
