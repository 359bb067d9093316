package db

import (
	"database/sql"
	"errors"
	"strings"
)

// Synced is one version of a record that a source, a folder or file outside the store, has held.
type Synced struct {
	Source int64
	Kind   Kind
	// FileID is the record's id in the source. RecordID differs when that id was taken.
	FileID, RecordID string
	// FileHash identifies the version as the source spells it, and Digest what it says.
	FileHash, Digest int64
	// Imported is false for a version that was exported.
	Imported bool
	// Latest is set while this is the version last seen in the source.
	Latest bool
}

// Source returns the number of the source at path, or 0 if it is not known.
func (r *Reader) Source(path string) (source int64, err error) {
	err = r.row("SELECT pk FROM sources WHERE path = ?", path).Scan(&source)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	}
	return source, err
}

// AddSource returns the number of the source at path, which it adds if need be.
func (tx *Tx) AddSource(path string) (int64, error) {
	if err := tx.exec("INSERT OR IGNORE INTO sources (path) VALUES (?)", path); err != nil {
		return 0, err
	}
	return tx.Source(path)
}

// SyncedVersions returns the versions that any source has held under an id.
func (r *Reader) SyncedVersions(kind Kind, fileID string) ([]Synced, error) {
	return collect(r, func(s *Synced) []any {
		s.Kind = kind
		s.FileID = fileID
		return []any{&s.Source, &s.RecordID, &s.FileHash, &s.Digest, &s.Imported, &s.Latest}
	}, `SELECT source, iif(record_id = '', file_id, record_id), file_hash, digest, imported, latest
		FROM synced WHERE kind = ? AND file_id = ? ORDER BY record_id`, string(kind), fileID)
}

// PutSynced records a version as the latest that its source holds of the record.
func (tx *Tx) PutSynced(s Synced) error {
	if err := tx.exec("UPDATE synced SET latest = FALSE "+
		"WHERE kind = ? AND file_id = ? AND source = ? AND record_id = ?",
		string(s.Kind), s.FileID, s.Source, s.otherID()); err != nil {
		return err
	}
	return tx.AddSynced(s)
}

// AddSynced is PutSynced for versions that replace none. It is much faster for many at once.
func (tx *Tx) AddSynced(versions ...Synced) error {
	const row, run = "(?, ?, ?, ?, ?, ?, ?, TRUE)", 32
	var args []any
	for len(versions) > 0 {
		rows := 1 // two lengths only, so that the statements stay in the cache
		args = args[:0]
		if len(versions) >= run {
			rows = run
		}
		for _, s := range versions[:rows] {
			args = append(args, string(s.Kind), s.FileID, s.Source, s.FileHash, s.otherID(), s.Digest, s.Imported)
		}
		query := "INSERT OR REPLACE INTO synced " +
			"(kind, file_id, source, file_hash, record_id, digest, imported, latest) " +
			"VALUES " + row + strings.Repeat(", "+row, rows-1)
		if err := tx.exec(query, args...); err != nil {
			return err
		}

		versions = versions[rows:]
	}

	return nil
}

func (s Synced) otherID() string {
	if s.RecordID == s.FileID {
		return ""
	}
	return s.RecordID
}
