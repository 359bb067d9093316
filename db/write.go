package db

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"agent-kernel/internal/text/redact"
)

// deriver is a record with fields that follow from its others.
type deriver interface{ derive() }

// searchable is a record that has documents in the index.
type searchable interface {
	// searchText returns the text of one document. Only episodes have a body and several parts.
	searchText(body string, part int) string
	namedFiles() []string
}

// Prepared is a record that is ready to be stored.
type Prepared struct {
	record    Record
	values    []any
	parts     []string // of an episode's text
	documents []analysed
	bans      []IndexedBan
	redacted  []string
	// knewPatterns says that the user's own patterns of secrets were applied.
	knewPatterns bool
}

// Prepare does the part of Put that needs no transaction, so that a bulk load
// can do it on other goroutines. It changes record into what will be stored:
// without secrets, and with its derived fields set. Do not change record afterwards.
func Prepare(record Record) (*Prepared, error) { return prepare(record, nil) }

// prepare leaves the user's own patterns to the transaction if secrets is nil.
func prepare(record Record, secrets *secretPatterns) (*Prepared, error) {
	if record.RecordID() == "" {
		return nil, fmt.Errorf("a %s needs an id", record.Kind())
	}
	if d, ok := record.(deriver); ok {
		d.derive()
	}

	var patterns redact.Patterns
	if secrets != nil {
		patterns = secrets.of(record)
	}

	var s redactor
	columns := record.columns()
	p := &Prepared{record: record, values: make([]any, len(columns), len(columns)+1), knewPatterns: secrets != nil}

	for i, c := range columns {
		s.patterns = patterns
		if len(patterns) > 0 && holdsOurWords(c.name) {
			s.patterns = nil
		}
		var err error
		if p.values[i], err = c.field.value(&s); err != nil {
			return nil, fmt.Errorf("%s %s: %s: %w", record.Kind(), record.RecordID(), c.name, err)
		}
	}

	if episode, ok := record.(*Episode); ok {
		s.patterns = patterns
		episode.Text = s.text(episode.Text)
		p.parts = splitParts(episode.Text)
	}

	if indexed, ok := record.(searchable); ok {
		p.documents = analyse(indexed, p.parts)
	}
	if memory, ok := record.(*Memory); ok {
		p.bans = memory.Bans()
	}
	p.redacted = s.rules
	return p, nil
}

// Put saves a record, replacing the one with its id without keeping it: see
// Revise. Like Prepare, it changes record into what was stored.
func (tx *Tx) Put(record Record) error {
	secrets, err := tx.secretPatterns()
	if err != nil {
		return err
	}
	prepared, err := prepare(record, secrets)
	if err != nil {
		return err
	}
	return tx.PutPrepared(prepared)
}

// PutPrepared is the second half of Put.
func (tx *Tx) PutPrepared(p *Prepared) error {
	p, err := tx.withoutUsersSecrets(p)
	if err != nil {
		return err
	}
	if err := tx.put(p); err != nil {
		return fmt.Errorf("save %s %s: %w", p.record.Kind(), p.record.RecordID(), err)
	}
	tx.redacted = append(tx.redacted, p.redacted...)
	return nil
}

func (tx *Tx) put(p *Prepared) error {
	kind := p.record.Kind()
	id := p.record.RecordID()
	pk, err := tx.primaryKey(kind, id)
	existed := err == nil

	switch {
	case existed:
		err = tx.exec(kind.table().update, append(p.values, pk)...)
	case errors.Is(err, ErrNotFound):
		pk, err = tx.insert(kind.table().insert, p.values...)
		if err == nil {
			err = tx.unbury(kind, id)
		}
	}

	if err != nil {
		return err
	}
	return tx.putDependents(p, pk, existed)
}

// putDependents writes the rows that belong to a record's own.
func (tx *Tx) putDependents(p *Prepared, pk int64, existed bool) error {
	kind := p.record.Kind()
	if kind == KindConfig {
		tx.secrets = nil
	}

	if kind == KindEpisode {
		if err := tx.putParts(pk, p.parts, existed); err != nil {
			return err
		}
	}

	if kind == KindMemory {
		if err := tx.putBans(pk, p.bans, existed); err != nil {
			return err
		}
	}

	indexed, ok := p.record.(searchable)
	if !ok {
		return nil
	}
	if err := tx.putFiles(kind, pk, indexed.namedFiles(), existed); err != nil {
		return err
	}
	return tx.putDocuments(kind, pk, p.documents, existed)
}

// Revise is Put for an edit: the version that it replaces goes into the history
// under action, such as "edit". The caller sets the record's Version and UpdatedAt.
func (tx *Tx) Revise(record Record, action string) error {
	if err := tx.keepVersion(record.Kind(), record.RecordID(), action); err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	return tx.Put(record)
}

// Forget removes a record, keeps its last version in the history, and leaves a
// tombstone so that an import does not bring it back. Put undoes it.
func (tx *Tx) Forget(kind Kind, id string) error {
	if err := tx.keepVersion(kind, id, "forget"); err != nil {
		return err
	}
	if err := tx.delete(kind, id); err != nil {
		return err
	}
	return tx.bury(kind, id)
}

func (tx *Tx) delete(kind Kind, id string) error {
	pk, err := tx.primaryKey(kind, id)
	if err != nil {
		return err
	}

	if slices.Contains(SearchableKinds(), kind) {
		if err := tx.putFiles(kind, pk, nil, true); err != nil {
			return err
		}
		if err := tx.putDocuments(kind, pk, nil, true); err != nil {
			return err
		}
	}

	if kind == KindMemory {
		if err := tx.putBans(pk, nil, true); err != nil {
			return err
		}
	}

	if kind == KindLesson {
		if err := tx.exec("DELETE FROM encounters WHERE lesson_id = ?", id); err != nil {
			return err
		}
	}
	return tx.exec("DELETE FROM "+kind.table().name+" WHERE pk = ?", pk)
}

// Forgotten reports whether a record has a tombstone.
func (r *Reader) Forgotten(kind Kind, id string) (buried bool, err error) {
	err = r.row("SELECT EXISTS (SELECT 1 FROM tombstones WHERE kind = ? AND record_id = ?)", kind, id).Scan(&buried)
	return buried, err
}

func (r *Reader) primaryKey(kind Kind, id string) (pk int64, err error) {
	err = r.row("SELECT pk FROM "+kind.table().name+" WHERE id = ?", id).Scan(&pk)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, notFound(kind, id)
	}
	return pk, err
}
