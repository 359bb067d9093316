package kernel

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"agent-kernel/db"
	"agent-kernel/internal/foreign"
	"agent-kernel/internal/gitcmd"
)

// placer finds the projects of imported items.
type placer struct {
	k *Kernel
	// own is the folder of the source's project, and chosen the project that was asked for, if it has no folder here.
	own    *site
	probed map[string]string
	chosen *db.Project
	// forced puts everything in one project, and confined says that this is because the source came with its repository.
	forced, confined bool
	known            map[foreign.Place]destination
}

// destination is where an item goes. Without a project, the hints bind it later; without those, it is global.
type destination struct {
	Workspace
	folder, name string
}

func (d destination) unbound() bool { return d.Project == nil && d.folder+d.name != "" }

// newPlacer does what needs git, which must not run inside the transaction.
func (k *Kernel) newPlacer(ctx context.Context, request ForeignImport) (*placer, error) {
	p := &placer{k: k, forced: request.Project != "", known: map[foreign.Place]destination{}}
	folder := cmp.Or(request.Root, k.options.Dir)
	if p.forced {
		ref, err := k.lookUpProject(ctx, request.Project)
		if err != nil {
			return nil, err
		} else if ref.project == nil && ref.folder == "" {
			return nil, fmt.Errorf("project %q %w: give its folder, or an id from `agent-kernel project list`", request.Project, db.ErrNotFound)
		} else if folder = ref.folder; folder == "" {
			p.chosen = ref.project
			return p, nil
		}
	} else if root := repositoryOf(ctx, request.Location); root != "" {
		folder, p.forced, p.confined = root, true, true
	}
	s, d, err := k.survey(ctx, folder)
	if err != nil {
		return nil, err
	}
	s.learnRootCommit(ctx)
	p.own, p.probed = s, d.probed
	return p, nil
}

// repositoryOf returns the checkout that a source is committed to, if it is of a kind that tools keep in a project and whose
// records name their own scope. Whoever can commit there may have written it, so it must not speak for other projects.
func repositoryOf(ctx context.Context, at foreign.Location) string {
	path := realPath(at.Path)
	switch {
	case at.Format == foreign.Engram && isFolder(filepath.Join(path, ".engram")):
		path = filepath.Join(path, ".engram")
	case at.Format == foreign.Engram && (isFolder(path) || filepath.Ext(path) == ".gz"):
	case at.Format == foreign.Mem0 && filepath.Ext(path) == ".md":
	default:
		return ""
	}
	s := siteOf(filepath.Dir(path))
	if !s.git || tooWide(s.checkout.Root) || gitcmd.Command(ctx, s.checkout.Root, "--literal-pathspecs", "ls-files", "--error-unmatch", "--", path).Run() != nil {
		return ""
	}
	return s.checkout.Root
}

func (p *placer) find(tx *db.Tx, place foreign.Place) (d destination, err error) {
	if p.forced {
		place = foreign.Place{}
	}
	d, found := p.known[place]
	switch {
	case found || place.Global:
		return d, nil
	case p.chosen != nil:
		d.Project = p.chosen
	case place == foreign.Place{}:
		d.Workspace, err = p.k.enter(tx, p.own, p.probed, p.forced || !tooWide(p.own.dir))
	default:
		d, err = p.recorded(tx, place)
	}
	if d.Project != nil {
		d.name, d.Dir = d.Project.Name, cmp.Or(d.Root, d.Project.Root)
		d.folder = d.Dir
	}
	p.known[place] = d
	return d, err
}

// recorded finds the project that a tool names, as bindLoose would.
func (p *placer) recorded(tx *db.Tx, place foreign.Place) (destination, error) {
	d := destination{folder: place.Folder, name: cmp.Or(place.Name, baseName(place.Folder))}
	// The working project may be the one that is named, even if nothing was saved from it yet.
	if _, err := p.k.enter(tx, p.own, p.probed, false); err != nil {
		return d, err
	}
	projects, err := readDirectory(&tx.Reader)
	if err != nil {
		return d, err
	}
	group := db.LooseGroup{Folder: place.Folder, Name: place.Name}
	atFolder, err := projects.registerFolders(tx, []db.LooseGroup{group})
	if d.Project = atFolder[folderOf(group)]; d.Project == nil {
		if hinted := projects.hintedBy(group); hinted != nil && projects.present(hinted) {
			d.Project = hinted
		}
	}
	return d, err
}

// paths returns an item's files as records keep them.
func (d destination) paths(files []string) []string {
	if d.Dir == "" {
		return union(files)
	}
	return d.Paths(files)
}
