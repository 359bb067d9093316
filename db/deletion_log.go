package db

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
)

// deletionLog is a file beside the database that repeats its tombstones: ids, and never text. A backup cannot know
// what was deleted after it, and a damaged database may no longer, so a rescue and a restore ask this file.
const deletionLog = "deletions.jsonl"

// outcome is what last happened to a record that has had a tombstone.
type outcome string

const (
	outcomeForgotten outcome = "forgotten"
	outcomePurged    outcome = "purged"
	outcomeBack      outcome = "back"
)

type recordKey struct {
	Kind Kind   `json:"kind"`
	ID   string `json:"id"`
}

// deletion is one line of the log.
type deletion struct {
	recordKey
	Outcome outcome `json:"fate"`
	At      Time    `json:"at"`
}

// noteOutcome queues a line for the log. Projects are left out: their tombstones only stand for aliases.
func (tx *Tx) noteOutcome(kind Kind, id string, last outcome, at Time) {
	if kind != KindProject {
		tx.deletions = append(tx.deletions, deletion{recordKey{kind, id}, last, at})
	}
}

// logDeletions puts the queued lines on disk. It comes just before the commit, so that the write lock keeps the
// lines in order and no acknowledged deletion is missing.
func (tx *Tx) logDeletions() error {
	if len(tx.deletions) == 0 {
		return nil
	}

	// The first line break ends a line that a crash has cut off.
	lines := bytes.NewBufferString("\n")
	encoder := json.NewEncoder(lines)
	for _, d := range tx.deletions {
		if err := encoder.Encode(d); err != nil {
			return err
		}
	}
	tx.deletions = nil

	file, err := os.OpenFile(filepath.Join(tx.store.Home(), deletionLog), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("note what was forgotten: %w", err)
	}
	_, err = lines.WriteTo(file)
	syncErr := file.Sync()
	closeErr := file.Close()
	return errors.Join(err, syncErr, closeErr)
}

// readDeletions returns the last line on each record. It passes over lines that are damaged.
func readDeletions(home string) (map[recordKey]deletion, error) {
	content, err := os.ReadFile(filepath.Join(home, deletionLog))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read what was forgotten: %w", err)
	}

	latest := map[recordKey]deletion{}
	for line := range bytes.Lines(content) {
		var d deletion
		if json.Unmarshal(line, &d) == nil && slices.Contains(Kinds(), d.Kind) {
			latest[d.recordKey] = d
		}
	}
	return latest, nil
}

// levelDeletionLog tells the log of the tombstones that it lacks, and of forgotten records that the store has again.
// That is needed where the database has changed as a whole: after an upgrade, a rescue or a restore.
func (tx *Tx) levelDeletionLog() error {
	logged, err := readDeletions(tx.store.Home())
	if err != nil {
		return err
	}
	buried, err := tx.tombstones()
	if err != nil {
		return err
	}

	for _, d := range buried {
		if was := logged[d.recordKey].Outcome; was != d.Outcome && was != outcomePurged {
			tx.noteOutcome(d.Kind, d.ID, d.Outcome, d.At)
		}
	}

	for _, d := range logged {
		held, err := tx.Has(d.Kind, d.ID)
		if err != nil {
			return err
		}
		if held && d.Outcome == outcomeForgotten {
			tx.noteOutcome(d.Kind, d.ID, outcomeBack, tx.now)
		}
	}
	return nil
}

// levelDeletionLogIn is levelDeletionLog for a store that is not open.
func levelDeletionLogIn(ctx context.Context, options Options) error {
	store, err := Open(ctx, options)
	if err != nil {
		return err
	}
	defer store.Close()

	return store.Update(ctx, (*Tx).levelDeletionLog)
}

// buryAll makes the tombstones that some deletions call for. Records that this store holds are left alone.
func (tx *Tx) buryAll(deletions iter.Seq[deletion]) error {
	for d := range deletions {
		if d.Outcome == outcomeBack {
			continue
		}
		if err := tx.MarkForgotten(d.Kind, d.ID, d.At); err != nil {
			return err
		}

		if d.Outcome == outcomePurged {
			const query = "UPDATE tombstones SET purged = TRUE WHERE kind = ? AND record_id = ?"
			if err := tx.exec(query, d.Kind, d.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

// repeatPurges does to a copy of a backup the purges among some deletions. It counts the ids that the copy had text of.
func (s scratch) repeatPurges(ctx context.Context, deletions []deletion) (erased int, err error) {
	ids := map[string]bool{}
	err = s.Update(ctx, func(tx *Tx) error {
		for _, d := range deletions {
			if d.Outcome != outcomePurged {
				continue
			}

			held, err := tx.ForgetAndPurge(d.Kind, d.ID)
			if err != nil {
				return err
			}
			if held {
				ids[d.ID] = true
			}
		}
		return nil
	})
	if err != nil || len(ids) == 0 {
		return 0, err
	}

	return len(ids), s.Compact(ctx)
}
