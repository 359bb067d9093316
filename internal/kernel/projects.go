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

func ReadProjectRegistry(r *db.Reader) (d *ProjectRegistry, err error) {
	d = new(ProjectRegistry)
	if d.projects, err = db.List[*db.Project](r, db.Filter{}); err != nil {
		return nil, err
	}
	d.checkouts, err = r.Checkouts()
	return d, err
}

func (d *ProjectRegistry) byID(id string) *db.Project {
	return d.first(func(p *db.Project) bool { return p.ID == id })
}

func (d *ProjectRegistry) first(test func(*db.Project) bool) *db.Project {
	if i := slices.IndexFunc(d.projects, test); i >= 0 {
		return d.projects[i]
	}
	return nil
}

func (d *ProjectRegistry) all(test func(*db.Project) bool) []*db.Project {
	return slices.DeleteFunc(slices.Clone(d.projects), func(p *db.Project) bool { return !test(p) })
}

// only returns the project that passes a test, or nil if none or several do.
func (d *ProjectRegistry) only(test func(*db.Project) bool) *db.Project {
	if found := d.all(test); len(found) == 1 {
		return found[0]
	}
	return nil
}

func (d *ProjectRegistry) CheckoutsOf(p *db.Project) []db.Checkout {
	return slices.DeleteFunc(append([]db.Checkout{}, d.checkouts...), func(c db.Checkout) bool {
		return c.ProjectID != p.ID
	})
}

// Present reports whether a project has been seen on this machine. An imported one has not.
func (d *ProjectRegistry) Present(p *db.Project) bool {
	return slices.ContainsFunc(d.checkouts, func(c db.Checkout) bool { return c.ProjectID == p.ID })
}

// Known returns the project whose checkout a site is, and the row that should
// be stored for it: that differs from the stored one after a move or `git init`.
func (d *ProjectRegistry) Known(s *Checkout) (*db.Project, db.Checkout) {
	// A folder that was made a project on its own stays one, even if git later covers a folder above it.
	plain := slices.DeleteFunc(slices.Clone(d.checkouts), func(c db.Checkout) bool { return c.Path != c.Root })
	for dir := s.Dir; len(plain) > 0 && (!s.HasGit || dir != s.Repository.Root) &&
		dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		stamp := project.Checkout{CommonDir: dir}.Stamp()
		for _, c := range plain {
			if (stamp != "" && c.Stamp == stamp) || c.Path == dir {
				return d.byID(c.ProjectID), db.Checkout{Path: dir, Root: dir, Stamp: stamp, ProjectID: c.ProjectID}
			}
		}
	}

	if !s.HasGit {
		return nil, db.Checkout{}
	}

	for _, c := range d.checkouts {
		if c.Path == s.Repository.CommonDir && (c.Stamp == s.Stamp || c.Stamp == "" || s.Stamp == "") {
			return d.byID(c.ProjectID), c
		}
	}

	for _, c := range d.checkouts {
		moved := s.Stamp != "" && c.Stamp == s.Stamp
		if moved || (c.Path == s.Repository.Root && c.Path != s.Repository.CommonDir) {
			return d.byID(c.ProjectID), s.row(c.ProjectID)
		}
	}
	return nil, db.Checkout{}
}

// live returns a project's git checkouts that are still where they were seen.
func (d *ProjectRegistry) live(p *db.Project) (found []project.Checkout) {
	for _, c := range d.CheckoutsOf(p) {
		if at, ok := project.Locate(c.Root); ok && at.CommonDir == c.Path && at.Stamp() == c.Stamp {
			found = append(found, at)
		}
	}
	return found
}

// probe asks git for the root commits that recognise needs, if any project could match by one.
func (d *ProjectRegistry) probe(ctx context.Context, s *Checkout) {
	if !s.HasGit || !s.Repository.HasCommits() {
		return
	}

	d.Probed = map[string]string{}
	for _, p := range d.projects {
		if p.RootCommit != "" {
			continue
		}
		for _, at := range d.live(p) {
			if d.Probed[p.ID] == "" && at.HasCommits() {
				d.Probed[p.ID] = at.RootCommit(ctx)
			}
		}
	}

	if d.first(func(p *db.Project) bool { return d.rootCommit(p) != "" }) != nil {
		s.rootCommit = s.Repository.RootCommit(ctx)
	}
}

func (d *ProjectRegistry) rootCommit(p *db.Project) string {
	if p.RootCommit != "" {
		return p.RootCommit
	}
	return d.Probed[p.ID]
}

// find returns the project of a site and the checkout to store for it, or nil.
func (d *ProjectRegistry) find(s *Checkout) (*db.Project, db.Checkout) {
	if p, row := d.Known(s); p != nil {
		return p, row
	}

	p := d.recognise(s)
	switch {
	case p == nil:
		return nil, db.Checkout{}
	case !s.HasGit:
		return p, CheckoutAt(p.Root).row(p.ID)
	}
	return p, s.row(p.ID)
}

// register stores what a site says of its project, making a new project if it
// has none. It reports whether the checkout is new to the store.
func (d *ProjectRegistry) register(tx *db.Tx, s *Checkout) (p *db.Project, row db.Checkout, added bool, err error) {
	p, row = d.find(s)
	if p == nil {
		if p, err = d.Create(tx, s); err != nil {
			return nil, row, false, err
		}
		row = s.row(p.ID)
	}

	if s.HasGit && row.Path == s.Repository.CommonDir {
		if err := fillIn(tx, p, s); err != nil {
			return nil, row, false, err
		}
	}

	if slices.Contains(d.checkouts, row) {
		return p, row, false, nil
	}

	for _, old := range d.CheckoutsOf(p) {
		if !fspath.IsFolder(old.Path) || old.Path == row.Root {
			if err := tx.DeleteCheckout(old.Path); err != nil {
				return nil, row, false, err
			}
		}
	}

	if err := tx.PutCheckout(row); err != nil {
		return nil, row, false, err
	}
	d.checkouts, err = tx.Checkouts()
	return p, row, true, err
}

// fillIn gives a project the root commit that it did not have at first, and its present remote.
func fillIn(tx *db.Tx, p *db.Project, s *Checkout) error {
	before := *p
	if p.RootCommit == "" {
		p.RootCommit = s.rootCommit
	}

	// A project that was first seen as a clone of its starter has a remote of its own by now.
	if p.Remote == "" || p.Root == s.Repository.Root {
		p.Remote = cmp.Or(s.Remote(), p.Remote)
	}
	if *p == before {
		return nil
	}
	p.UpdatedAt = tx.Now()
	return tx.Put(p)
}

func (d *ProjectRegistry) Create(tx *db.Tx, s *Checkout) (*db.Project, error) {
	name, _ := redact.Storable(s.Name())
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
		Root:        s.Repository.Root,
		Remote:      s.Remote(),
		RootCommit:  s.rootCommit,
		Fingerprint: s.Repository.Fingerprint(),
		CreatedAt:   tx.Now(),
		UpdatedAt:   tx.Now(),
	}

	d.projects = append(d.projects, p)
	return p, tx.Put(p)
}
