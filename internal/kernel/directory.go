package kernel

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/project"
)

// directory is the known projects and their checkouts. Only probe starts git.
type directory struct {
	projects  []*db.Project
	checkouts []db.Checkout
	// probed holds, by project id, root commits that were made after the project was last written to.
	probed map[string]string
}

func readDirectory(r *db.Reader) (d *directory, err error) {
	d = new(directory)
	if d.projects, err = db.List[*db.Project](r, db.Filter{}); err != nil {
		return nil, err
	}
	d.checkouts, err = r.Checkouts()
	return d, err
}

func (d *directory) byID(id string) *db.Project {
	return d.first(func(p *db.Project) bool { return p.ID == id })
}

func (d *directory) first(test func(*db.Project) bool) *db.Project {
	if i := slices.IndexFunc(d.projects, test); i >= 0 {
		return d.projects[i]
	}
	return nil
}

func (d *directory) all(test func(*db.Project) bool) []*db.Project {
	return slices.DeleteFunc(slices.Clone(d.projects), func(p *db.Project) bool { return !test(p) })
}

// only returns the project that passes a test, or nil if none or several do.
func (d *directory) only(test func(*db.Project) bool) *db.Project {
	if found := d.all(test); len(found) == 1 {
		return found[0]
	}
	return nil
}

func (d *directory) checkoutsOf(p *db.Project) []db.Checkout {
	return slices.DeleteFunc(append([]db.Checkout{}, d.checkouts...), func(c db.Checkout) bool { return c.ProjectID != p.ID })
}

// present reports whether a project has been seen on this machine. An imported one has not.
func (d *directory) present(p *db.Project) bool {
	return slices.ContainsFunc(d.checkouts, func(c db.Checkout) bool { return c.ProjectID == p.ID })
}

// known returns the project whose checkout a site is, and the row that should
// be stored for it: that differs from the stored one after a move or `git init`.
func (d *directory) known(s *site) (*db.Project, db.Checkout) {
	// A folder that was made a project on its own stays one, even if git later covers a folder above it.
	plain := slices.DeleteFunc(slices.Clone(d.checkouts), func(c db.Checkout) bool { return c.Path != c.Root })
	for dir := s.dir; len(plain) > 0 && (!s.git || dir != s.checkout.Root) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		stamp := project.Checkout{CommonDir: dir}.Stamp()
		for _, c := range plain {
			if stamp != "" && c.Stamp == stamp || c.Path == dir {
				return d.byID(c.ProjectID), db.Checkout{Path: dir, Root: dir, Stamp: stamp, ProjectID: c.ProjectID}
			}
		}
	}
	if !s.git {
		return nil, db.Checkout{}
	}
	for _, c := range d.checkouts {
		if c.Path == s.checkout.CommonDir && (c.Stamp == s.stamp || c.Stamp == "" || s.stamp == "") {
			return d.byID(c.ProjectID), c
		}
	}
	for _, c := range d.checkouts {
		moved := s.stamp != "" && c.Stamp == s.stamp
		if moved || c.Path == s.checkout.Root && c.Path != s.checkout.CommonDir {
			return d.byID(c.ProjectID), s.row(c.ProjectID)
		}
	}
	return nil, db.Checkout{}
}

// live returns a project's git checkouts that are still where they were seen.
func (d *directory) live(p *db.Project) (found []project.Checkout) {
	for _, c := range d.checkoutsOf(p) {
		if at, ok := project.Locate(c.Root); ok && at.CommonDir == c.Path && at.Stamp() == c.Stamp {
			found = append(found, at)
		}
	}
	return found
}

// probe asks git for the root commits that recognise needs, if any project could match by one.
func (d *directory) probe(ctx context.Context, s *site) {
	if !s.git || !s.checkout.HasCommits() {
		return
	}
	d.probed = map[string]string{}
	for _, p := range d.projects {
		if p.RootCommit != "" {
			continue
		}
		for _, at := range d.live(p) {
			if d.probed[p.ID] == "" && at.HasCommits() {
				d.probed[p.ID] = at.RootCommit(ctx)
			}
		}
	}
	if d.first(func(p *db.Project) bool { return d.rootCommit(p) != "" }) != nil {
		s.rootCommit = s.checkout.RootCommit(ctx)
	}
}

func (d *directory) rootCommit(p *db.Project) string {
	if p.RootCommit != "" {
		return p.RootCommit
	}
	return d.probed[p.ID]
}

// find returns the project of a site and the checkout to store for it, or nil.
func (d *directory) find(s *site) (*db.Project, db.Checkout) {
	if p, row := d.known(s); p != nil {
		return p, row
	}
	p := d.recognise(s)
	switch {
	case p == nil:
		return nil, db.Checkout{}
	case !s.git:
		return p, siteOf(p.Root).row(p.ID)
	}
	return p, s.row(p.ID)
}

// register stores what a site says of its project, making a new project if it
// has none. It reports whether the checkout is new to the store.
func (d *directory) register(tx *db.Tx, s *site) (p *db.Project, row db.Checkout, added bool, err error) {
	if p, row = d.find(s); p == nil {
		if p, err = d.create(tx, s); err != nil {
			return nil, row, false, err
		}
		row = s.row(p.ID)
	}
	if s.git && row.Path == s.checkout.CommonDir {
		if err := fillIn(tx, p, s); err != nil {
			return nil, row, false, err
		}
	}
	if slices.Contains(d.checkouts, row) {
		return p, row, false, nil
	}
	for _, old := range d.checkoutsOf(p) {
		if !isFolder(old.Path) || old.Path == row.Root {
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
func fillIn(tx *db.Tx, p *db.Project, s *site) error {
	before := *p
	if p.RootCommit == "" {
		p.RootCommit = s.rootCommit
	}
	// A project that was first seen as a clone of its starter has a remote of its own by now.
	if p.Remote == "" || p.Root == s.checkout.Root {
		p.Remote = cmp.Or(s.remote(), p.Remote)
	}
	if *p == before {
		return nil
	}
	p.UpdatedAt = tx.Now()
	return tx.Put(p)
}

func (d *directory) create(tx *db.Tx, s *site) (*db.Project, error) {
	name, _ := clean(s.name())
	base := project.Slug(name)
	id := base
	for n := 2; ; n++ {
		if taken, err := tx.CurrentProjectID(id); err != nil {
			return nil, err
		} else if taken == "" {
			break
		}
		id = fmt.Sprintf("%.58s-%d", base, n)
	}
	p := &db.Project{ID: id, Name: name, Root: s.checkout.Root, Remote: s.remote(), RootCommit: s.rootCommit,
		Fingerprint: s.checkout.Fingerprint(), CreatedAt: tx.Now(), UpdatedAt: tx.Now()}
	d.projects = append(d.projects, p)
	return p, tx.Put(p)
}
