package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge/agentsdir"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/text/markdown"
)

const (
	repositoryChannel = "repository"
	// mirrorVersion changes when the same files come to give other statements.
	mirrorVersion = 2
	// mirrorPatience is how long a read waits for other writers before it makes do with what was last read.
	mirrorPatience = 300 * time.Millisecond
)

// folderState is how a checkout's .agents/ folder stands to the store's mirror of it.
type folderState struct {
	site    *kernel.Checkout
	trusted bool
	// stamp is empty if there is nothing to follow.
	stamp string
	stale bool
}

// stateOf starts no git and opens no item. Where there never was such a folder, it costs one stat and one row.
func stateOf(ctx context.Context, k *kernel.Kernel, here kernel.Workspace) (folderState, error) {
	if here.Root == "" {
		return folderState{}, nil
	}
	return kernel.View(ctx, k, func(r *db.Reader) (state folderState, err error) {
		mirrored, err := r.MirrorStamp(here.Root)
		if err != nil || (mirrored == "" && !agentsdir.Present(here.Root)) || fspath.TooWide(here.Root) {
			return state, err
		}

		state.site = kernel.CheckoutAt(here.Root)
		state.trusted, err = IsTrusted(r, state.site)
		head := ""
		if state.site.HasGit {
			head = state.site.Repository.HeadStamp()
		}

		state.stamp = kernel.Digest(fmt.Sprintln(mirrorVersion, here.ProjectID(), state.trusted, head,
			agentsdir.Stamp(here.Root)))[:24]
		state.stale = state.stamp != mirrored
		return state, err
	})
}

// Refresh brings the store level with a checkout's knowledge, which may make the checkout a project.
// A failure is only reported: what was last read still serves.
func Refresh(ctx context.Context, k *kernel.Kernel, here kernel.Workspace) kernel.Workspace {
	here, err := follow(ctx, k, here, false)
	if err != nil {
		k.Notify(fmt.Sprintf("The changes in %s/ are not taken in yet: %v. Run `agent-kernel knowledge sync` once that is mended.",
			agentsdir.Folder, err))
	}
	return here
}

// follow mirrors a checkout if it changed. With insist it does so anyway, and waits like any other write.
func follow(ctx context.Context, k *kernel.Kernel, here kernel.Workspace, insist bool) (kernel.Workspace, error) {
	state, err := stateOf(ctx, k, here)
	if err != nil || state.stamp == "" || (!state.stale && !insist) || k.Options.Markdown == nil {
		return here, err
	}

	found, err := readKnowledge(ctx, k, here.Root, state.site)
	if err != nil {
		return here, err
	}

	if here.Project == nil && len(found.committed)+len(found.onDisk) > 0 {
		var entered kernel.Workspace
		if err := k.WriteAt(ctx, here.Root, false, func(_ *db.Tx, w kernel.Workspace) error {
			entered = w
			return nil
		}); err != nil || entered.Project == nil {
			return here, err
		}
		here.Project = entered.Project
		return follow(ctx, k, here, insist)
	}

	memories, drafts := found.statements(here, state.trusted)
	mirror := db.Mirror{Stamp: state.stamp, Memories: statementIDs(memories), Proposals: statementIDs(drafts)}
	if len(memories) == 0 && !agentsdir.Present(here.Root) && len(drafts) == 0 {
		mirror.Stamp = ""
	}

	if k.Store.ReadOnly() && !insist {
		all, err := kernel.View(ctx, k, (*db.Reader).Mirrors)
		if err != nil || slices.Equal(all[here.Root].Memories, mirror.Memories) {
			return here, err
		}
	}

	proposed := 0
	save := func(tx *db.Tx) (err error) {
		if proposed, err = putDrafts(tx, drafts); err != nil {
			return err
		}
		return kernel.FirstError(putMirrored(tx, memories), tx.PutMirror(here.Root, mirror),
			DropMirrors(tx, func(top string) bool { return !fspath.IsFolder(top) }))
	}

	if insist {
		err = k.Write(ctx, save)
	} else {
		err = writeSoon(ctx, k, save)
	}

	if err == nil && !insist && len(found.problems) > 0 {
		k.Notify(fmt.Sprintf("%s: %s. `agent-kernel knowledge check` lists all faults.", found.problems[0].Path,
			found.problems[0].Message))
	}

	if err == nil && proposed > 0 {
		advice := "Those outside pending/ apply once they are committed."
		if !state.trusted {
			advice = "After `agent-kernel project trust`, the committed ones apply without review."
		}
		k.Notify(fmt.Sprintf("Proposals from %s/ in the inbox: %d new. %s", agentsdir.Folder, proposed, advice))
	}
	return here, err
}

