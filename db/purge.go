package db

import (
	"context"
	"errors"
	"fmt"
)

// Purge erases what the tables hold of a forgotten record: its versions, and the details of the decisions on it.
// Its tombstone says so. The text is gone from the files only after Compact.
func (tx *Tx) Purge(kind Kind, id string) error {
	if err := tx.buryForGood(kind, id); err != nil {
		return err
	}
	return tx.PurgeHistory(kind, id)
}

// PurgeHistory erases all that the tables hold of a record but its present version.
func (tx *Tx) PurgeHistory(kind Kind, id string) error {
	if err := tx.eraseTraces(kind, id); err != nil {
		return err
	}

	// FTS5 keeps a deleted row's terms until its segment is rewritten.
	fts := ftsTable(kind)
	return tx.exec("INSERT INTO " + fts + " (" + fts + ") VALUES ('optimize')")
}

// EraseHistory removes a record's earlier versions, overwrites their space, and leaves all else.
func (tx *Tx) EraseHistory(kind Kind, id string) error {
	return tx.overwritingDeleted(func() error {
		return tx.deleteHistory(kind, id)
	})
}

func (tx *Tx) deleteHistory(kind Kind, id string) error {
	return tx.exec("DELETE FROM history WHERE kind = ? AND record_id = ?", kind, id)
}

// eraseTraces removes a record's text from the history, the audit table and the observations of its failure.
func (tx *Tx) eraseTraces(kind Kind, id string) error {
	if err := tx.deleteHistory(kind, id); err != nil {
		return err
	}
	if err := tx.exec("UPDATE audit SET detail = '' WHERE record_id = ?", id); err != nil {
		return err
	}
	return tx.exec(`UPDATE observations SET text = '', command = ''
		WHERE type = 'command_failure' AND metadata ->> 'lessonId' = ?`, id)
}

// Erase is Forget for a record that should never have been saved: its history
// goes too, and the space that it took is overwritten. It reports whether the record was there.
func (tx *Tx) Erase(kind Kind, id string) (existed bool, err error) {
	if existed, err = tx.Has(kind, id); err != nil {
		return false, err
	}

	err = tx.overwritingDeleted(func() error {
		err := tx.deleteHistory(kind, id)
		if err != nil || !existed {
			return err
		}
		if err := tx.delete(kind, id); err != nil {
			return err
		}
		return tx.buryForGood(kind, id)
	})
	return existed, err
}

// overwritingDeleted runs work with SQLite set to overwrite the space of every row that is deleted.
func (tx *Tx) overwritingDeleted(work func() error) error {
	if err := tx.exec("PRAGMA secure_delete = ON"); err != nil {
		return err
	}

	workErr := work()
	resetErr := tx.exec("PRAGMA secure_delete = OFF") // the setting outlasts the transaction
	return errors.Join(workErr, resetErr)
}

// Compact rewrites the database without its free pages, and empties the write-ahead log. It waits for readers.
func (s *Store) Compact(ctx context.Context) error {
	leaveQueue := s.joinQueue(ctx)
	defer leaveQueue()

	if _, err := s.pool.ExecContext(ctx, "VACUUM"); err != nil {
		return classify(err)
	}

	var busy bool
	err := s.pool.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, new(int), new(int))
	if err != nil {
		return classify(err)
	}
	if busy {
		return fmt.Errorf("%w, or reading from it", ErrBusy)
	}
	return nil
}

// SourcesOf returns the folders and files that a record was imported from or exported to, and the bundles that were
// written.
func (r *Reader) SourcesOf(id string) (held, bundles []string, err error) {
	held, err = values[string](r, "SELECT DISTINCT path "+
		"FROM sources JOIN synced ON source = pk WHERE ?1 IN (file_id, record_id) ORDER BY 1", id)
	if err == nil {
		bundles, err = values[string](r,
			"SELECT DISTINCT detail FROM audit WHERE record_id = '' AND action = 'export' ORDER BY 1")
	}
	return held, bundles, err
}

// AnyHolds reports whether some record, version or log entry has one of the texts.
func (r *Reader) AnyHolds(texts []string) (holds bool, err error) {
	err = r.row(`SELECT EXISTS (SELECT 1 FROM (
			SELECT text FROM memories
			UNION ALL SELECT text FROM proposals
			UNION ALL SELECT output FROM lessons
			UNION ALL SELECT text FROM episode_parts
			UNION ALL SELECT text || command FROM observations
			UNION ALL SELECT record FROM history
			UNION ALL SELECT action FROM guard_requests
			UNION ALL SELECT detail FROM evidence_log
		) CROSS JOIN json_each(?) WHERE instr(text, value))`,
		jsonList(texts)).Scan(&holds)
	return holds, err
}
