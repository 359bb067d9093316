package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/markdown"
)

const (
	repositoryChannel = "repository"
	// mirrorVersion changes when the same files come to give other statements.
	mirrorVersion = 2
	// mirrorPatience is how long a read waits for other writers before it makes do with what was last read.
	mirrorPatience = 300 * time.Millisecond
)

// knowledgeState is how a checkout's .agents/ folder stands to the store's mirror of it.
type knowledgeState struct {
	site    *site
	trusted bool
	// stamp is empty if there is nothing to follow.
	stamp string
	stale bool
}

// knowledgeState starts no git and opens no item. Where there never was such a folder, it costs one stat and one row.
func (k *Kernel) knowledgeState(ctx context.Context, here Workspace) (knowledgeState, error) {
	if here.Root == "" {
		return knowledgeState{}, nil
	}
	return view(ctx, k, func(r *db.Reader) (state knowledgeState, err error) {
		mirrored, err := r.MirrorStamp(here.Root)
		if err != nil || mirrored == "" && !knowledge.Present(here.Root) || tooWide(here.Root) {
			return state, err
		}
		state.site = siteOf(here.Root)
		state.trusted, err = trustsKnowledge(r, state.site)
		head := ""
		if state.site.git {
			head = state.site.checkout.HeadStamp()
		}
		state.stamp = digest(fmt.Sprintln(mirrorVersion, here.ProjectID(), state.trusted, head, knowledge.Stamp(here.Root)))[:24]
		state.stale = state.stamp != mirrored
		return state, err
	})
}

// following brings the store level with a checkout's knowledge, which may make the checkout a project.
// A failure is only reported: what was last read still serves.
func (k *Kernel) following(ctx context.Context, here Workspace) Workspace {
	here, err := k.follow(ctx, here, false)
	if err != nil {
		k.notify(fmt.Sprintf("The changes in %s/ are not taken in yet: %v. Run `agent-kernel knowledge sync` once that is mended.", knowledge.Folder, err))
	}
	return here
}

// follow mirrors a checkout if it changed. With insist it does so anyway, and waits like any other write.
func (k *Kernel) follow(ctx context.Context, here Workspace, insist bool) (Workspace, error) {
	state, err := k.knowledgeState(ctx, here)
	if err != nil || state.stamp == "" || !state.stale && !insist || k.options.Markdown == nil {
		return here, err
	}
	found, err := k.readKnowledge(ctx, here.Root, state.site)
	if err != nil {
		return here, err
	}
	if here.Project == nil && len(found.committed)+len(found.onDisk) > 0 {
		var entered Workspace
		if err := k.writeAt(ctx, here.Root, false, func(_ *db.Tx, w Workspace) error { entered = w; return nil }); err != nil || entered.Project == nil {
			return here, err
		}
		here.Project = entered.Project
		return k.follow(ctx, here, insist)
	}
	memories, drafts := found.statements(here, state.trusted)
	mirror := db.Mirror{Stamp: state.stamp, Memories: statementIDs(memories), Proposals: statementIDs(drafts)}
	if len(memories) == 0 && !knowledge.Present(here.Root) && len(drafts) == 0 {
		mirror.Stamp = ""
	}
	if k.store.ReadOnly() && !insist {
		all, err := view(ctx, k, (*db.Reader).Mirrors)
		if err != nil || slices.Equal(all[here.Root].Memories, mirror.Memories) {
			return here, err
		}
	}
	proposed := 0
	save := func(tx *db.Tx) (err error) {
		if proposed, err = putDrafts(tx, drafts); err != nil {
			return err
		}
		return firstError(putMirrored(tx, memories), tx.PutMirror(here.Root, mirror),
			dropMirrors(tx, func(top string) bool { return !isFolder(top) }))
	}
	if insist {
		err = k.write(ctx, save)
	} else {
		err = k.writeSoon(ctx, save)
	}
	if err == nil && !insist && len(found.problems) > 0 {
		k.notify(fmt.Sprintf("%s: %s. `agent-kernel knowledge check` lists all faults.", found.problems[0].Path, found.problems[0].Message))
	}
	if err == nil && proposed > 0 {
		advice := "Those outside pending/ apply once they are committed."
		if !state.trusted {
			advice = "After `agent-kernel project trust`, the committed ones apply without review."
		}
		k.notify(fmt.Sprintf("Proposals from %s/ in the inbox: %d new. %s", knowledge.Folder, proposed, advice))
	}
	return here, err
}

// writeSoon is for a write on behalf of a read, which must not wait out a long import.
func (k *Kernel) writeSoon(ctx context.Context, write func(*db.Tx) error) error {
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		if err := k.store.TryUpdate(ctx, write); !errors.Is(err, db.ErrBusy) || time.Since(start) > mirrorPatience {
			return err
		}
	}
}

