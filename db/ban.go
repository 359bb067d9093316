package db

import (
	"errors"
	"slices"

	"agent-kernel/internal/text/ban"
)

// IndexedBan is something that at least one approved memory forbids. With Blocks, a person has made it block.
type IndexedBan struct {
	ban.Ban
	Blocks bool
}

// Bans returns what a memory blocks, and then what else its text forbids. One that is not approved has none.
func (m *Memory) Bans() (bans []IndexedBan) {
	if m.Status != StatusApproved {
		return nil
	}

	for _, pattern := range m.Blocks {
		if b, err := ban.Parse(pattern); err == nil { // an imported one may be anything
			bans = append(bans, IndexedBan{b, true})
		}
	}
	for _, b := range ban.Read(m.Text).Bans {
		if !slices.Contains(bans, IndexedBan{b, true}) {
			bans = append(bans, IndexedBan{b, false})
		}
	}
	return bans
}

func (tx *Tx) putBans(pk int64, bans []IndexedBan, existed bool) error {
	if existed {
		if err := tx.exec("DELETE FROM bans WHERE memory = ?", pk); err != nil {
			return err
		}
	}

	for _, b := range bans {
		if err := tx.exec("INSERT OR IGNORE INTO bans VALUES (?, ?, ?, ?)", b.Key(), b.String(), b.Blocks, pk); err != nil {
			return err
		}
	}
	return nil
}

// BansByKey returns the bans of all projects that have one of the keys.
func (r *Reader) BansByKey(keys []string) ([]IndexedBan, error) {
	type row struct {
		pattern string
		blocks  bool
	}

	rows, err := collect(r, func(found *row) []any { return []any{&found.pattern, &found.blocks} },
		"SELECT DISTINCT pattern, blocks FROM json_each(?) AS k CROSS JOIN bans ON word = k.value ORDER BY 1",
		jsonList(keys))

	var bans []IndexedBan
	for _, found := range rows {
		if b, err := ban.Parse(found.pattern); err == nil {
			bans = append(bans, IndexedBan{b, found.blocks})
		}
	}
	return bans, err
}

var errEnough = errors.New("no more records are wanted")

// EachBanning streams the memories that have a ban and pass a filter, until visit reports false. Critical ones come
// first, then a project's own, then the latest.
func (r *Reader) EachBanning(b IndexedBan, filter Filter, visit func(*Memory) bool) error {
	where, args, err := r.conditions(KindMemory, filter)
	if err != nil {
		return err
	}

	where += " AND r.pk IN (SELECT memory FROM bans WHERE word = ? AND pattern = ? AND blocks = ?)" +
		" ORDER BY r.level <> '" + LevelCritical + "', r.project_id IS NULL, r.pk DESC"
	err = r.each(KindMemory, where, append(args, b.Key(), b.String(), b.Blocks), false, func(record Record) error {
		if !visit(record.(*Memory)) {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}
