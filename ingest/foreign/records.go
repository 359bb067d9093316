package foreign

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/ingest"
	"agent-kernel/ingest/transcript"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/jsonstore/recordjson"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/text/analysis"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

// importedID is the same on every machine, so that two imports of one store do not double when they are synced.
func importedID(prefix, hash string) string { return prefix + "_" + hash[:16] }

// vacancy says why a new record cannot have an id: another machine imported it first, and it may have been forgotten
// since.
func (im *importer) vacancy(id string, kinds ...db.Kind) (f outcome, free bool, err error) {
	if gone, err := im.forgotten(id); err != nil || gone {
		return skippedFor(skipForgotten), false, err
	}
	if held, err := ingest.IsHeld(im.tx, id, kinds...); err != nil || held {
		return unchangedAs(id), false, err
	}
	return outcome{}, true, nil
}

func (im *importer) proposalOf(a *incoming) *db.Proposal {
	tool := string(im.request.Format)
	s := db.Statement{
		ID:      importedID(a.Type, a.content),
		Type:    a.Type,
		Scope:   db.ScopeGlobal,
		Level:   cmp.Or(a.Level, db.LevelStandard),
		Text:    a.Text,
		Reason:  strings.TrimSpace(fmt.Sprintf("Imported from %s (%s). %s", tool, fspath.BaseName(a.At), a.Detail)),
		Targets: []string{"all"},
		Tags:    a.Tags,
		Files:   a.to.paths(a.Files),
		Status:  db.StatusPending,
		Version: 1,
		Source:  db.Source{ProposedBy: tool, CreatedBy: tool, Channel: "import"},
	}

	if a.to.Project != nil || a.to.unbound() {
		// A statement's only hint is its folder, and a bare name serves as one.
		s.Scope = db.ScopeProject
		s.ProjectID = a.to.ProjectID()
		s.Source.Cwd = cmp.Or(a.to.folder, a.to.name)
	}
	s.CreatedAt, s.UpdatedAt = im.times(a)
	return &db.Proposal{Statement: s}
}

