package remote

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/jsonstore/recordjson"
)

// This file settles a record that one side holds and the other has deleted. A purge always wins. Forgetting loses
// only to something that a person wrote and the one who forgot had not seen. Times decide nothing, since two
// machines' clocks need not agree.

// neverHeld is the time on the tombstone of a record that was deleted before it came here. Such a tombstone stops
// imports, and is nothing to a sync, so that one remote cannot delete what another carries.
const neverHeld db.Time = 1

// seenVersions describes the versions of a record that a store had held when it forgot it.
type seenVersions struct {
	// First and Last are the lowest and the highest version number.
	First int `json:"first"`
	Last  int `json:"last"`
	// Wordings has the digests of what the versions said.
	Wordings []string `json:"wordings,omitempty"`
}

func seenIn(history []db.Revision) (seen seenVersions) {
	for i, revision := range history {
		number := versionNumber(revision.Record)
		if i == 0 || number < seen.First {
			seen.First = number
		}
		seen.Last = max(seen.Last, number)

		if said := wording(revision.Record); said != "" && !slices.Contains(seen.Wordings, said) {
			seen.Wordings = append(seen.Wordings, said)
		}
	}
	return seen
}

func versionNumber(record db.Record) int { return max(decoded[int](fieldsOf(record)["version"]), 1) }

// wording returns a short digest of what people have written in a record, or "" if all of it was observed.
func wording(record db.Record) string {
	var written []string
	switch r := record.(type) {
	case *db.Lesson:
		written = append([]string{r.RootCause, r.PreventionRule}, writtenSteps(r)...)
	case *db.Episode:
		if r.SourcePath == "" { // one that follows a transcript grows by itself
			written = []string{r.Title, r.Summary, r.Text}
		}
	default:
		s := recordjson.StatementOf(record)
		written = []string{s.Text, s.Type, s.Level, s.Scope}
	}

	if strings.Join(written, "") == "" {
		return ""
	}
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(record.RecordID()+encoded(written))))
}

// writtenSteps returns a lesson's fix without the summaries of repairs, of which it can hold earlier ones too.
func writtenSteps(l *db.Lesson) []string {
	return slices.DeleteFunc(slices.Clone(l.FixRecipe), func(step string) bool {
		return l.Repair != nil && (step == l.Repair.Summary || db.IsObservedFix(step))
	})
}

func localVersion(r *db.Reader, k key) (version, error) {
	record, err := r.Get(k.kind, k.id)
	if err == nil {
		return version{record: record}, nil
	}
	if !errors.Is(err, db.ErrNotFound) {
		return version{}, err
	}

	deletedAt, err := r.ForgottenAt(k.kind, k.id)
	if err != nil || deletedAt == 0 || deletedAt == neverHeld {
		return version{}, err
	}
	purged, err := r.Purged(k.kind, k.id)
	if err != nil {
		return version{}, err
	}
	history, err := r.History(k.kind, k.id)
	return version{deletedAt: deletedAt, purged: purged, seen: seenIn(history)}, err
}

func (v version) deletionFile() file {
	return file{DeletedAt: v.deletedAt, Purged: v.purged, Seen: v.seen}
}

// owesDeletion reports whether the branch has yet to learn that a record was forgotten here, or purged after that.
func (s *scope) owesDeletion(ours, theirs version) bool {
	if theirs.record != nil {
		return s.carries(theirs.record)
	}
	return ours.purged && !theirs.purged
}

// editedSince reports whether a person has changed a record. Counts, observed repairs and finding its project are no
// edits.
func editedSince(record, base db.Record) bool {
	if said := wording(record); said != "" && said != wording(base) {
		return true
	}
	return record.Kind() == db.KindMemory && *projectOf(record) != *projectOf(base) &&
		versionNumber(record) > versionNumber(base)
}

// goesBeyond reports whether a record is a later edit than a store had seen, and not a copy of a version it had, or
// an older one.
func goesBeyond(record db.Record, seen seenVersions) bool {
	if seen.Last == 0 {
		return false // nothing is known, and a forgotten record can still be had from the history
	}

	number := versionNumber(record)
	if memory, ok := record.(*db.Memory); ok && memory.Status == db.StatusApproved && number > seen.Last {
		return true // it may say the same, as after `memory restore`
	}

	said := wording(record)
	return said != "" && !slices.Contains(seen.Wordings, said) && number > seen.First
}

