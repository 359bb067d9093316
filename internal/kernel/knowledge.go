package kernel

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
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/markdown"
	"agent-kernel/internal/userfile"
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

// KnowledgeItem is a repository's file, and how it stands.
type KnowledgeItem struct {
	knowledge.Item
	Status string `json:"status"`
}

// KnowledgeReport describes a checkout's .agents/ folder, and the files that a command changed in it.
type KnowledgeReport struct {
	OK       bool                `json:"ok"`
	Root     string              `json:"root"`
	Trusted  bool                `json:"trusted"`
	DryRun   bool                `json:"dryRun"`
	Items    []KnowledgeItem     `json:"items"`
	Problems []knowledge.Problem `json:"problems"`
	Changes  []userfile.Change   `json:"changes"`
}

// knowledgeRun is one command on the working folder's .agents/.
type knowledgeRun struct {
	checkoutKnowledge
	here    Workspace
	trusted bool
	plan    *userfile.Plan
}

// withKnowledge lets edit plan changes to the files, makes them, and brings the store level.
func (k *Kernel) withKnowledge(ctx context.Context, dryRun bool, edit func(*knowledgeRun) error) (KnowledgeReport, error) {
	root, err := k.linkFolder(ctx, ".")
	if err != nil {
		return KnowledgeReport{}, err
	}
	s, run := siteOf(root), new(knowledgeRun)
	if folder := filepath.Join(root, knowledge.Folder); exists(folder) && !knowledge.Present(root) {
		return KnowledgeReport{}, fmt.Errorf("%s is a link or a file: make it a folder", folder)
	}
	if run.here, err = k.workspaceAt(ctx, root); err != nil {
		return KnowledgeReport{}, err
	}
	run.here.Root, run.here.Dir = root, realPath(k.options.Dir)
	if run.trusted, err = view(ctx, k, func(r *db.Reader) (bool, error) { return trustsKnowledge(r, s) }); err != nil {
		return KnowledgeReport{}, err
	}
	if run.checkoutKnowledge, err = k.readKnowledge(ctx, root, s); err != nil {
		return KnowledgeReport{}, err
	}
	if run.plan, err = userfile.Open(userfile.Options{Home: k.Home(), Roots: []string{root}, DryRun: dryRun}); err != nil {
		return KnowledgeReport{}, err
	}
	defer run.plan.Close()
	if err := edit(run); err != nil {
		return KnowledgeReport{}, err
	}
	report := KnowledgeReport{OK: len(run.problems) == 0, Root: root, Trusted: run.trusted, DryRun: dryRun, Items: run.items(),
		Problems: append([]knowledge.Problem{}, run.problems...), Changes: run.plan.Changes()}
	if err := run.plan.Apply(); err != nil || dryRun {
		return report, err
	}
	if run.here.Project == nil && !s.git { // a plain folder is a project only once it is claimed
		err = k.writeAt(ctx, root, true, func(_ *db.Tx, w Workspace) error { run.here = w; return nil })
	}
	if err == nil {
		_, err = k.follow(ctx, run.here, true)
	}
	return report, err
}

func (r *knowledgeRun) items() []KnowledgeItem {
	items, committed := []KnowledgeItem{}, map[string]knowledge.Item{}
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
		items = append(items, KnowledgeItem{it, status})
	}
	for _, it := range committed {
		if r.trusted && !it.Pending() {
			items = append(items, KnowledgeItem{it, KnowledgeDeleted})
		}
	}
	slices.SortFunc(items, func(a, b KnowledgeItem) int { return strings.Compare(a.Path, b.Path) })
	return items
}

// open refuses a path that a cloned repository's links would lead out of it.
func (r *knowledgeRun) open(name string) (*userfile.File, error) {
	path := filepath.Join(r.here.Root, filepath.FromSlash(name))
	if target, err := userfile.Resolve(path); err != nil {
		return nil, err
	} else if target != path {
		return nil, fmt.Errorf("%s leads through a link to %s: put the file or folder itself there", name, target)
	}
	return r.plan.File(path)
}

