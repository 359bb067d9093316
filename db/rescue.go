package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Rescued says where the records of a rebuilt store came from.
type Rescued struct {
	// Salvaged counts those read from the damaged database, and FromBackup those that only Backup had.
	Salvaged   int    `json:"salvaged"`
	FromBackup int    `json:"fromBackup"`
	Backup     string `json:"backup,omitempty"`
	// Unreadable names the tables of which a part could not be read. What was saved there after the backup may be
	// missing.
	Unreadable []string `json:"unreadable"`
}

// derivedTables are rebuilt from the records, as the FTS5 tables are.
var derivedTables = []string{
	"documents", "document_totals", "marks", "removed_documents", "record_files", "bans", "goose_db_version",
}

// maxUnreadableRun is how many row numbers in a row may fail before the rest of a table is given up.
const maxUnreadableRun = 20_000

// Rescue rebuilds a damaged store from all that can still be read of it, and takes what is missing from the first of
// the backups that is sound. The damaged files are kept as keepAs.
func Rescue(ctx context.Context, options Options, backups []string, keepAs string) (result Rescued, err error) {
	if err := claimHome(options.Home); err != nil {
		return result, err
	}

	fresh, err := openCopy(ctx, options, "")
	if err != nil {
		return result, err
	}
	defer fresh.discard()

	wreck, err := fresh.copyReadable(ctx, filepath.Join(options.Home, FileName))
	if err != nil {
		return result, err
	}

	damaged := openFile(wreck, "mode=rw&_writable_schema=1")
	defer damaged.Close()

	fresh.pool.SetMaxOpenConns(1) // so that the setting below holds
	if _, err := fresh.pool.ExecContext(ctx, "PRAGMA foreign_keys = OFF"); err != nil {
		return result, err
	}

	err = fresh.Update(ctx, func(tx *Tx) error {
		if result.Unreadable, err = tx.copyTables(damaged, func(string) bool { return true }); err != nil {
			return err
		}
		if result.Salvaged, err = tx.dropUnreadableRecords(); err != nil {
			return err
		}

		purges, err := tx.recallDeletions(options.Home)
		if err != nil {
			return err
		}

		for _, path := range backups {
			if backup, err := openCopy(ctx, options, path); err == nil {
				defer backup.discard()
				result.Backup = path
				if _, err := backup.repeatPurges(ctx, purges); err != nil {
					return err
				}
				if result.FromBackup, err = tx.fillFrom(backup.Store, result.Unreadable); err != nil {
					return err
				}
				break
			}
		}

		if err := tx.mendReferences(); err != nil {
			return err
		}
		return tx.Reindex()
	})
	if err == nil && result.Backup == "" && result.Salvaged == 0 && len(result.Unreadable) > 0 {
		return result, errors.New("no record can be read from it and there is no sound backup, so it was left as it is")
	}

	if err == nil {
		err = fresh.requireSound(ctx)
	}
	if err != nil {
		return result, err
	}
	if err := fresh.takePlace(ctx, options.Home, keepAs); err != nil {
		return result, err
	}

	return result, levelDeletionLogIn(ctx, options)
}

// copyReadable copies a damaged database to a file of this scratch store, and mends the copy's first page.
func (s scratch) copyReadable(ctx context.Context, damaged string) (path string, err error) {
	var tables []string
	err = s.View(ctx, func(r *Reader) (err error) {
		tables, err = values[string](r, "SELECT name FROM sqlite_schema WHERE type = 'table'")
		return err
	})
	if err != nil {
		return "", err
	}

	path = filepath.Join(s.Home(), "damaged.db")
	if err := copyDatabase(damaged, path); err != nil {
		return "", err
	}
	return path, mendFirstPage(ctx, path, tables)
}

