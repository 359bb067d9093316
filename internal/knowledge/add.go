package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge/agentsdir"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/text/markdown"
)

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
	if err := memory.CheckDraft(k, &own, memory.MaxMemoryText); err != nil {
		return Report{}, err
	}
	if err := d.check(own.Text != ""); err != nil {
		return Report{}, err
	}

	var added []string
	report, err := editFolder(ctx, k, d.DryRun, func(edit *folderEdit) error {
		memories, err := kernel.View(ctx, k, func(reader *db.Reader) ([]*db.Memory, error) {
			return d.memories(reader, edit.here)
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
			own.ApplyTo(&m.Statement, edit.here)
			path, err := edit.put(d.item(edit.parser, m), d)
			added = append(added, path)
			if err != nil {
				return err
			}
		}
		return edit.putIndexes()
	})

	report.Items = slices.DeleteFunc(report.Items, func(it Item) bool { return !slices.Contains(added, it.Path) })
	return report, err
}

// check refuses options that do not go together.
func (d Draft) check(hasText bool) error {
	if err := kernel.OneOf("type", cmp.Or(d.Type, "rule"), agentsdir.TypeNames()); err != nil {
		return err
	}

	fromStore := d.All || len(d.Memories) > 0
	switch {
	case fromStore == hasText, d.All && len(d.Memories) > 0:
		return fault.Invalid("give one thing to add: a text, memories with --memory, or --all")
	case (d.All || len(d.Memories) > 1) && d.Name+d.Description != "":
		return fault.Invalid("a name or a description fits one file only: add that memory by itself")
	case d.Pending && d.Type == string(agentsdir.Skill):
		return fault.Invalid("a skill cannot be pending: suggest it as a pattern")
	}
	return nil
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
func (edit *folderEdit) put(it agentsdir.Item, d Draft) (string, error) {
	if i := slices.IndexFunc(it.Refs, func(ref string) bool { return !filepath.IsLocal(ref) }); i >= 0 {
		return "", fault.Invalidf("%s is outside the project, so it means nothing to others: "+
			"name the files with --files",
			it.Refs[i])
	}

	earlier := slices.IndexFunc(edit.onDisk, func(other agentsdir.Item) bool {
		return other.Pending() == d.Pending && ((it.Memory != "" && other.Memory == it.Memory) || other.Body == it.Body)
	})
	if earlier >= 0 {
		return edit.update(earlier, it, d)
	}

	base := it.Name
	for n := 2; ; n++ {
		it.Path = agentsdir.PathFor(it.Type, it.Name, d.Pending)
		f, err := edit.open(it.Path)
		switch {
		case err != nil:
			return "", err
		case !f.Exists():
			f.Append(it.Markdown(edit.parser))
			edit.onDisk = append(edit.onDisk, it)
			return it.Path, nil
		case d.Name != "":
			return "", fault.Invalidf("%s is there already: edit it, or choose another name", it.Path)
		}

		it.Name = fmt.Sprint(base, "-", n)
	}
}

// update rewrites the file of a memory that was named. With --all, what the team has made of a file stays.
func (edit *folderEdit) update(i int, it agentsdir.Item, d Draft) (string, error) {
	old := edit.onDisk[i]
	if d.All || it.Memory == "" || old.Memory != it.Memory {
		return old.Path, nil
	}

	f, err := edit.open(old.Path)
	if err != nil {
		return "", err
	}

	it.Path = old.Path
	it.Name = old.Name
	it.Type = old.Type
	edit.onDisk[i] = it
	return it.Path, f.PutWhole(it.Markdown(edit.parser), it.Memory)
}
