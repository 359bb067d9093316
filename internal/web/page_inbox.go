package web

import (
	"net/http"
	"net/url"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/recall"
)

type inboxView struct {
	Cards   []proposalCard
	Pager   pager
	Filter  statementFilter
	Source  string
	Sources []recall.Source
	Batches []batch
}

func inboxPage(k *kernel.Kernel, r *http.Request) (inboxView, error) {
	v := inboxView{Filter: statementFilterOf(r), Source: r.FormValue("source")}
	proposals, sources, err := recall.Waiting(r.Context(), k, v.Filter.narrow(kernel.Selection{}))
	if err != nil {
		return v, err
	}

	v.Sources = sources
	if v.Source != "" {
		proposals = nil
	}
	for _, source := range sources {
		if source.Name == v.Source {
			proposals = source.Proposals
		}
		if b := batchOf(source, v.Filter); b.Count > 1 && (v.Source == "" || v.Source == source.Name) {
			v.Batches = append(v.Batches, b)
		}
	}

	shown, err := listed(r, func(s kernel.Selection) ([]*db.Proposal, error) {
		return proposals[min(s.Offset, len(proposals)):], nil
	})
	if err != nil {
		return v, err
	}

	v.Pager = shown.Pager
	items, err := recall.InboxItems(r.Context(), k, shown.Items)
	for _, item := range items {
		v.Cards = append(v.Cards, cardOf(item))
	}
	return v, err
}

// maxBatch keeps the form that names a batch within the limit on a request.
const maxBatch = 5000

// batch is the proposals of one source that can be decided together.
type batch struct {
	Source, Link string
	Count        int
	// Critical and Global count those of them that weigh most.
	Critical, Global int
	// Replacing counts those that are left out, because a person should see what they would end.
	Replacing int
	Seen      string
}

func batchOf(source recall.Source, f statementFilter) batch {
	query := url.Values{"source": {source.Name}, "project": {f.Project}, "type": {f.Type}, "level": {f.Level}}
	b := batch{Source: source.Name, Link: "/inbox?" + query.Encode()}

	var statements []*db.Statement
	for _, p := range source.Proposals[:min(len(source.Proposals), maxBatch)] {
		if p.Supersedes != "" {
			b.Replacing++
			continue
		}

		statements = append(statements, &p.Statement)
		if p.Level == db.LevelCritical {
			b.Critical++
		}
		if p.Scope != db.ScopeProject {
			b.Global++
		}
	}

	b.Count = len(statements)
	b.Seen = seenField(statements...)
	return b
}

type proposalCard struct {
	*db.Proposal
	From       string
	Neighbours []neighbour
	// Seen and SeenMemories say what the card shows.
	Seen, SeenMemories string
}

// neighbour is a memory or another proposal that a proposal replaces, contradicts or repeats.
type neighbour struct {
	*db.Statement
	Relation, Why string
	// Memory is nil for a proposal.
	Memory      *db.Memory
	CanOverride bool
	// Fate is the choice that is made at first. It is empty if approving cannot end the neighbour.
	Fate fate
	// Group keeps its radio buttons apart from those of the same memory beside another proposal.
	Group string
}

func cardOf(item recall.InboxItem) proposalCard {
	card := proposalCard{Proposal: item.Proposal, From: recall.SourceOf(item.Proposal), Seen: seenField(&item.Statement)}

	if item.Replaced != nil {
		n := neighbourOf(item.Proposal, item.Replaced)
		n.Relation = "replaces"
		if n.Fate != "" {
			n.Fate = fateRetire
			if n.CanOverride {
				n.Fate = fateOverride
			}
		}
		card.Neighbours = append(card.Neighbours, n)
	}

	for _, similar := range item.Similar {
		n := neighbourOf(item.Proposal, similar.Record)
		n.Relation = string(similar.Relation)
		n.Why = similar.Why
		card.Neighbours = append(card.Neighbours, n)
	}

	var memories []*db.Statement
	for _, n := range card.Neighbours {
		if n.Fate != "" {
			memories = append(memories, n.Statement)
		}
	}
	card.SeenMemories = seenField(memories...)
	return card
}

func neighbourOf(proposal *db.Proposal, record db.Record) neighbour {
	m, isMemory := record.(*db.Memory)
	if !isMemory {
		return neighbour{Statement: &record.(*db.Proposal).Statement}
	}

	n := neighbour{Statement: &m.Statement, Memory: m, CanOverride: memory.CanOverride(&proposal.Statement, &m.Statement)}
	if m.Status == db.StatusApproved && !memory.IsMirror(m) {
		n.Fate = fateKeep
		n.Group = proposal.ID + " " + m.ID
	}
	return n
}
