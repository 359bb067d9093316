package knowledge

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge/agentsdir"
)

// How a repository's file stands.
const (
	statusActive      = "active"
	statusUntrusted   = "untrusted"
	statusUncommitted = "uncommitted"
	statusPending     = "pending"
	// The committed version of a modified or deleted file still applies.
	statusModified = "modified"
	statusDeleted  = "deleted"
)

// Item is a repository's file, and how it stands.
type Item struct {
	agentsdir.Item
	Status string `json:"status"`
}

// Report describes a checkout's .agents/ folder, and the files that a command changed in it.
type Report struct {
	OK       bool                `json:"ok"`
	Root     string              `json:"root"`
	Trusted  bool                `json:"trusted"`
	DryRun   bool                `json:"dryRun"`
	Items    []Item              `json:"items"`
	Problems []agentsdir.Problem `json:"problems"`
	Changes  []userfile.Change   `json:"changes"`
}

// folderEdit is one command on the working folder's .agents/.
type folderEdit struct {
	folderItems
	checkout *kernel.Checkout
	here     kernel.Workspace
	trusted  bool
	plan     *userfile.Plan
}

// startEdit reads the working folder's .agents/. The caller closes the plan.
func startEdit(ctx context.Context, k *kernel.Kernel, dryRun bool) (*folderEdit, error) {
	root, err := k.ProjectFolder(ctx, ".")
	if err != nil {
		return nil, err
	}
	if folder := filepath.Join(root, agentsdir.Folder); fspath.Exists(folder) && !agentsdir.Present(root) {
		return nil, fault.Invalidf("%s is a link or a file: make it a folder", folder)
	}

	edit := &folderEdit{checkout: kernel.CheckoutAt(root)}
	edit.here, err = k.WorkspaceAt(ctx, root)
	if err != nil {
		return nil, err
	}
	edit.here.Root = root
	edit.here.Dir = fspath.Real(k.Options.Dir)

	edit.trusted, err = kernel.View(ctx, k, func(r *db.Reader) (bool, error) { return IsTrusted(r, edit.checkout) })
	if err != nil {
		return nil, err
	}
	edit.folderItems, err = readItems(ctx, k, root, edit.checkout)
	if err != nil {
		return nil, err
	}

	edit.plan, err = userfile.Open(userfile.Options{Home: k.Home(), Roots: []string{root}, DryRun: dryRun})
	return edit, err
}

// editFolder lets change plan changes to the files, makes them, and brings the store level.
func editFolder(ctx context.Context, k *kernel.Kernel, dryRun bool, change func(*folderEdit) error) (Report, error) {
	edit, err := startEdit(ctx, k, dryRun)
	if err != nil {
		return Report{}, err
	}
	defer edit.plan.Close()

	if err := change(edit); err != nil {
		return Report{}, err
	}

	report := Report{
		OK:       len(edit.problems) == 0,
		Root:     edit.here.Root,
		Trusted:  edit.trusted,
		DryRun:   dryRun,
		Items:    edit.items(),
		Problems: append([]agentsdir.Problem{}, edit.problems...),
		Changes:  edit.plan.Changes(),
	}
	if err := edit.plan.Apply(); err != nil || dryRun {
		return report, err
	}

	here := edit.here
	if here.Project == nil && !edit.checkout.HasGit { // a plain folder is a project only once it is claimed
		here, err = enter(ctx, k, here.Root, true)
		if err != nil {
			return report, err
		}
	}

	_, err = mirrorCheckout(ctx, k, here, true)
	return report, err
}

