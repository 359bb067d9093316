package foreign

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/ingest"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/jsonstore/recordjson"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/text/lists"
)

func (im *importer) proposalOf(in *incoming) *db.Proposal {
	tool := string(im.request.Format)
	s := db.Statement{
		ID:      importedID(in.Type, in.content),
		Type:    in.Type,
		Scope:   db.ScopeGlobal,
		Level:   cmp.Or(in.Level, db.LevelStandard),
		Text:    in.Text,
		Reason:  strings.TrimSpace(fmt.Sprintf("Imported from %s (%s). %s", tool, fspath.BaseName(in.At), in.Detail)),
		Targets: []string{"all"},
		Tags:    in.Tags,
		Files:   in.to.paths(in.Files),
		Status:  db.StatusPending,
		Version: 1,
		Source:  db.Source{ProposedBy: tool, CreatedBy: tool, Channel: "import"},
	}

	if in.to.Project != nil || in.to.unbound() {
		// A statement's only hint is its folder, and a bare name serves as one.
		s.Scope = db.ScopeProject
		s.ProjectID = in.to.ProjectID()
		s.Source.Cwd = cmp.Or(in.to.folder, in.to.name)
	}
	s.CreatedAt, s.UpdatedAt = im.times(in)
	return &db.Proposal{Statement: s}
}

// saveStatement proposes a statement. A new version takes the place of a pending one, and offers to supersede an
// approved one.
func (im *importer) saveStatement(in *incoming) (itemOutcome, error) {
	proposal := im.proposalOf(in)
	same, err := im.sameAs(&proposal.Statement)
	if err != nil {
		return itemOutcome{}, err
	}
	if same != nil {
		return im.repeatOf(in, same.ID)
	}

	if taken, free, err := im.vacancy(proposal.ID, db.KindProposal, db.KindMemory); !free {
		return taken, err
	}

	outcome := addedAs(proposal.ID)
	if earlier := recordsMadeOf(in.earlier); len(earlier) > 0 {
		skip, err := im.succeed(proposal, earlier)
		if err != nil || skip != "" {
			return skippedFor(skip), err
		}
		outcome = updatedAs(proposal.ID)
	}

	if err := kernel.Revise(im.tx, "propose", proposal, "imported"); err != nil || !im.request.Approve {
		return outcome, err
	}
	_, err = im.approve(in, proposal)
	return outcome, err
}

// repeatOf is the outcome of a statement that says what the record with an id says.
func (im *importer) repeatOf(in *incoming, id string) (itemOutcome, error) {
	isOwn := slices.Contains(recordsMadeOf(in.earlier), id)
	outcome, err := im.revisit(in, id)
	if outcome.kind == ingest.Unchanged && !isOwn {
		outcome = skippedFor(skipRepeat)
	}

	outcome.id = id
	outcome.repeats = !isOwn
	return outcome, err
}

// succeed makes a proposal the successor of the records of its earlier versions. If none of those is approved or
// pending any more, a person has turned the item down, and it returns the reason to skip it.
func (im *importer) succeed(proposal *db.Proposal, earlier []string) (skip string, err error) {
	current := false
	skip = skipForgotten
	for _, id := range earlier {
		oldProposal, err := ingest.Held[*db.Proposal](im.tx, id)
		if err != nil {
			return "", err
		}
		oldMemory, err := ingest.Held[*db.Memory](im.tx, id)
		if err != nil {
			return "", err
		}

		switch {
		case oldMemory != nil && oldMemory.Status == db.StatusApproved:
			current = true
			proposal.Supersedes = id
		case oldProposal != nil && oldProposal.Status == db.StatusPending:
			current = true
			proposal.ID = id
		case oldProposal != nil && oldProposal.Status == db.StatusRejected:
			skip = skipRejected
		}
	}

	if current {
		return "", nil
	}
	return skip, nil
}

// sameAs returns the statement that says the same in the same place, or said it before it was edited or forgotten.
func (im *importer) sameAs(s *db.Statement) (*db.Statement, error) {
	for _, kind := range []db.Kind{db.KindMemory, db.KindProposal} {
		var same *db.Statement
		err := im.tx.Each(kind, db.Filter{SameText: s.Text}, func(record db.Record) error {
			other := recordjson.StatementOf(record)
			everywhere := other.Scope != db.ScopeProject && other.Status == db.StatusApproved && kind == db.KindMemory
			samePlace := other.ProjectID == s.ProjectID &&
				(s.ProjectID != "" || (other.Scope == s.Scope &&
					(s.Scope != db.ScopeProject || other.Source.Cwd == s.Source.Cwd)))

			// The same words for other files are another rule.
			covers := len(other.Files) == 0 ||
				(len(s.Files) > 0 && len(lists.Distinct(other.Files, s.Files)) == len(other.Files))
			if (everywhere || samePlace) && covers {
				same = other
			}
			return nil
		})
		if err != nil || same != nil {
			return same, err
		}
	}
	return nil, nil
}

// approve makes a memory of a proposal, unless that would retire one that was edited here.
func (im *importer) approve(in *incoming, proposal *db.Proposal) (bool, error) {
	old, err := ingest.Held[*db.Memory](im.tx, proposal.Supersedes)
	if err != nil {
		return false, err
	}
	asImported, err := ingest.Held[*db.Proposal](im.tx, proposal.Supersedes)
	if err != nil {
		return false, err
	}

	if old != nil && (asImported == nil || old.Text != asImported.Text || old.Version > 1) {
		im.Warn(in.At, "a memory changed both here and in the source, so the source's version waits in the inbox")
		return false, nil
	}

	approved := &db.Memory{
		Statement:   proposal.Statement,
		ApprovedAt:  im.tx.Now(),
		Enforcement: memory.EnforcementOf(proposal.Level),
	}

	approved.Status = db.StatusApproved
	if err := im.tx.Put(approved); err != nil {
		return false, err
	}
	if _, err := memory.Retire(im.tx, proposal.Supersedes, approved.ID); err != nil {
		return false, err
	}
	return true, memory.Decide(im.tx, proposal, db.StatusApproved, "import --approve")
}