// saveStatement proposes a statement. A new version takes the place of a pending one, and offers to supersede an
// approved one.
func (im *importer) saveStatement(a *incoming) (outcome, error) {
	proposal := im.proposalOf(a)
	f := addedAs(proposal.ID)
	if same, err := im.sameAs(&proposal.Statement); err != nil {
		return f, err
	} else if same != nil {
		f, err = im.revisit(a, same.ID)
		if f.kind == ingest.Unchanged && !slices.Contains(a.own(), same.ID) {
			f = skippedFor(skipRepeat)
		}
		f.id = same.ID
		f.repeats = !slices.Contains(a.own(), same.ID)
		return f, err
	}

	if taken, free, err := im.vacancy(proposal.ID, db.KindProposal, db.KindMemory); !free {
		return taken, err
	}

	current := false
	reason := skipForgotten
	for _, id := range a.own() {
		earlier, err := ingest.Held[*db.Proposal](im.tx, id)
		memory, failed := ingest.Held[*db.Memory](im.tx, id)
		switch {
		case err != nil || failed != nil:
			return f, kernel.FirstError(err, failed)
		case memory != nil && memory.Status == db.StatusApproved:
			current = true
			proposal.Supersedes = id
		case earlier != nil && earlier.Status == db.StatusPending:
			current = true
			proposal.ID = id
		case earlier != nil && earlier.Status == db.StatusRejected:
			reason = skipRejected
		}

		f = updatedAs(proposal.ID)
	}

	if f.kind == ingest.Updated && !current {
		return skippedFor(reason), nil
	}
	if err := kernel.Revise(im.tx, "propose", proposal, "imported"); err != nil || !im.request.Approve {
		return f, err
	}
	_, err := im.approve(a, proposal)
	return f, err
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
func (im *importer) approve(a *incoming, proposal *db.Proposal) (bool, error) {
	old, err := ingest.Held[*db.Memory](im.tx, proposal.Supersedes)
	asImported, failed := ingest.Held[*db.Proposal](im.tx, proposal.Supersedes)
	if err := kernel.FirstError(err, failed); err != nil {
		return false, err
	}

	if old != nil && (asImported == nil || old.Text != asImported.Text || old.Version > 1) {
		im.Warn(a.At, "a memory changed both here and in the source, so the source's version waits in the inbox")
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
	_, err = memory.Retire(im.tx, proposal.Supersedes, approved.ID)
	return true, kernel.FirstError(err, memory.Decide(im.tx, proposal, db.StatusApproved, "import --approve"))
}

// earlierRecord returns the record of a kind that an item's earlier version became. gone says that it was forgotten.
func earlierRecord[T interface {
	db.Record
	comparable
}](im *importer, a *incoming) (record T, gone bool, err error) {
	var none T
	for _, id := range a.own() {
		gone, err = im.forgotten(id)
		if err != nil || gone {
			return none, gone, err
		}
		record, err = ingest.Held[T](im.tx, id)
		if err != nil || record != none {
			break
		}
	}

	return record, false, err
}

func (im *importer) saveEpisode(a *incoming) (outcome, error) {
	e := &db.Episode{
		ID:         importedID("episode", a.key),
		Title:      cmp.Or(a.Title, strings.TrimSuffix(visible.Shorten(visible.FirstLine(a.Text), 90), "…")),
		Agent:      cmp.Or(a.Agent, string(im.request.Format)),
		Project:    a.to.name,
		ProjectID:  a.to.ProjectID(),
		SourceHash: a.content,
		Text:       paragraphs(a.Text, a.Detail),
		Tags:       a.Tags,
		Files:      a.to.paths(a.Files),
		Version:    1,
	}

	e.CreatedAt, e.UpdatedAt = im.times(a)
	old, gone, err := earlierRecord[*db.Episode](im, a)
	if err != nil || gone {
		return skippedFor(skipForgotten), err
	}

	if old != nil {
		e.ID = old.ID
		e.Project = old.Project
		e.ProjectID = old.ProjectID
		e.CreatedAt = old.CreatedAt
		e.Tags = lists.Distinct(old.Tags, e.Tags)
		e.Version = old.Version + 1
		return updatedAs(e.ID), im.tx.Revise(e, "import")
	}

	if taken, free, err := im.vacancy(e.ID, db.KindEpisode); !free {
		return taken, err
	}
	return addedAs(e.ID), im.tx.Put(e)
}

func paragraphs(first, second string) string { return strings.TrimSpace(first + "\n\n" + second) }

func (im *importer) lessonOf(a *incoming) *db.Lesson {
	f := failure.Occurrence{Agent: cmp.Or(a.Agent, string(im.request.Format)), Tags: a.Tags}
	if a.Kind == Fix {
		f.Signature = visible.Shorten(a.Title, 180)
		f.Symptoms = []string{a.Title}
		f.Fixes = []string{a.Text}
	} else {
		f.Log = a.Text
	}

	if len(f.Log) > errorlog.ExcerptBytes && len(errorlog.StripANSI(f.Log)) > errorlog.ExcerptBytes {
		im.Warn(a.At, fmt.Sprintf("an error's output is longer than %d bytes, so its lesson keeps an excerpt",
			errorlog.ExcerptBytes))
	}

	l := failure.NewLesson(f)
	l.ID = importedID(failure.LessonPrefix, a.key)
	l.Project = a.to.name
	l.ProjectID = a.to.ProjectID()
	l.Symptoms = lists.Distinct(l.Symptoms, []string{a.Detail})
	l.Files = a.to.paths(a.Files)
	l.Evidence.Cwd = a.to.folder
	l.Evidence.FilesTouched = l.Files
	l.CreatedAt, l.UpdatedAt = im.times(a)
	l.FirstSeenAt = l.CreatedAt
	l.LastSeenAt = l.UpdatedAt
	return l
}

// countedElsewhere is the fate of an error's first occurrence, whose lesson came through a remote with the repeats in
// its count, or was forgotten. met counts the occurrences that this run has read.
type countedElsewhere struct {
	outcome
	met int
}

// saveLesson saves a fix, or one occurrence of an error.
func (im *importer) saveLesson(a *incoming) (outcome, error) {
	l := im.lessonOf(a)
	old, gone, err := earlierRecord[*db.Lesson](im, a)
	switch {
	case err != nil || gone:
		return skippedFor(skipForgotten), err
	case old != nil && old.Version > 1:
		return skippedFor("changed both here and in the source"), nil
	case old != nil:
		l.ID = old.ID
		l.Project = old.Project
		l.ProjectID = old.ProjectID
		l.Status = old.Status
		l.Occurrences = old.Occurrences
		return updatedAs(l.ID), im.tx.Revise(l, "import")
	}

	sameError := strings.Join([]string{l.ProjectID, l.Project, l.Signature}, "\x00")
	if taken, free, err := im.vacancy(l.ID, db.KindLesson); !free {
		if a.Kind == Failure && l.Signature != "" && im.elsewhere[sameError] == nil {
			im.elsewhere[sameError] = &countedElsewhere{taken, 1}
		}
		return taken, err
	}

	known, err := failure.KnownLesson(&im.tx.Reader, l, failure.Occurrence{AllowDuplicate: a.Kind == Fix})
	if err != nil {
		return outcome{}, err
	}

	if first := im.elsewhere[sameError]; first != nil && a.Kind == Failure {
		first.met++
		if first.kind == ingest.Skipped || (known != nil && first.met <= known.Occurrences) {
			first.repeats = true
			return first.outcome, nil
		}
	}

	if known == nil {
		return addedAs(l.ID), im.tx.Put(l)
	}

	known.Occurrences = max(known.Occurrences, 1) + 1
	known.UpdatedAt = max(known.UpdatedAt, l.UpdatedAt)
	known.FirstSeenAt = min(known.FirstSeenAt, l.FirstSeenAt)
	known.LastSeenAt = max(known.LastSeenAt, l.LastSeenAt)
	if len(known.Files) < transcript.MaxEpisodeFiles {
		known.Files = lists.Distinct(known.Files, l.Files)
	}
	if len(known.Symptoms) < failure.MaxSymptoms {
		known.Symptoms = lists.Distinct(known.Symptoms, []string{a.Detail})
	}

	f := updatedAs(known.ID)
	f.repeats = true
	return f, im.tx.Put(known)
}

func (im *importer) saveSynonym(a *incoming) (outcome, error) {
	s := db.Synonym{Word: analysis.Fold(a.Title), Meaning: analysis.Fold(a.Text)}
	if word, meaning := memory.TermsOf(s.Word), memory.TermsOf(s.Meaning); len(word) == 0 || len(meaning) == 0 ||
		slices.Equal(word, meaning) {
		return skippedFor("not two different words"), nil
	}
	return addedAs(importedID("synonym", a.key)), kernel.FirstError(im.tx.DeleteSynonym(db.Synonym{Word: s.Meaning, Meaning: s.Word}),
		im.tx.PutSynonym(s))
}