// putIndexes lists the items on disk. An index that has none of our markers is the team's own, and stays.
func (r *knowledgeRun) putIndexes() error {
	slices.SortFunc(r.onDisk, func(a, b knowledge.Item) int { return strings.Compare(a.Path, b.Path) })
	for _, index := range knowledge.Indexes(r.parser, r.onDisk) {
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

// InitKnowledge makes the files that a new .agents/ folder has. Those that are there stay as they are.
func (k *Kernel) InitKnowledge(ctx context.Context, dryRun bool) (KnowledgeReport, error) {
	return k.withKnowledge(ctx, dryRun, func(r *knowledgeRun) error {
		files := knowledge.Scaffold(r.parser, siteOf(r.here.Root).name())
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if f, err := r.open(name); err != nil {
				return err
			} else if !f.Exists() {
				f.Append(files[name])
			}
		}
		return r.putIndexes()
	})
}

// ListKnowledge returns the repository's files, by path.
func (k *Kernel) ListKnowledge(ctx context.Context) (KnowledgeReport, error) {
	return k.withKnowledge(ctx, true, func(*knowledgeRun) error { return nil })
}

// SyncKnowledge writes the indexes, and reads the files again whether or not they seem to have changed.
func (k *Kernel) SyncKnowledge(ctx context.Context, dryRun bool) (KnowledgeReport, error) {
	return k.withKnowledge(ctx, dryRun, (*knowledgeRun).putIndexes)
}

// CheckKnowledge looks for faults in the files on disk, and changes nothing.
func (k *Kernel) CheckKnowledge(ctx context.Context) (KnowledgeReport, error) {
	report, err := k.withKnowledge(ctx, true, func(r *knowledgeRun) error {
		complain := func(path, message string) {
			r.problems = append(r.problems, knowledge.Problem{Path: path, Message: message})
		}
		for _, it := range r.onDisk {
			for _, ref := range it.Refs {
				if !strings.ContainsAny(ref, "*?[{") && !exists(filepath.Join(r.here.Root, ref)) {
					complain(it.Path, fmt.Sprintf("the ref %s is not there: correct it, or retire the item", ref))
				}
			}
		}
		if _, err := knowledge.ParseServers(knowledge.Read(r.here.Root, knowledge.ServersFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			complain(knowledge.ServersFile, err.Error())
		}
		err := r.putIndexes()
		for _, change := range r.plan.Changes() {
			complain(r.here.path(change.Path), "the index is out of date: run `agent-kernel knowledge sync`")
		}
		return err
	})
	report.Changes, report.DryRun = []userfile.Change{}, false
	return report, err
}

// KnowledgeDraft asks for files to be written: one of Text, or else one for each of the memories.
type KnowledgeDraft struct {
	Text string
	// Memories are parts of ids. All means every approved memory of the project.
	Memories []string
	All      bool
	// Empty fields are taken from the memory or the text.
	Type, Name, Description, Reason string
	Tags, Files                     []string
	Mandatory, Pending, DryRun      bool
}

// AddKnowledge writes files for a pull request. A memory that was written before has its file brought up to date.
func (k *Kernel) AddKnowledge(ctx context.Context, d KnowledgeDraft) (KnowledgeReport, error) {
	own := Draft{Text: d.Text, Reason: d.Reason, Tags: d.Tags, Files: d.Files}
	k.scrub(&d.Name, &d.Description)
	if err := firstError(k.checkDraft(&own, MaxMemoryText), oneOf("type", cmp.Or(d.Type, "rule"), knowledge.TypeNames())); err != nil {
		return KnowledgeReport{}, err
	}
	switch fromStore := d.All || len(d.Memories) > 0; {
	case fromStore == (own.Text != "") || d.All && len(d.Memories) > 0:
		return KnowledgeReport{}, errors.New("give one thing to add: a text, memories with --memory, or --all")
	case (d.All || len(d.Memories) > 1) && d.Name+d.Description != "":
		return KnowledgeReport{}, errors.New("a name or a description fits one file only: add that memory by itself")
	case d.Pending && d.Type == string(knowledge.Skill):
		return KnowledgeReport{}, errors.New("a skill cannot be pending: suggest it as a pattern")
	}
	var added []string
	report, err := k.withKnowledge(ctx, d.DryRun, func(r *knowledgeRun) error {
		memories, err := view(ctx, k, func(reader *db.Reader) ([]*db.Memory, error) { return d.memories(reader, r.here) })
		if err != nil {
			return err
		} else if own.Text != "" {
			memories = []*db.Memory{{Statement: db.Statement{Type: db.TypeRule, CreatedAt: db.TimeOf(k.options.now())}}}
		}
		for _, m := range memories {
			own.applyTo(&m.Statement, r.here)
			path, err := r.put(d.item(r.parser, m), d)
			if added = append(added, path); err != nil {
				return err
			}
		}
		return r.putIndexes()
	})
	report.Items = slices.DeleteFunc(report.Items, func(it KnowledgeItem) bool { return !slices.Contains(added, it.Path) })
	return report, err
}

func (d KnowledgeDraft) memories(r *db.Reader, here Workspace) (memories []*db.Memory, err error) {
	if d.All {
		memories, err = db.List[*db.Memory](r, db.Filter{Live: true, InScope: true, ScopeProject: here.ProjectID()})
		return audience.Filter(audience.Audience{Circle: audience.Team}, memories), err
	}
	for _, id := range d.Memories {
		m, err := findOwn(r, id)
		switch {
		case err != nil:
			return nil, err
		case m.Status != db.StatusApproved:
			return nil, fmt.Errorf("the memory %s is %s: `agent-kernel memory list` shows the approved ones", m.ID, m.Status)
		case m.ProjectID != "" && m.ProjectID != here.ProjectID():
			return nil, fmt.Errorf("the memory %s belongs to the project %s: run this there", m.ID, m.ProjectID)
		}
		memories = append(memories, m)
	}
	return memories, nil
}

func (d KnowledgeDraft) item(parser markdown.Parser, m *db.Memory) knowledge.Item {
	it := knowledge.Item{Type: cmp.Or(knowledge.Type(d.Type), knowledge.TypeOf(m)), Name: knowledge.NameFor(cmp.Or(d.Name, m.Text)),
		Description: cmp.Or(d.Description, knowledge.Summary(parser, m.Text)), Mandatory: d.Mandatory || m.Level == db.LevelCritical,
		Refs: m.Files, Memory: m.ID, Body: m.Text}
	it.Scope = slices.DeleteFunc(slices.Clone(m.Tags), func(tag string) bool { return tag == string(it.Type) })
	if m.CreatedAt != 0 {
		it.Date = m.CreatedAt.UTC().Format("2006-01-02")
	}
	if m.Reason != noReason {
		it.Reason = m.Reason
	}
	return it
}

// put plans an item's file, and returns its path. It replaces only a file that was written from the same memory.
func (r *knowledgeRun) put(it knowledge.Item, d KnowledgeDraft) (string, error) {
	if i := slices.IndexFunc(it.Refs, func(ref string) bool { return !filepath.IsLocal(ref) }); i >= 0 {
		return "", fmt.Errorf("%s is outside the project, so it means nothing to others: name the files with --files", it.Refs[i])
	}
	earlier := slices.IndexFunc(r.onDisk, func(other knowledge.Item) bool {
		return other.Pending() == d.Pending && (it.Memory != "" && other.Memory == it.Memory || other.Body == it.Body)
	})
	if earlier >= 0 {
		return r.update(earlier, it, d)
	}
	for base, n := it.Name, 2; ; n++ {
		it.Path = knowledge.PathFor(it.Type, it.Name, d.Pending)
		f, err := r.open(it.Path)
		switch {
		case err != nil:
			return "", err
		case !f.Exists():
			f.Append(it.Markdown(r.parser))
			r.onDisk = append(r.onDisk, it)
			return it.Path, nil
		case d.Name != "":
			return "", fmt.Errorf("%s is there already: edit it, or choose another name", it.Path)
		}
		it.Name = fmt.Sprint(base, "-", n)
	}
}

// update rewrites the file of a memory that was named. With --all, what the team has made of a file stays.
func (r *knowledgeRun) update(i int, it knowledge.Item, d KnowledgeDraft) (string, error) {
	old := r.onDisk[i]
	if d.All || it.Memory == "" || old.Memory != it.Memory {
		return old.Path, nil
	}
	f, err := r.open(old.Path)
	if err != nil {
		return "", err
	}
	it.Path, it.Name, it.Type = old.Path, old.Name, old.Type
	r.onDisk[i] = it
	return it.Path, f.PutWhole(it.Markdown(r.parser), it.Memory)
}