// copyTables adds the rows of another database that this one lacks, and returns the tables that it could not read
// whole.
func (tx *Tx) copyTables(from *sql.DB, wanted func(table string) bool) (unreadable []string, err error) {
	type table struct {
		name  string
		keyed bool
	}

	tables, err := collect(&tx.Reader, func(t *table) []any { return []any{&t.name, &t.keyed} },
		"SELECT name, wr FROM pragma_table_list "+
			"WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name")
	unreadable = []string{}
	for _, t := range tables {
		if err == nil && !slices.Contains(derivedTables, t.name) && wanted(t.name) {
			var whole bool
			whole, err = tx.copyTable(from, t.name, !t.keyed)
			if !whole {
				unreadable = append(unreadable, t.name)
			}
		}
	}

	return unreadable, err
}

// copyTable reads past damaged pages by trying one row number after another.
func (tx *Tx) copyTable(from *sql.DB, table string, numbered bool) (whole bool, err error) {
	columns, sources, whole, err := tx.columnsIn(from, table)
	isColumn := func(source string) bool { return slices.Contains(columns, source) }
	if err != nil || !slices.ContainsFunc(sources, isColumn) {
		return false, err // the table is gone, or the whole schema
	}

	insert := fmt.Sprintf("INSERT OR IGNORE INTO %s (%s) VALUES (?%s)", table, strings.Join(columns, ", "),
		strings.Repeat(", ?", len(columns)-1))
	query := fmt.Sprintf("SELECT ?1, %s FROM %s", strings.Join(sources, ", "), table)
	if numbered {
		query = fmt.Sprintf("SELECT rowid, %s FROM %s NOT INDEXED WHERE rowid >= ?1 ORDER BY rowid",
			strings.Join(sources, ", "), table)
	}

	var next int64
	for failures := 0; failures < maxUnreadableRun && tx.ctx.Err() == nil; failures, next = failures+1, next+1 {
		rows, readErr := from.QueryContext(tx.ctx, query, next)
		whole = whole && readErr == nil
		if readErr != nil && numbered {
			continue
		}
		if readErr != nil {
			break
		}

		previous := int64(-1)
		for rows.Next() {
			var number int64
			row := make([]any, len(columns))
			targets := []any{&number}
			for i := range row {
				targets = append(targets, &row[i])
			}
			if rows.Scan(targets...) != nil || tx.exec(insert, row...) != nil { // damage can leave values of any type
				whole = false
			}

			// Damage can change a row's number too. Going on after a false one would skip all the rows below it,
			// so a number counts only once the next row has confirmed it.
			if previous >= next && number > previous {
				next = previous + 1
				failures = 0
			}
			previous = number
		}

		if rows.Err() == nil || !numbered {
			return whole && rows.Err() == nil, nil
		}
		whole = false
	}

	return false, tx.ctx.Err()
}

// columnsIn returns a table's columns, and how to select each from another database, which may have lost some.
func (tx *Tx) columnsIn(from *sql.DB, table string) (columns, sources []string, whole bool, err error) {
	whole = true
	err = tx.eachRow(`SELECT c.name, CASE
			WHEN c.type <> 'TEXT' THEN '0'
			WHEN instr(s.sql, 'json_valid(' || c.name || ')') THEN '''null'''
			ELSE '''''' END
		FROM pragma_table_info(?1) c, sqlite_schema s WHERE s.name = ?1`, []any{table}, func(rows *sql.Rows) error {
		var name, source string
		err := rows.Scan(&name, &source)
		if _, missing := from.ExecContext(tx.ctx, "SELECT "+name+" FROM "+table+" LIMIT 0"); missing == nil {
			source = name
		}
		columns = append(columns, name)
		sources = append(sources, source)
		whole = whole && source == name
		return err
	})

	return columns, sources, whole, err
}

