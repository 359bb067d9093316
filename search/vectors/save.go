package vectors

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"agent-kernel/db"
)

// errOvertaken says that another process has changed the file since a step was planned.
var errOvertaken = errors.New("another process has changed the vectors")

// block names a row of sketches.
type block struct {
	kind   db.Kind
	number int64
}

// save writes a step in one transaction. The model has run before, so nobody waits for it.
func (f *file) save(ctx context.Context, s *step) error {
	if err := f.create(); err != nil {
		return err
	}

	tx, err := f.pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // after a commit it does nothing

	// A purge that came between must not be undone by the vectors of a text that was read before it.
	now, err := readProgress(ctx, tx)
	if err != nil {
		return err
	}
	if now.stored != f.progress.stored {
		return errOvertaken
	}

	if err := s.write(ctx, tx); err != nil {
		return err
	}

	state, err := json.Marshal(s.to)
	if err != nil {
		return err
	}
	state = sealed(state)
	if _, err := tx.ExecContext(ctx, "REPLACE INTO progress VALUES (1, ?)", state); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}

	f.progress = s.to
	f.progress.stored = string(state)
	return nil
}

func (s *step) write(ctx context.Context, tx *sql.Tx) error {
	statements := schema
	if s.startsOver {
		statements += "INSERT OR IGNORE INTO spare SELECT digest, exact FROM vectors;"
		statements += "DELETE FROM vectors; DELETE FROM sketches;"
	}
	if s.dropsSpare {
		statements += "DELETE FROM spare;"
	}
	if _, err := tx.ExecContext(ctx, statements); err != nil {
		return err
	}

	changed := map[block]bool{}
	for _, seq := range s.removed {
		var kind db.Kind
		err := tx.QueryRowContext(ctx, "DELETE FROM vectors WHERE seq = ? RETURNING kind", seq).Scan(&kind)
		if errors.Is(err, sql.ErrNoRows) {
			continue
		}
		if err != nil {
			return err
		}
		changed[block{kind, seq / blockSize}] = true
	}

	for _, e := range s.added {
		_, err := tx.ExecContext(ctx, "REPLACE INTO vectors VALUES (?, ?, ?, ?)", e.seq, e.kind, e.digest, sealed(e.exact))
		if err != nil {
			return err
		}
		changed[block{e.kind, e.seq / blockSize}] = true
	}

	for b := range changed {
		if err := b.sketchAnew(ctx, tx, s.to.Dimensions); err != nil {
			return err
		}
	}
	return nil
}

func (b block) sketchAnew(ctx context.Context, tx *sql.Tx, dimensions int) error {
	var all sketches
	rows, err := tx.QueryContext(ctx, "SELECT seq, exact FROM vectors WHERE seq >= ? AND seq < ? AND kind = ?",
		b.number*blockSize, (b.number+1)*blockSize, b.kind)
	err = eachValue(rows, err, func(seq int64, value []byte) { all = all.with(seq, value, dimensions) })
	if err != nil {
		return err
	}

	_, err = tx.ExecContext(ctx, "REPLACE INTO sketches VALUES (?, ?, ?)", b.kind, b.number, sealed(all))
	return err
}