// outlives reports whether a record stays although the other side deleted it: because it was edited, or brought back.
func (m *merger) outlives(record db.Record, base, deleted version) bool {
	switch {
	case deleted.purged:
		return false
	case base.record != nil && !editedSince(m.scope.view(record), cmp.Or(m.scope.view(base.record), base.record)):
		return false
	case m.rewound || (base.record == nil && base.deletedAt == 0):
		// No base tells which side came later.
		return goesBeyond(record, deleted.seen)
	}
	return true
}

// receiveOfDeleted handles a version on the branch of a record that was deleted here.
func (m *merger) receiveOfDeleted(k key, base, ours version, theirs db.Record) error {
	if !m.outlives(theirs, base, ours) {
		return m.noteLostEdit(k, theirs, base, ours)
	}

	m.report.Received.Added++
	if err := m.tx.Put(theirs); err != nil {
		return err
	}
	return m.noteUndeleted(k, base)
}

// receiveDeletion handles the word on the branch that a record was deleted.
func (m *merger) receiveDeletion(k key, base, ours, theirs version) error {
	if ours.record != nil && m.outlives(ours.record, base, theirs) {
		return m.noteUndeleted(k, base)
	}

	if ours.record != nil {
		m.report.Received.Deleted++
		if err := m.tx.Forget(k.kind, k.id); err != nil {
			return err
		}
		if err := m.audit("forget", k, ""); err != nil {
			return err
		}
		if err := m.noteLostEdit(k, ours.record, base, theirs); err != nil {
			return err
		}
	}

	// An import gives a record the same id on every machine, and must not bring this one back.
	if err := m.tx.MarkForgotten(k.kind, k.id, neverHeld); err != nil || !theirs.purged {
		return err
	}
	return m.purge(k)
}

// purge erases what this store has of a record. A memory and its proposal share an id and a text, so they go together.
func (m *merger) purge(k key) error {
	keys := []key{k}
	if k.kind == db.KindMemory || k.kind == db.KindProposal {
		keys = []key{{db.KindMemory, k.id}, {db.KindProposal, k.id}}
	}

	for _, k := range keys {
		last, err := m.lastHeld(k)
		if err != nil {
			return err
		}
		if last == nil || !m.scope.carries(last) {
			continue
		}

		versions, err := m.tx.History(k.kind, k.id)
		if err != nil {
			return err
		}
		m.report.Purged = append(m.report.Purged, versions...)
		m.report.Purged = append(m.report.Purged, db.Revision{Record: last})

		if _, err := m.tx.ForgetAndPurge(k.kind, k.id); err != nil {
			return err
		}
		if err := m.audit("purge", k, ""); err != nil {
			return err
		}
	}
	return nil
}

// lastHeld returns a record, or else its latest version in the history, or nil.
func (m *merger) lastHeld(k key) (db.Record, error) {
	record, err := m.tx.Get(k.kind, k.id)
	if !errors.Is(err, db.ErrNotFound) {
		return record, err
	}

	history, err := m.tx.History(k.kind, k.id)
	if err != nil || len(history) == 0 {
		return nil, err
	}

	last := history[len(history)-1].Record
	*projectOf(last), err = m.tx.CurrentProjectID(*projectOf(last))
	return last, err
}

func (m *merger) noteUndeleted(k key, base version) error {
	if base.deletedAt != 0 {
		return nil
	}
	return m.conflict(k, "", "it was forgotten on one machine and changed on another, so it stays")
}

// noteLostEdit reports a deletion that has won over what is, or may be, a person's edit.
func (m *merger) noteLostEdit(k key, record db.Record, base, deleted version) error {
	switch {
	case deleted.purged && base.record != nil && editedSince(record, base.record):
		return m.conflict(k, "", "it was purged on one machine and changed on another, so it is gone with the change")
	case !deleted.purged && deleted.seen.Last == 0 && base.record == nil && versionNumber(record) > 1 &&
		wording(record) != "":
		return m.conflict(k, "", "it was forgotten on one machine, perhaps before an edit on another, "+
			"which stays in that one's history")
	}
	return nil
}
