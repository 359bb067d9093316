package kernel

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
)

// ProjectInfo is a project and the places on this disk that belong to it.
type ProjectInfo struct {
	*db.Project
	Checkouts []db.Checkout `json:"checkouts"`
}

// Folder returns where the project is on this disk, or else where it was first seen.
func (p ProjectInfo) Folder() string {
	if len(p.Checkouts) == 0 || slices.ContainsFunc(p.Checkouts, func(c db.Checkout) bool { return c.Root == p.Root }) {
		return p.Root
	}
	return p.Checkouts[0].Root
}

// projectRef is what a user's word for a project turned out to mean: a project, a folder, both or neither.
type projectRef struct {
	Project *db.Project
	Folder  string
	Root    string
}

// LookUpProject reads a project's id, former id, name or folder. Nothing means the working folder.
func (k *Kernel) LookUpProject(ctx context.Context, given string) (ref projectRef, err error) {
	here, err := k.Workspace(ctx)
	if err != nil || given == "" {
		return projectRef{Project: here.Project, Folder: here.Dir, Root: here.Root}, err
	}

	ref.Project, err = View(ctx, k, func(r *db.Reader) (*db.Project, error) {
		return projectCalled(r, given, here.Project)
	})
	if err != nil {
		return ref, err
	}

	folder := k.Options.Absolute(given)
	isNewCheckout := here.Root != "" && here.Project == nil // nothing was saved from it yet
	switch {
	case ref.Project != nil && ref.Project.ID != here.ProjectID():
		return ref, nil
	case ref.Project != nil, isNewCheckout && strings.EqualFold(CheckoutAt(here.Root).Name(), given):
		ref.Folder = here.Dir
		ref.Root = here.Root
	case fspath.IsFolder(folder):
		there, err := k.WorkspaceAt(ctx, folder)
		ref.Project = there.Project
		ref.Folder = there.Dir
		ref.Root = there.Root
		return ref, err
	}

	return ref, nil
}

// LookUpCheckout is LookUpProject for a reader. Another project comes with its folder, if that is on this disk, so
// that its committed rules and its files count as they do there.
func (k *Kernel) LookUpCheckout(ctx context.Context, given string) (projectRef, error) {
	ref, err := k.LookUpProject(ctx, given)
	if err != nil || ref.Project == nil || ref.Folder != "" {
		return ref, err
	}

	checkouts, err := View(ctx, k, (*db.Reader).Checkouts)
	if err != nil {
		return ref, err
	}

	// The folder in which the project was first seen goes first, if it is still one of its own.
	checkouts = slices.DeleteFunc(checkouts, func(c db.Checkout) bool {
		return c.ProjectID != ref.Project.ID || !fspath.IsFolder(c.Root)
	})
	if len(checkouts) == 0 {
		return ref, nil
	}

	there, err := k.WorkspaceAt(ctx, ProjectInfo{ref.Project, checkouts}.Folder())
	if err == nil && there.ProjectID() == ref.Project.ID {
		ref.Folder = there.Dir
		ref.Root = there.Root
	}
	return ref, err
}

// projectCalled returns the project with an id or a name, or nil. A name that several projects have is refused,
// unless the current project is one of them.
func projectCalled(r *db.Reader, name string, current *db.Project) (*db.Project, error) {
	id, err := r.CurrentProjectID(name)
	if err != nil {
		return nil, err
	}
	if id != "" {
		return db.Get[*db.Project](r, id)
	}

	if current != nil && strings.EqualFold(current.Name, name) {
		return current, nil
	}

	registry, err := ReadProjectRegistry(r)
	if err != nil {
		return nil, err
	}

	named := registry.all(func(p *db.Project) bool { return strings.EqualFold(p.Name, name) })
	if len(named) > 1 {
		return nil, fault.Invalidf("%d projects are called %q: give an id from `agent-kernel project list`",
			len(named), name)
	}
	return cmp.Or(named...), nil
}

// findProject is LookUpProject for a project that must be known. A unique part of its id will do.
func (k *Kernel) findProject(ctx context.Context, given string) (*db.Project, error) {
	ref, err := k.LookUpProject(ctx, given)
	switch {
	case err != nil || ref.Project != nil:
		return ref.Project, err
	case ref.Folder != "":
		return nil, fault.Invalidf("%s is not a project yet: run `agent-kernel project identify` there", ref.Folder)
	}
	return View(ctx, k, func(r *db.Reader) (*db.Project, error) { return Find[*db.Project](r, given) })
}