// dropUnreadableRecords removes the rows that damage has left well-formed but senseless, and counts the searchable
// records that remain.
func (tx *Tx) dropUnreadableRecords() (remaining int, err error) {
	for _, kind := range Kinds() {
		ids, err := values[string](&tx.Reader, "SELECT id FROM "+kind.table().name)
		for _, id := range ids {
			if _, unreadable := tx.Get(kind, id); unreadable != nil {
				err = errors.Join(err, tx.exec("DELETE FROM "+kind.table().name+" WHERE id = ?", id))
			} else if slices.Contains(SearchableKinds(), kind) {
				remaining++
			}
		}

		if err != nil {
			return 0, err
		}
	}
	// New rows would otherwise take these for their own.
	return remaining, tx.exec("DELETE FROM episode_parts WHERE episode NOT IN (SELECT pk FROM episodes)")
}

// fillFrom adds what only a backup has, except for what has been forgotten since. It counts the searchable records.
// Other rows leave no tombstone, so only the tables that were unreadable get theirs.
func (tx *Tx) fillFrom(backup *Store, unreadable []string) (added int, err error) {
	recordTables := []string{"episode_parts", "tombstones"}
	err = backup.View(tx.ctx, func(r *Reader) error {
		for _, kind := range Kinds() {
			recordTables = append(recordTables, kind.table().name)
			if kind == KindObservation && !slices.Contains(unreadable, kind.table().name) {
				continue // those that are missing were pruned
			}

			if err := r.Each(kind, Filter{}, func(old Record) error {
				if wanted, err := tx.lacks(old); err != nil || !wanted {
					return err
				}
				if slices.Contains(SearchableKinds(), kind) {
					added++
				}
				return tx.Put(old)
			}); err != nil {
				return err
			}
		}

		buried, err := r.tombstones()
		if err != nil {
			return err
		}
		return tx.buryAll(slices.Values(buried))
	})
	if err == nil {
		_, err = tx.copyTables(backup.pool, func(table string) bool {
			return slices.Contains(unreadable, table) && !slices.Contains(recordTables, table)
		})
	}

	return added, err
}

// lacks reports whether a backup's record is lost here, or is an episode that has lost some of its text.
func (tx *Tx) lacks(old Record) (bool, error) {
	current, err := tx.Get(old.Kind(), old.RecordID())
	if errors.Is(err, ErrNotFound) {
		forgotten, err := tx.Forgotten(old.Kind(), old.RecordID())
		return !forgotten, err
	}
	episode, isEpisode := current.(*Episode)
	return err == nil && isEpisode && len(episode.Text) < len(old.(*Episode).Text), err
}

// recallDeletions makes up for lost tombstones from the home's deletion log and the audit table, and returns them all.
func (tx *Tx) recallDeletions(home string) ([]deletion, error) {
	logged, err := readDeletions(home)
	if err != nil {
		return nil, err
	}
	if err := tx.buryAll(maps.Values(logged)); err != nil {
		return nil, err
	}

	// A store that was damaged before its upgrade has no log, and tells of its purges only in the audit table.
	err = tx.exec(`UPDATE tombstones SET purged = TRUE WHERE EXISTS (SELECT 1 FROM audit a
		WHERE a.record_id = tombstones.record_id AND a.action = 'purge' AND a.at >= tombstones.at)`)
	if err != nil {
		return nil, err
	}
	return tx.tombstones()
}

// mendReferences makes a project for each id that records name and whose project is lost. Without a project, those
// records would apply everywhere.
func (tx *Tx) mendReferences() error {
	lost, err := values[string](&tx.Reader, `SELECT project_id FROM (
			SELECT project_id FROM memories UNION SELECT project_id FROM proposals
			UNION SELECT project_id FROM lessons UNION SELECT project_id FROM episodes
			UNION SELECT project_id FROM checkouts UNION SELECT project_id FROM project_aliases
		) WHERE project_id NOT IN (SELECT id FROM projects) AND project_id <> ''`)
	if err != nil {
		return err
	}

	for _, id := range lost {
		if err := tx.Put(&Project{ID: id, Name: id, CreatedAt: tx.now, UpdatedAt: tx.now}); err != nil {
			return err
		}
	}
	return tx.exec("DELETE FROM synced WHERE source NOT IN (SELECT pk FROM sources)")
}
