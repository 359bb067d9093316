package db

import (
	"database/sql"
	"errors"
	"fmt"
)

// AddPrepared is PutPrepared, less two look-ups, for a record whose id the store has never held.
func (tx *Tx) AddPrepared(p *Prepared) error {
	p, err := tx.withoutUsersSecrets(p)
	if err != nil {
		return err
	}

	pk, err := tx.insert(p.record.Kind().table().insert, p.values...)
	if err == nil {
		err = tx.putDependents(p, pk, false)
	}
	if err != nil {
		return fmt.Errorf("add %s %s: %w", p.record.Kind(), p.record.RecordID(), err)
	}
	tx.redacted = append(tx.redacted, p.redacted...)
	return nil
}

// NeverHeld reports whether the store has no record of a kind, and no trace of one.
func (r *Reader) NeverHeld(kind Kind) (never bool, err error) {
	err = r.row("SELECT NOT EXISTS (SELECT 1 FROM "+kind.table().name+
		" UNION ALL SELECT 1 FROM tombstones WHERE kind = ?1 UNION ALL SELECT 1 FROM synced WHERE kind = ?1)",
		kind).Scan(&never)
	return never, err
}

// ProjectIDs maps every id that a project has or had to the one it has now.
func (r *Reader) ProjectIDs() (map[string]string, error) {
	ids := map[string]string{}
	return ids, r.eachRow("SELECT alias, project_id FROM project_aliases UNION ALL SELECT id, id FROM projects", nil,
		func(rows *sql.Rows) error {
			var id, current string
			err := rows.Scan(&id, &current)
			ids[id] = current
			return err
		})
}

// RepeatedFingerprints counts the lessons whose fingerprint an earlier lesson has.
func (r *Reader) RepeatedFingerprints() (count int, err error) {
	err = r.row("SELECT count(*) - count(DISTINCT fingerprint) FROM lessons").Scan(&count)
	return count, err
}

// ObservedSessions returns the session ids that observations name, sorted.
func (r *Reader) ObservedSessions() ([]string, error) {
	return values[string](r, "SELECT DISTINCT session_id FROM observations ORDER BY 1")
}

// EachObservation streams a session's observations, in the order they were first saved.
func (r *Reader) EachObservation(session string, visit func(Record) error) error {
	return r.each(KindObservation, "r.session_id = ? ORDER BY r.pk", []any{session}, false, visit)
}

// Buckets returns the buckets that hold superseded memories, or those that hold others, sorted.
func (r *Reader) Buckets(superseded bool) ([]string, error) {
	return values[string](r, "SELECT DISTINCT bucket FROM memories r WHERE (status = ?) = ? AND "+notMirrored+
		" ORDER BY 1", StatusSuperseded, superseded)
}

// EachInBucket streams a bucket's superseded memories, or its others, in the order they were first saved.
func (r *Reader) EachInBucket(bucket string, superseded bool, visit func(Record) error) error {
	return r.each(KindMemory, "r.bucket = ? AND (r.status = ?) = ? AND "+notMirrored+" ORDER BY r.pk",
		[]any{bucket, StatusSuperseded, superseded}, false, visit)
}

// Bulk runs load with a larger page cache, so that a load of many records
// rewrites its index pages less often.
func (tx *Tx) Bulk(load func() error) error {
	if err := tx.exec("PRAGMA cache_size = -32768"); err != nil {
		return err
	}

	loadErr := load()
	resetErr := tx.exec("PRAGMA cache_size = -2000")
	return errors.Join(loadErr, resetErr)
}

// Derive sets the fields that follow from a record's others, as saving it would.
// A lesson's signature and fingerprint are left to Prepare.
func Derive(record Record) {
	if d, ok := record.(deriver); ok {
		d.derive()
	}
}

// EachByID streams all records of a kind, sorted by id. visit must not write to that kind.
func (r *Reader) EachByID(kind Kind, visit func(Record) error) error {
	where, args, err := r.conditions(kind, Filter{})
	if err != nil {
		return err
	}
	return r.each(kind, where+" ORDER BY r.id", args, false, visit)
}

// Redacted counts the secrets and private spans that Prepare removed.
func (p *Prepared) Redacted() int { return len(p.redacted) }