// WriteFor runs a write on behalf of the project that a user named, or else of
// the working folder. If the name means no project, the workspace has none.
func (k *Kernel) WriteFor(ctx context.Context, given string, claim bool, write func(*db.Tx, Workspace) error) error {
	if given == "" {
		return k.WriteHere(ctx, claim, write)
	}

	ref, err := k.LookUpProject(ctx, given)
	if err != nil {
		return err
	}
	if ref.Folder != "" {
		return k.WriteAt(ctx, ref.Folder, claim, write)
	}

	return k.WriteHere(ctx, false, func(tx *db.Tx, here Workspace) error {
		here.Project = ref.Project
		return write(tx, here)
	})
}

// Projects returns every project, by id.
func (k *Kernel) Projects(ctx context.Context) ([]ProjectInfo, error) {
	registry, err := View(ctx, k, ReadProjectRegistry)
	if err != nil {
		return nil, err
	}

	all := []ProjectInfo{}
	for _, p := range registry.projects {
		all = append(all, ProjectInfo{p, registry.CheckoutsOf(p)})
	}
	slices.SortFunc(all, func(a, b ProjectInfo) int { return cmp.Compare(a.ID, b.ID) })
	return all, nil
}

// Project returns a project by id, name or folder; by default that of the working folder.
func (k *Kernel) Project(ctx context.Context, given string) (ProjectInfo, error) {
	p, err := k.findProject(ctx, given)
	if err != nil {
		return ProjectInfo{}, err
	}
	registry, err := View(ctx, k, ReadProjectRegistry)
	if err != nil {
		return ProjectInfo{}, err
	}
	return ProjectInfo{p, registry.CheckoutsOf(p)}, nil
}

// ProjectChange names a project, by id, name or folder, and what it should be called. Empty fields change nothing.
type ProjectChange struct {
	Project, ID, Name string
}

// CheckProjectChange removes secrets from the new name, and refuses a name or an id that no project may have.
func (k *Kernel) CheckProjectChange(change *ProjectChange) error {
	k.Redact(&change.Name)
	if err := AtMost("project's name", 200, change.Name); err != nil || change.ID == "" {
		return err
	}
	return CheckID("project's id", change.ID)
}

// IdentifyProject makes a folder a project if it is none yet, and applies the change.
func (k *Kernel) IdentifyProject(ctx context.Context, change ProjectChange) (ProjectInfo, error) {
	if err := k.CheckProjectChange(&change); err != nil {
		return ProjectInfo{}, err
	}

	var id string
	err := k.WriteFor(ctx, change.Project, true, func(tx *db.Tx, here Workspace) (err error) {
		p := here.Project
		if p == nil {
			if p, err = Find[*db.Project](&tx.Reader, change.Project); err != nil {
				return err
			}
		}

		if change.Name != "" && change.Name != p.Name {
			detail := p.Name + " to " + change.Name
			p.Name = change.Name
			p.UpdatedAt = tx.Now()
			if err := Revise(tx, "rename", p, detail); err != nil {
				return err
			}
		}

		id = cmp.Or(change.ID, p.ID)
		if id != p.ID {
			if err := tx.SetProjectID(p.ID, id); err != nil {
				return err
			}
			if err := Audit(tx, "set-id", p, id); err != nil {
				return err
			}
		}

		_, _, err = k.BindLoose(tx)
		return err
	})
	if err != nil {
		return ProjectInfo{}, err
	}

	return k.Project(ctx, id)
}

// MergeProjects moves the records and checkouts of one project into another. The first one's id keeps working.
func (k *Kernel) MergeProjects(ctx context.Context, from, into string) (ProjectInfo, error) {
	if from == "" || into == "" {
		return ProjectInfo{}, fault.Invalid("a merge needs two projects: `agent-kernel project list` shows the ids")
	}

	source, err := k.findProject(ctx, from)
	if err != nil {
		return ProjectInfo{}, err
	}

	target, err := k.findProject(ctx, into)
	if err != nil {
		return ProjectInfo{}, err
	}

	err = k.Write(ctx, func(tx *db.Tx) error {
		theirs, err := db.List[*db.Lesson](&tx.Reader, db.Filter{Project: source.ID})
		if err != nil {
			return err
		}
		if err := tx.MergeProjects(source.ID, target.ID); err != nil {
			return err
		}
		if err := Audit(tx, "merge", source, target.ID); err != nil {
			return err
		}
		if err := joinTwinLessons(tx, target.ID, theirs); err != nil {
			return err
		}

		_, _, err = k.BindLoose(tx)
		return err
	})
	if err != nil {
		return ProjectInfo{}, err
	}

	return k.Project(ctx, target.ID)
}
