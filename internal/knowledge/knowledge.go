package knowledge

import (
	"cmp"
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
	"agent-kernel/internal/audience"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge/agentsdir"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/text/markdown"
)

// How a repository's file stands.
const (
	KnowledgeActive      = "active"
	KnowledgeUntrusted   = "untrusted"
	KnowledgeUncommitted = "uncommitted"
	KnowledgePending     = "pending"
	// The committed version of a modified or deleted file still applies.
	KnowledgeModified = "modified"
	KnowledgeDeleted  = "deleted"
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

// knowledgeRun is one command on the working folder's .agents/.
type knowledgeRun struct {
	checkoutKnowledge
	here    kernel.Workspace
	trusted bool
	plan    *userfile.Plan
}

// withKnowledge lets edit plan changes to the files, makes them, and brings the store level.
func withKnowledge(ctx context.Context, k *kernel.Kernel, dryRun bool, edit func(*knowledgeRun) error) (Report, error) {
	root, err := k.ProjectFolder(ctx, ".")
	if err != nil {
		return Report{}, err
	}

	s := kernel.CheckoutAt(root)
	run := new(knowledgeRun)
	if folder := filepath.Join(root, agentsdir.Folder); fspath.Exists(folder) && !agentsdir.Present(root) {
		return Report{}, fault.Invalidf("%s is a link or a file: make it a folder", folder)
	}
	if run.here, err = k.WorkspaceAt(ctx, root); err != nil {
		return Report{}, err
	}

	run.here.Root = root
	run.here.Dir = fspath.Real(k.Options.Dir)
	if run.trusted, err = kernel.View(ctx, k, func(r *db.Reader) (bool, error) { return IsTrusted(r, s) }); err != nil {
		return Report{}, err
	}
	if run.checkoutKnowledge, err = readKnowledge(ctx, k, root, s); err != nil {
		return Report{}, err
	}

	if run.plan, err = userfile.Open(userfile.Options{
		Home:   k.Home(),
		Roots:  []string{root},
		DryRun: dryRun,
	}); err != nil {
		return Report{}, err
	}
	defer run.plan.Close()

	if err := edit(run); err != nil {
		return Report{}, err
	}

	report := Report{
		OK:       len(run.problems) == 0,
		Root:     root,
		Trusted:  run.trusted,
		DryRun:   dryRun,
		Items:    run.items(),
		Problems: append([]agentsdir.Problem{}, run.problems...),
		Changes:  run.plan.Changes(),
	}

	if err := run.plan.Apply(); err != nil || dryRun {
		return report, err
	}

	if run.here.Project == nil && !s.HasGit { // a plain folder is a project only once it is claimed
		err = k.WriteAt(ctx, root, true, func(_ *db.Tx, w kernel.Workspace) error {
			run.here = w
			return nil
		})
	}

	if err == nil {
		_, err = follow(ctx, k, run.here, true)
	}
	return report, err
}

func (r *knowledgeRun) items() []Item {
	items := []Item{}
	committed := map[string]agentsdir.Item{}
	for _, it := range r.committed {
		committed[it.Path] = it
	}

	for _, it := range r.onDisk {
		was, found := committed[it.Path]
		delete(committed, it.Path)
		status := KnowledgeActive

		switch {
		case it.Pending():
			status = KnowledgePending
		case !found:
			status = KnowledgeUncommitted
		case !r.trusted:
			status = KnowledgeUntrusted
		case !reflect.DeepEqual(was, it):
			status = KnowledgeModified
		}

		items = append(items, Item{it, status})
	}

	for _, it := range committed {
		if r.trusted && !it.Pending() {
			items = append(items, Item{it, KnowledgeDeleted})
		}
	}
	slices.SortFunc(items, func(a, b Item) int { return strings.Compare(a.Path, b.Path) })
	return items
}

// open refuses a path that a cloned repository's links would lead out of it.
func (r *knowledgeRun) open(name string) (*userfile.File, error) {
	path := filepath.Join(r.here.Root, filepath.FromSlash(name))
	target, err := userfile.Resolve(path)
	if err != nil {
		return nil, err
	}
	if target != path {
		return nil, fault.Invalidf("%s leads through a link to %s: put the file or folder itself there", name, target)
	}
	return r.plan.File(path)
}

// putIndexes lists the items on disk. An index that has none of our markers is the team's own, and stays.
func (r *knowledgeRun) putIndexes() error {
	slices.SortFunc(r.onDisk, func(a, b agentsdir.Item) int { return strings.Compare(a.Path, b.Path) })
	for _, index := range agentsdir.Indexes(r.parser, r.onDisk) {
		f, err := r.open(index.Path)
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
	return withKnowledge(ctx, k, dryRun, func(r *knowledgeRun) error {
		files := agentsdir.Scaffold(r.parser, kernel.CheckoutAt(r.here.Root).Name())
		for _, name := range slices.Sorted(maps.Keys(files)) {
			f, err := r.open(name)
			if err != nil {
				return err
			}
			if !f.Exists() {
				f.Append(files[name])
			}
		}

		return r.putIndexes()
	})
}

// List returns the repository's files, by path.
func List(ctx context.Context, k *kernel.Kernel) (Report, error) {
	return withKnowledge(ctx, k, true, func(*knowledgeRun) error { return nil })
}

// Sync writes the indexes, and reads the files again whether or not they seem to have changed.
func Sync(ctx context.Context, k *kernel.Kernel, dryRun bool) (Report, error) {
	return withKnowledge(ctx, k, dryRun, (*knowledgeRun).putIndexes)
}

// Check looks for faults in the files on disk, and changes nothing.
func Check(ctx context.Context, k *kernel.Kernel) (Report, error) {
	report, err := withKnowledge(ctx, k, true, func(r *knowledgeRun) error {
		complain := func(path, message string) {
			r.problems = append(r.problems, agentsdir.Problem{Path: path, Message: message})
		}
		for _, it := range r.onDisk {
			for _, ref := range it.Refs {
				if !strings.ContainsAny(ref, "*?[{") && !fspath.Exists(filepath.Join(r.here.Root, ref)) {
					complain(it.Path, fmt.Sprintf("the ref %s is not there: correct it, or retire the item", ref))
				}
			}
		}

		if _, err := agentsdir.ParseServers(agentsdir.Read(r.here.Root,
			agentsdir.ServersFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			complain(agentsdir.ServersFile, err.Error())
		}

		err := r.putIndexes()
		for _, change := range r.plan.Changes() {
			complain(r.here.Path(change.Path), "the index is out of date: run `agent-kernel knowledge sync`")
		}
		return err
	})

	report.Changes = []userfile.Change{}
	report.DryRun = false
	return report, err
}

// Draft asks for files to be written: one of Text, or else one for each of the memories.
type Draft struct {
	Text string
	// Memories are parts of ids. All means every approved memory of the project.
	Memories []string
	All      bool
	// Empty fields are taken from the memory or the text.
	Type, Name, Description, Reason string
	Tags, Files                     []string
	Mandatory, Pending, DryRun      bool
}

// Add writes files for a pull request. A memory that was written before has its file brought up to date.
func Add(ctx context.Context, k *kernel.Kernel, d Draft) (Report, error) {
	own := memory.Draft{Text: d.Text, Reason: d.Reason, Tags: d.Tags, Files: d.Files}
	k.Redact(&d.Name, &d.Description)
	if err := kernel.FirstError(memory.CheckDraft(k, &own, memory.MaxMemoryText),
		kernel.OneOf("type", cmp.Or(d.Type, "rule"), agentsdir.TypeNames())); err != nil {
		return Report{}, err
	}

	switch fromStore := d.All || len(d.Memories) > 0; {
	case fromStore == (own.Text != "") || (d.All && len(d.Memories) > 0):
		return Report{}, fault.Invalid("give one thing to add: a text, memories with --memory, or --all")
	case (d.All || len(d.Memories) > 1) && d.Name+d.Description != "":
		return Report{}, fault.Invalid("a name or a description fits one file only: add that memory by itself")
	case d.Pending && d.Type == string(agentsdir.Skill):
		return Report{}, fault.Invalid("a skill cannot be pending: suggest it as a pattern")
	}

	var added []string
	report, err := withKnowledge(ctx, k, d.DryRun, func(r *knowledgeRun) error {
		memories, err := kernel.View(ctx, k, func(reader *db.Reader) ([]*db.Memory, error) {
			return d.memories(reader, r.here)
		})
		if err != nil {
			return err
		}

		if own.Text != "" {
			memories = []*db.Memory{{Statement: db.Statement{
				Type:      db.TypeRule,
				CreatedAt: db.TimeOf(k.Options.Clock()),
			}}}
		}

		for _, m := range memories {
			own.ApplyTo(&m.Statement, r.here)
			path, err := r.put(d.item(r.parser, m), d)
			added = append(added, path)
			if err != nil {
				return err
			}
		}
		return r.putIndexes()
	})

	report.Items = slices.DeleteFunc(report.Items, func(it Item) bool { return !slices.Contains(added, it.Path) })
	return report, err
}

func (d Draft) memories(r *db.Reader, here kernel.Workspace) (memories []*db.Memory, err error) {
	if d.All {
		memories, err = db.List[*db.Memory](r, db.Filter{Live: true, InScope: true, ScopeProject: here.ProjectID()})
		return audience.Filter(audience.Audience{Circle: audience.Team}, memories), err
	}

	for _, id := range d.Memories {
		m, err := memory.FindOwn(r, id)
		switch {
		case err != nil:
			return nil, err
		case m.Status != db.StatusApproved:
			return nil, fault.Invalidf("the memory %s is %s: `agent-kernel memory list` shows the approved ones",
				m.ID, m.Status)
		case m.ProjectID != "" && m.ProjectID != here.ProjectID():
			return nil, fault.Invalidf("the memory %s belongs to the project %s: run this there", m.ID, m.ProjectID)
		}

		memories = append(memories, m)
	}

	return memories, nil
}

func (d Draft) item(parser markdown.Parser, m *db.Memory) agentsdir.Item {
	it := agentsdir.Item{
		Type:        cmp.Or(agentsdir.Type(d.Type), agentsdir.TypeOf(m)),
		Name:        agentsdir.NameFor(cmp.Or(d.Name, m.Text)),
		Description: cmp.Or(d.Description, agentsdir.Summary(parser, m.Text)),
		Mandatory:   d.Mandatory || m.Level == db.LevelCritical,
		Refs:        m.Files,
		Memory:      m.ID,
		Body:        m.Text,
	}

	it.Scope = slices.DeleteFunc(slices.Clone(m.Tags), func(tag string) bool { return tag == string(it.Type) })
	if m.CreatedAt != 0 {
		it.Date = m.CreatedAt.UTC().Format("2006-01-02")
	}
	if m.Reason != memory.NoReason {
		it.Reason = m.Reason
	}
	return it
}

// put plans an item's file, and returns its path. It replaces only a file that was written from the same memory.
func (r *knowledgeRun) put(it agentsdir.Item, d Draft) (string, error) {
	if i := slices.IndexFunc(it.Refs, func(ref string) bool { return !filepath.IsLocal(ref) }); i >= 0 {
		return "", fault.Invalidf("%s is outside the project, so it means nothing to others: name the files with --files",
			it.Refs[i])
	}

	earlier := slices.IndexFunc(r.onDisk, func(other agentsdir.Item) bool {
		return other.Pending() == d.Pending && ((it.Memory != "" && other.Memory == it.Memory) || other.Body == it.Body)
	})
	if earlier >= 0 {
		return r.update(earlier, it, d)
	}

	for base, n := it.Name, 2; ; n++ {
		it.Path = agentsdir.PathFor(it.Type, it.Name, d.Pending)
		f, err := r.open(it.Path)
		switch {
		case err != nil:
			return "", err
		case !f.Exists():
			f.Append(it.Markdown(r.parser))
			r.onDisk = append(r.onDisk, it)
			return it.Path, nil
		case d.Name != "":
			return "", fault.Invalidf("%s is there already: edit it, or choose another name", it.Path)
		}

		it.Name = fmt.Sprint(base, "-", n)
	}
}

// update rewrites the file of a memory that was named. With --all, what the team has made of a file stays.
func (r *knowledgeRun) update(i int, it agentsdir.Item, d Draft) (string, error) {
	old := r.onDisk[i]
	if d.All || it.Memory == "" || old.Memory != it.Memory {
		return old.Path, nil
	}

	f, err := r.open(old.Path)
	if err != nil {
		return "", err
	}

	it.Path = old.Path
	it.Name = old.Name
	it.Type = old.Type
	r.onDisk[i] = it
	return it.Path, f.PutWhole(it.Markdown(r.parser), it.Memory)
}