// writeSoon is for a write on behalf of a read, which must not wait out a long import.
func writeSoon(ctx context.Context, k *kernel.Kernel, write func(*db.Tx) error) error {
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		if err := k.Store.TryUpdate(ctx, write); !errors.Is(err, db.ErrBusy) || time.Since(start) > mirrorPatience {
			return err
		}
	}
}

// checkoutKnowledge is a checkout's items as committed and as they are now. The problems are those on disk.
type checkoutKnowledge struct {
	committed, onDisk []agentsdir.Item
	problems          []agentsdir.Problem
	parser            markdown.Parser
}

func readKnowledge(
	ctx context.Context,
	k *kernel.Kernel,
	root string,
	s *kernel.Checkout,
) (found checkoutKnowledge, err error) {
	found.parser = k.Options.Markdown
	onDisk := agentsdir.OnDisk(root)
	found.onDisk, found.problems = agentsdir.Parse(onDisk, k.Options.Markdown)
	if !s.HasGit {
		return found, nil
	}

	files, err := agentsdir.Committed(ctx, root)
	found.committed = found.onDisk
	if !slices.Equal(files, onDisk) {
		found.committed, _ = agentsdir.Parse(files, k.Options.Markdown)
	}
	return found, err
}

// statements sorts what the files say into what counts as approved, and what a person has to look at.
func (c checkoutKnowledge) statements(here kernel.Workspace, trusted bool) (memories, drafts []db.Statement) {
	seen := map[string]bool{}
	add := func(to *[]db.Statement, prefix string, it agentsdir.Item) {
		for _, s := range it.Statements(c.parser) {
			// The id follows from the content, so checkouts share what they agree on and cannot overwrite the rest.
			key := kernel.Digest(fmt.Sprintf("%q %d",
				[]any{here.ProjectID(), it.Path, s.Type, s.Level, s.Text, s.Reason, s.Tags, s.Files}, s.CreatedAt))[:12]
			if !seen[key] {
				// Its middle keeps the order of guidance the same on every machine.
				s.ID = fmt.Sprintf("%s%s-%s_%s", prefix, agentsdir.NameFor(it.Name), kernel.Digest(s.Text)[:4], key)
				s.ProjectID = here.ProjectID()
				s.Source = db.Source{
					Cwd:        here.Root,
					Channel:    repositoryChannel,
					CreatedBy:  repositoryChannel,
					ProposedBy: it.Path,
				}
				seen[key] = true
				*to = append(*to, s)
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
		s.Status = db.StatusApproved
		if err == nil && !known {
			err = tx.Put(&db.Memory{Statement: s, Enforcement: memory.EnforcementOf(s.Level)})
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
		known, err := tx.Has(db.KindProposal, s.ID)
		if err != nil {
			return 0, err
		}
		if known {
			continue
		}

		repeat, err := memory.RepeatOf(&tx.Reader, &s)
		if err != nil {
			return 0, err
		}

		// Another file's pending twin does not count, because it goes when that file does.
		if repeat.Outcome != "" && (repeat.Outcome != memory.OutcomePending ||
			!strings.HasPrefix(repeat.Record.RecordID(), db.DraftPrefix)) {
			continue
		}

		s.Status = db.StatusPending
		s.CreatedAt = tx.Now()
		s.UpdatedAt = tx.Now()
		s.Reason = cmp.Or(s.Reason, "From "+s.Source.ProposedBy+".")
		if err := tx.Put(&db.Proposal{Statement: s}); err != nil {
			return 0, err
		}
		proposed++
	}
	return proposed, nil
}

// DropMirrors forgets what was read of the checkouts that pass a test.
func DropMirrors(tx *db.Tx, test func(root string) bool) error {
	mirrors, err := tx.Mirrors()
	for root := range mirrors {
		if err == nil && test(root) {
			err = tx.PutMirror(root, db.Mirror{})
		}
	}
	return err
}

// Trust belongs to a checkout on this disk, since any fork shares the project's id.
func TrustSetting(s *kernel.Checkout) string { return "trust:" + s.Repository.CommonDir }

// IsTrusted outlasts a change to what the settings loosen, which has no bearing on knowledge.
func IsTrusted(r *db.Reader, s *kernel.Checkout) (bool, error) {
	value, err := r.Setting(TrustSetting(s))
	return strings.HasPrefix(value, s.Stamp+" "), err
}