func (edit *folderEdit) items() []Item {
	items := []Item{}
	committed := map[string]agentsdir.Item{}
	for _, it := range edit.committed {
		committed[it.Path] = it
	}

	for _, it := range edit.onDisk {
		was, found := committed[it.Path]
		delete(committed, it.Path)
		status := statusActive

		switch {
		case it.Pending():
			status = statusPending
		case !found:
			status = statusUncommitted
		case !edit.trusted:
			status = statusUntrusted
		case !reflect.DeepEqual(was, it):
			status = statusModified
		}

		items = append(items, Item{Item: it, Status: status})
	}

	for _, it := range committed {
		if edit.trusted && !it.Pending() {
			items = append(items, Item{Item: it, Status: statusDeleted})
		}
	}
	slices.SortFunc(items, func(a, b Item) int { return strings.Compare(a.Path, b.Path) })
	return items
}

// open refuses a path that a cloned repository's links would lead out of it.
func (edit *folderEdit) open(name string) (*userfile.File, error) {
	path := filepath.Join(edit.here.Root, filepath.FromSlash(name))
	target, err := userfile.Resolve(path)
	if err != nil {
		return nil, err
	}
	if target != path {
		return nil, fault.Invalidf("%s leads through a link to %s: put the file or folder itself there", name, target)
	}
	return edit.plan.File(path)
}

// putIndexes lists the items on disk. An index that has none of our markers is the team's own, and stays.
func (edit *folderEdit) putIndexes() error {
	slices.SortFunc(edit.onDisk, func(a, b agentsdir.Item) int { return strings.Compare(a.Path, b.Path) })
	for _, index := range agentsdir.Indexes(edit.parser, edit.onDisk) {
		f, err := edit.open(index.Path)
		switch {
		case err != nil:
		case index.Items == 0:
			err = f.RemoveDocument(userfile.MarkdownBlock())
		default:
			err = f.PutDocument(userfile.MarkdownBlock(), "", index.Text)
		}

		if err != nil && !errors.Is(err, userfile.ErrNotOurs) {
			return err
		}
	}

	return nil
}

// Init makes the files that a new .agents/ folder has. Those that are there stay as they are.
func Init(ctx context.Context, k *kernel.Kernel, dryRun bool) (Report, error) {
	return editFolder(ctx, k, dryRun, func(edit *folderEdit) error {
		files := agentsdir.Scaffold(edit.parser, edit.checkout.Name())
		for _, name := range slices.Sorted(maps.Keys(files)) {
			f, err := edit.open(name)
			if err != nil {
				return err
			}
			if !f.Exists() {
				f.Append(files[name])
			}
		}

		return edit.putIndexes()
	})
}

// List returns the repository's files, by path.
func List(ctx context.Context, k *kernel.Kernel) (Report, error) {
	return editFolder(ctx, k, true, func(*folderEdit) error { return nil })
}

// Sync writes the indexes, and reads the files again whether or not they seem to have changed.
func Sync(ctx context.Context, k *kernel.Kernel, dryRun bool) (Report, error) {
	return editFolder(ctx, k, dryRun, (*folderEdit).putIndexes)
}

// Check looks for faults in the files on disk, and changes nothing.
func Check(ctx context.Context, k *kernel.Kernel) (Report, error) {
	report, err := editFolder(ctx, k, true, func(edit *folderEdit) error {
		complain := func(path, message string) {
			edit.problems = append(edit.problems, agentsdir.Problem{Path: path, Message: message})
		}
		for _, it := range edit.onDisk {
			for _, ref := range it.Refs {
				if !strings.ContainsAny(ref, "*?[{") && !fspath.Exists(filepath.Join(edit.here.Root, ref)) {
					complain(it.Path, fmt.Sprintf("the ref %s is not there: correct it, or retire the item", ref))
				}
			}
		}

		_, err := agentsdir.ParseServers(agentsdir.Read(edit.here.Root, agentsdir.ServersFile))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			complain(agentsdir.ServersFile, err.Error())
		}

		err = edit.putIndexes()
		for _, change := range edit.plan.Changes() {
			complain(edit.here.Path(change.Path), "the index is out of date: run `agent-kernel knowledge sync`")
		}
		return err
	})

	report.Changes = []userfile.Change{}
	report.DryRun = false
	return report, err
}
