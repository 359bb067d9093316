package knowledge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/project"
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
	checkout *kernel.Checkout
	trusted  bool
	// stamp is empty if there is nothing to follow.
	stamp string
	stale bool
}

// stateOf tells whether the mirror is stale, without starting git or opening an item.
// Where there never was such a folder, it costs a few looks at the disk and one row.
func stateOf(ctx context.Context, k *kernel.Kernel, here kernel.Workspace) (folderState, error) {
	if here.Root == "" {
		return folderState{}, nil
	}
	return kernel.View(ctx, k, func(r *db.Reader) (state folderState, err error) {
		mirrored, err := r.MirrorStamp(here.Root)
		if err != nil || (mirrored == "" && !mayHaveFolder(here.Root)) || fspath.TooWide(here.Root) {
			return state, err
		}

		state.checkout = kernel.CheckoutAt(here.Root)
		state.trusted, err = IsTrusted(r, state.checkout)
		head := ""
		if state.checkout.HasGit {
			head = state.checkout.Repository.HeadStamp()
		}

		state.stamp = kernel.Digest(fmt.Sprintln(mirrorVersion, here.ProjectID(), state.trusted, head,
			agentsdir.Stamp(here.Root)))[:24]
		state.stale = state.stamp != mirrored
		return state, err
	})
}

// mayHaveFolder is true of any sparse checkout, whose commit may have the folder although the disk does not.
func mayHaveFolder(root string) bool {
	if agentsdir.Present(root) {
		return true
	}
	checkout, isInGit := project.Locate(root)
	return isInGit && fspath.Exists(filepath.Join(checkout.GitDir, "info", "sparse-checkout"))
}

// Refresh brings the store level with a checkout's knowledge, which may make the checkout a project.
// A failure is only reported: what was last read still serves.
func Refresh(ctx context.Context, k *kernel.Kernel, here kernel.Workspace) kernel.Workspace {
	here, err := mirrorCheckout(ctx, k, here, false)
	if err != nil {
		k.Notify(fmt.Sprintf("The changes in %s/ are not taken in yet: %v. "+
			"Run `agent-kernel knowledge sync` once that is mended.",
			agentsdir.Folder, err))
	}
	return here
}

// mirrorCheckout saves what a checkout's files say, if they changed.
// With insist it does so anyway, and waits like any other write.
func mirrorCheckout(
	ctx context.Context,
	k *kernel.Kernel,
	here kernel.Workspace,
	insist bool,
) (kernel.Workspace, error) {
	state, err := stateOf(ctx, k, here)
	if err != nil || state.stamp == "" || (!state.stale && !insist) || k.Options.Markdown == nil {
		return here, err
	}

	found, err := readItems(ctx, k, here.Root, state.checkout)
	if err != nil {
		return here, err
	}

	if here.Project == nil && len(found.committed)+len(found.onDisk) > 0 {
		entered, err := enter(ctx, k, here.Root, false)
		if err != nil || entered.Project == nil {
			return here, err
		}
		here.Project = entered.Project
		return mirrorCheckout(ctx, k, here, insist)
	}

	memories, drafts := found.statements(here, state.trusted)
	mirror := db.Mirror{Stamp: state.stamp, Memories: statementIDs(memories), Proposals: statementIDs(drafts)}
	if len(memories) == 0 && !mayHaveFolder(here.Root) && len(drafts) == 0 {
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
		proposed, err = putDrafts(tx, drafts)
		if err != nil {
			return err
		}
		if err := putMirrored(tx, memories); err != nil {
			return err
		}
		if err := tx.PutMirror(here.Root, mirror); err != nil {
			return err
		}
		return DropMirrors(tx, func(root string) bool { return !fspath.IsFolder(root) })
	}

	if insist {
		err = k.Write(ctx, save)
	} else {
		err = writeSoon(ctx, k, save)
	}
	if err != nil {
		return here, err
	}

	if !insist && len(found.problems) > 0 {
		first := found.problems[0]
		k.Notify(fmt.Sprintf("%s: %s. `agent-kernel knowledge check` lists all faults.", first.Path, first.Message))
	}
	if proposed > 0 {
		k.Notify(proposalsNotice(proposed, state.trusted))
	}
	return here, nil
}

func proposalsNotice(count int, trusted bool) string {
	advice := "Those outside pending/ apply once they are committed."
	if !trusted {
		advice = "After `agent-kernel project trust`, the committed ones apply without review."
	}
	return fmt.Sprintf("Proposals from %s/ in the inbox: %d new. %s", agentsdir.Folder, count, advice)
}

// enter saves a checkout as a project. With claim, a folder outside git becomes one too.
func enter(ctx context.Context, k *kernel.Kernel, root string, claim bool) (entered kernel.Workspace, err error) {
	err = k.WriteAt(ctx, root, claim, func(_ *db.Tx, here kernel.Workspace) error {
		entered = here
		return nil
	})
	return entered, err
}

// writeSoon is for a write on behalf of a read, which must not wait out a long import.
func writeSoon(ctx context.Context, k *kernel.Kernel, write func(*db.Tx) error) error {
	start := time.Now()
	for {
		err := k.Store.TryUpdate(ctx, write)
		if !errors.Is(err, db.ErrBusy) || time.Since(start) > mirrorPatience {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// folderItems is a checkout's items as committed and as they are now. The problems are those on disk.
type folderItems struct {
	committed, onDisk []agentsdir.Item
	problems          []agentsdir.Problem
	parser            markdown.Parser
}

func readItems(
	ctx context.Context,
	k *kernel.Kernel,
	root string,
	checkout *kernel.Checkout,
) (found folderItems, err error) {
	found.parser = k.Options.Markdown
	onDisk := agentsdir.OnDisk(root)
	found.onDisk, found.problems = agentsdir.Parse(onDisk, k.Options.Markdown)
	if !checkout.HasGit {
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
func (c folderItems) statements(here kernel.Workspace, trusted bool) (memories, drafts []db.Statement) {
	seen := map[string]bool{}
	add := func(to *[]db.Statement, prefix string, it agentsdir.Item) {
		for _, s := range it.Statements(c.parser) {
			// The id follows from the content, so checkouts share what they agree on and cannot overwrite the rest.
			key := kernel.Digest(fmt.Sprintf("%q %d",
				[]any{here.ProjectID(), it.Path, s.Type, s.Level, s.Text, s.Reason, s.Tags, s.Files}, s.CreatedAt))[:12]
			if !seen[key] {
				// Guidance is ordered by id. The name and the text's digest come first, since they are the same on
				// every machine.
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

// putMirrored saves the statements that are new as approved memories.
func putMirrored(tx *db.Tx, statements []db.Statement) error {
	for _, s := range statements {
		known, err := tx.Has(db.KindMemory, s.ID)
		if err != nil {
			return err
		}
		if known {
			continue
		}

		s.Status = db.StatusApproved
		if err := tx.Put(&db.Memory{Statement: s, Enforcement: memory.EnforcementOf(s.Level)}); err != nil {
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
