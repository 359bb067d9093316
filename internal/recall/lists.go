package recall

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/memory"
	"agent-kernel/search"
)

// PendingProposals is Inbox without the search for lookalikes.
func PendingProposals(ctx context.Context, k *kernel.Kernel) ([]*db.Proposal, error) {
	return listFresh[*db.Proposal](ctx, k, kernel.Selection{Status: db.StatusPending})
}

// InboxItem is a proposal, with what a reviewer should see beside it.
type InboxItem struct {
	*db.Proposal
	// Replaces is the text of the memory that approving would retire.
	Replaces string `json:"replaces,omitempty"`
	// Replaced is that memory.
	Replaced *db.Memory         `json:"-"`
	Similar  []memory.Lookalike `json:"similar"`
}

// Inbox returns proposals, oldest first: by default the pending ones.
func Inbox(ctx context.Context, k *kernel.Kernel, which kernel.Selection) ([]InboxItem, error) {
	which.Status = cmp.Or(which.Status, db.StatusPending)
	proposals, err := listFresh[*db.Proposal](ctx, k, which)
	if err != nil {
		return nil, err
	}

	return InboxItems(ctx, k, proposals)
}

// InboxItems finds what a reviewer should see beside each of some proposals.
func InboxItems(ctx context.Context, k *kernel.Kernel, proposals []*db.Proposal) ([]InboxItem, error) {
	items := make([]InboxItem, len(proposals))
	for i, proposal := range proposals {
		items[i] = InboxItem{Proposal: proposal, Similar: []memory.Lookalike{}}
		if proposal.Status != db.StatusPending {
			continue
		}

		items[i].Similar = memory.Lookalikes(ctx, k, &proposal.Statement)
		if proposal.Supersedes == "" {
			continue
		}

		old, err := kernel.View(ctx, k, func(r *db.Reader) (*db.Memory, error) {
			return db.Get[*db.Memory](r, proposal.Supersedes)
		})
		if err == nil {
			items[i].Replaces = old.Text
			items[i].Replaced = old
		} else if !errors.Is(err, db.ErrNotFound) {
			return nil, err
		}
	}

	return items, nil
}

// StatusForgotten selects the memories that only the history holds.
const StatusForgotten = memory.StatusForgotten

// Memories lists memories in the order they were saved: by default the approved ones.
func Memories(ctx context.Context, k *kernel.Kernel, which kernel.Selection) ([]*db.Memory, error) {
	if which.Status == StatusForgotten {
		return selectForgotten(ctx, k, which)
	}
	which.Status = cmp.Or(which.Status, db.StatusApproved)
	return listFresh[*db.Memory](ctx, k, which)
}

// selectForgotten filters by itself, because the history cannot be queried by a memory's fields.
func selectForgotten(ctx context.Context, k *kernel.Kernel, which kernel.Selection) ([]*db.Memory, error) {
	usable := kernel.Selection{
		Project: which.Project, Type: which.Type, Level: which.Level, Limit: which.Limit, Offset: which.Offset,
	}
	which.Status = ""
	if !reflect.DeepEqual(which, usable) {
		return nil, fault.Invalid("forgotten memories cannot be filtered, except by project, type and level")
	}

	f, _, err := k.Filter(ctx, which, db.KindMemory)
	if err != nil {
		return nil, err
	}
	memories, err := kernel.View(ctx, k, forgottenMemories)
	if err != nil {
		return nil, err
	}

	memories = slices.DeleteFunc(memories, func(m *db.Memory) bool {
		isElsewhere := f.Project != "" && m.ProjectID != "" && m.ProjectID != f.Project
		return isElsewhere || (f.Type != "" && m.Type != f.Type) || (f.Level != "" && m.Level != f.Level)
	})
	memories = memories[min(f.Offset, len(memories)):]
	if f.Limit > 0 {
		memories = memories[:min(f.Limit, len(memories))]
	}
	return memories, nil
}

func forgottenMemories(r *db.Reader) ([]*db.Memory, error) {
	ids, err := r.ForgottenIDs(db.KindMemory)
	if err != nil {
		return nil, err
	}

	memories := []*db.Memory{}
	for _, id := range ids {
		revisions, err := r.History(db.KindMemory, id)
		if err != nil {
			return nil, err
		}
		if len(revisions) > 0 {
			last := revisions[len(revisions)-1].Record.(*db.Memory)
			last.Status = StatusForgotten
			memories = append(memories, last)
		}
	}

	return memories, nil
}

// Listed is a memory in a list.
type Listed struct {
	*db.Memory
	// Stale is set if all the files that it names are gone from the current project.
	Stale bool `json:"stale,omitempty"`
}

// ListMemories is Memories, with the stale ones marked.
func ListMemories(ctx context.Context, k *kernel.Kernel, which kernel.Selection) ([]Listed, error) {
	memories, err := Memories(ctx, k, which)
	if err != nil {
		return nil, err
	}

	_, here, err := k.Filter(ctx, kernel.Selection{Project: which.Project}, db.KindMemory)
	listed := make([]Listed, len(memories))
	for i, m := range memories {
		listed[i] = Listed{m, search.IsStale(m, here.ProjectID(), here.Root)}
	}
	return listed, err
}

// refreshFor takes in the repository's knowledge before memories or proposals are read: that of the working folder,
// and of the project that is named, if one is.
func refreshFor(ctx context.Context, k *kernel.Kernel, project string) error {
	here, err := k.Workspace(ctx)
	if err != nil {
		return err
	}
	knowledge.Refresh(ctx, k, here)
	if project == "" {
		return nil
	}

	named, err := k.LookUpCheckout(ctx, project)
	if err == nil && named.Root != "" && named.Root != here.Root {
		knowledge.Refresh(ctx, k, kernel.Workspace{Project: named.Project, Dir: named.Folder, Root: named.Root})
	}
	return err
}

// listFresh is list for memories and proposals.
func listFresh[T db.Record](ctx context.Context, k *kernel.Kernel, which kernel.Selection) ([]T, error) {
	if err := refreshFor(ctx, k, which.Project); err != nil {
		return nil, err
	}
	return kernel.List[T](ctx, k, which, false)
}

// Status counts the records, with the repository's knowledge as it is now.
func Status(ctx context.Context, k *kernel.Kernel) (kernel.Status, error) {
	if err := refreshFor(ctx, k, ""); err != nil {
		return kernel.Status{}, err
	}
	return k.Status(ctx)
}
