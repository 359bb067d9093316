package capture

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/memory/likeness"
	"agent-kernel/internal/session"
)

// proposeFrom asks about one diff, and proposes what is new.
func proposeFrom(ctx context.Context, k *kernel.Kernel, command Command, waiting waitingDiff, result *Result) error {
	here, err := k.WorkspaceAt(ctx, waiting.Root)
	if err != nil {
		return err
	}
	if !fspath.IsFolder(waiting.Root) {
		return errors.New("the checkout is gone")
	}

	knowledge.Refresh(ctx, k, here)
	// The marker keeps the command's own conversation out of the episodes.
	answer, err := command.Ask(ctx, session.ExclusionMarker+"\n"+Prompt(waiting.Diff))
	if err != nil {
		return err
	}

	items, faults, err := Parse(answer)
	if err != nil {
		return err
	}

	usable := 0
	for _, it := range items {
		d, err := draftOf(k, it, waiting.Root)
		if err != nil {
			faults = append(faults, err.Error())
			continue
		}

		usable++
		proposal, err := propose(ctx, k, d, waiting)
		if err != nil {
			return err
		}

		if proposal == nil {
			result.Repeats++
		} else {
			result.Proposals = append(result.Proposals, proposal)
		}
	}

	if usable == 0 && len(faults) > 0 {
		return errors.New("no item of the answer is valid: " + strings.Join(faults, "; "))
	}

	result.Diffs = result.Diffs + 1
	result.Invalid = append(result.Invalid, faults...)
	return nil
}

// draftOf makes a valid draft of an item. It leaves out the files that the checkout does not have.
func draftOf(k *kernel.Kernel, it Item, root string) (memory.Draft, error) {
	isMissing := func(name string) bool { return !fspath.Exists(filepath.Join(root, name)) }
	d := memory.Draft{
		Text:   it.Text,
		Reason: it.Reason,
		Type:   it.Type.MemoryType(),
		Scope:  db.ScopeProject,
		Tags:   []string{string(it.Type)},
		Files:  slices.DeleteFunc(it.Files, isMissing),
	}

	if err := memory.CheckDraft(k, &d, memory.MaxProposalText); err != nil {
		return d, err
	}
	return d, memory.NeedText(d.Text, memory.MinProposalText)
}

// propose saves a proposal that no mode approves. It returns nil for one that repeats what is known.
func propose(
	ctx context.Context,
	k *kernel.Kernel,
	d memory.Draft,
	waiting waitingDiff,
) (saved *db.Proposal, err error) {
	here, err := k.WorkspaceAt(ctx, waiting.Root)
	if err != nil {
		return nil, err
	}

	similar := memory.Lookalikes(ctx, k, &db.Statement{
		Text:      d.Text,
		ProjectID: cmp.Or(here.ProjectID(), waiting.Root),
		Source:    db.Source{Cwd: waiting.Root},
	})
	if slices.ContainsFunc(similar, func(l memory.Lookalike) bool { return l.Relation == likeness.Duplicate }) {
		return nil, nil
	}

	err = k.WriteAt(ctx, waiting.Root, true, func(tx *db.Tx, here kernel.Workspace) error {
		s, err := memory.NewStatement(k, tx, d, here)
		if err != nil {
			return err
		}
		if repeat, err := memory.RepeatOf(&tx.Reader, &s); err != nil || repeat.Outcome != "" {
			return err
		}
		if s.ID, err = tx.NewID(db.KindProposal, "proposal"); err != nil {
			return err
		}

		s.Status = db.StatusPending
		s.Reason = cmp.Or(s.Reason, memory.NoReason)
		s.Source.Channel = agentName
		s.Source.ProposedBy = agentName
		s.Source.CreatedBy = cmp.Or(waiting.Agent, agentName)
		tx.Actor = agentName
		saved = &db.Proposal{Statement: s}
		if err := tx.Put(saved); err != nil {
			return err
		}
		return kernel.Audit(tx, "propose", saved, "")
	})

	return saved, err
}