// checkoutKnowledge is a checkout's items as committed and as they are now. The problems are those on disk.
type checkoutKnowledge struct {
	committed, onDisk []knowledge.Item
	problems          []knowledge.Problem
	parser            markdown.Parser
}

func (k *Kernel) readKnowledge(ctx context.Context, root string, s *site) (found checkoutKnowledge, err error) {
	found.parser = k.options.Markdown
	onDisk := knowledge.OnDisk(root)
	if found.onDisk, found.problems = knowledge.Parse(onDisk, k.options.Markdown); !s.git {
		return found, nil
	}
	files, err := knowledge.Committed(ctx, root)
	if found.committed = found.onDisk; !slices.Equal(files, onDisk) {
		found.committed, _ = knowledge.Parse(files, k.options.Markdown)
	}
	return found, err
}

// statements sorts what the files say into what counts as approved, and what a person has to look at.
func (c checkoutKnowledge) statements(here Workspace, trusted bool) (memories, drafts []db.Statement) {
	seen := map[string]bool{}
	add := func(to *[]db.Statement, prefix string, it knowledge.Item) {
		for _, s := range it.Statements(c.parser) {
			// The id follows from the content, so checkouts share what they agree on and cannot overwrite the rest.
			key := digest(fmt.Sprintf("%q %d", []any{here.ProjectID(), it.Path, s.Type, s.Level, s.Text, s.Reason, s.Tags, s.Files}, s.CreatedAt))[:12]
			if !seen[key] {
				// Its middle keeps the order of guidance the same on every machine.
				s.ID = fmt.Sprintf("%s%s-%s_%s", prefix, knowledge.NameFor(it.Name), digest(s.Text)[:4], key)
				s.ProjectID, s.Source = here.ProjectID(), db.Source{Cwd: here.Root, Channel: repositoryChannel, CreatedBy: repositoryChannel, ProposedBy: it.Path}
				seen[key], *to = true, append(*to, s)
			}
		}
	}
	for _, it := range c.committed {
		if trusted && !it.Pending() {
			add(&memories, db.RepositoryPrefix, it)
		}
	}
	for _, it := range c.onDisk {
		add(&drafts, db.DraftPrefix, it)
	}
	return memories, drafts
}

func statementIDs(statements []db.Statement) []string {
	ids := make([]string, len(statements))
	for i, s := range statements {
		ids[i] = s.ID
	}
	return ids
}

func putMirrored(tx *db.Tx, statements []db.Statement) error {
	for _, s := range statements {
		known, err := tx.Has(db.KindMemory, s.ID)
		if s.Status = db.StatusApproved; err == nil && !known {
			err = tx.Put(&db.Memory{Statement: s, Enforcement: enforcementOf(s.Level)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// putDrafts proposes what nobody has decided on yet. No mode approves these: a file is nobody's word.
func putDrafts(tx *db.Tx, statements []db.Statement) (proposed int, err error) {
	for _, s := range statements {
		if known, err := tx.Has(db.KindProposal, s.ID); err != nil {
			return 0, err
		} else if known {
			continue
		}
		repeat, err := repeatOf(&tx.Reader, &s)
		if err != nil {
			return 0, err
		}
		// Another file's pending twin does not count, because it goes when that file does.
		if repeat.Outcome != "" && (repeat.Outcome != OutcomePending || !strings.HasPrefix(repeat.Record.RecordID(), db.DraftPrefix)) {
			continue
		}
		s.Status, s.CreatedAt, s.UpdatedAt, s.Reason = db.StatusPending, tx.Now(), tx.Now(), cmp.Or(s.Reason, "From "+s.Source.ProposedBy+".")
		if err := tx.Put(&db.Proposal{Statement: s}); err != nil {
			return 0, err
		}
		proposed++
	}
	return proposed, nil
}

// dropMirrors forgets what was read of the checkouts that pass a test.
func dropMirrors(tx *db.Tx, test func(root string) bool) error {
	mirrors, err := tx.Mirrors()
	for root := range mirrors {
		if err == nil && test(root) {
			err = tx.PutMirror(root, db.Mirror{})
		}
	}
	return err
}

// findOwn is find for a memory that is to be changed, which a mirror of a file cannot be.
func findOwn(r *db.Reader, id string) (*db.Memory, error) {
	memory, err := find[*db.Memory](r, id)
	if err == nil && strings.HasPrefix(memory.ID, db.RepositoryPrefix) {
		return nil, fmt.Errorf("the memory %s comes from the repository: change %s and commit it", memory.ID, memory.Source.ProposedBy)
	}
	return memory, err
}

// checkoutOf returns the top of the checkout that a project's statement was made in.
func checkoutOf(s *db.Statement) string {
	if s.ProjectID == "" || s.Source.Cwd == "" {
		return ""
	}
	return siteOf(s.Source.Cwd).checkout.Root
}
