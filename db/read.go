package db

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"agent-kernel/internal/fault"
)

func notFound(kind Kind, id string) error { return fmt.Errorf("%s %q %w", kind, id, ErrNotFound) }

// Has reports whether a record exists.
func (r *Reader) Has(kind Kind, id string) (bool, error) {
	_, err := r.primaryKey(kind, id)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// Get returns the record with exactly this id, or ErrNotFound.
func (r *Reader) Get(kind Kind, id string) (found Record, err error) {
	err = r.each(kind, "r.id = ?", []any{id}, false, func(record Record) error {
		found = record
		return nil
	})
	if err == nil && found == nil {
		return nil, notFound(kind, id)
	}
	return found, err
}

// Get is Reader.Get with the record's own type, as in Get[*Memory](r, id).
func Get[T Record](r *Reader, id string) (T, error) {
	var none T
	record, err := r.Get(none.Kind(), id)
	if err != nil {
		return none, err
	}
	return record.(T), nil
}

// List returns the records that pass a filter, as in List[*Lesson](r, filter). It is never nil.
func List[T Record](r *Reader, filter Filter) ([]T, error) {
	var none T
	all := []T{}
	err := r.Each(none.Kind(), filter, func(record Record) error {
		all = append(all, record.(T))
		return nil
	})
	return all, err
}

// Each streams the records that pass a filter, in the order they were first
// saved unless the filter says otherwise. visit must not write to that kind.
func (r *Reader) Each(kind Kind, filter Filter, visit func(Record) error) error {
	where, args, err := r.conditions(kind, filter)
	if err != nil {
		return err
	}

	order := "r.pk"
	if filter.Newest {
		order = dateColumn(kind) + " DESC, r.pk DESC"
	}

	limit := -1
	if filter.Limit > 0 {
		limit = filter.Limit
	}
	return r.each(kind, where+" ORDER BY "+order+" LIMIT ? OFFSET ?", append(args, limit, filter.Offset),
		filter.WithoutText, visit)
}

func (r *Reader) each(kind Kind, where string, args []any, withoutText bool, visit func(Record) error) error {
	t := kind.table()
	return r.eachRow("SELECT r.pk, "+t.selected+" FROM "+t.name+" r WHERE "+where, args, func(rows *sql.Rows) error {
		var pk int64
		record, err := scanRecord(kind, rows, &pk)
		if episode, ok := record.(*Episode); ok && err == nil && !withoutText {
			episode.Text, err = r.episodeText(pk)
		}
		if err != nil {
			return err
		}
		return visit(record)
	})
}

// scanRecord reads a row that has the values for before, then the kind's columns.
func scanRecord(kind Kind, rows *sql.Rows, before ...any) (Record, error) {
	record := kind.New()
	if err := rows.Scan(targets(record.columns(), before...)...); err != nil {
		return nil, fmt.Errorf("read a %s: %w", kind, err)
	}
	if d, ok := record.(deriver); ok {
		d.derive()
	}
	return record, nil
}

// Count returns how many records pass a filter, whatever its Limit.
func (r *Reader) Count(kind Kind, filter Filter) (count int, err error) {
	where, args, err := r.conditions(kind, filter)
	if err != nil || where == never {
		return 0, err
	}
	err = r.row("SELECT count(*) FROM "+kind.table().name+" r WHERE "+where, args...).Scan(&count)
	return count, err
}

// Resolve returns the id that is part, or else the only one that contains it.
func (r *Reader) Resolve(kind Kind, part string) (string, error) {
	return r.resolve(kind, part, "SELECT id FROM "+kind.table().name)
}

// ResolveInHistory is Resolve among both present and forgotten records.
func (r *Reader) ResolveInHistory(kind Kind, part string) (string, error) {
	return r.resolve(kind, part, "SELECT id FROM "+kind.table().name+
		" UNION ALL SELECT record_id FROM tombstones WHERE kind = '"+string(kind)+"'")
}

func (r *Reader) resolve(kind Kind, part, ids string) (string, error) {
	const shown = 5

	matches, err := values[string](r, "SELECT id FROM ("+ids+") WHERE id = ?", part)
	if err == nil && len(matches) == 0 && part != "" {
		matches, err = values[string](r, "SELECT id FROM ("+ids+") WHERE instr(id, ?) LIMIT ?", part, shown+1)
	}

	switch {
	case err != nil:
		return "", err
	case len(matches) == 0:
		return "", notFound(kind, part)
	case len(matches) > shown:
		matches[shown] = "…"
	case len(matches) == 1:
		return matches[0], nil
	}

	return "", fault.Invalidf("%q is part of more than one %s id (%s): give more of it", part, kind,
		strings.Join(matches, ", "))
}

// EpisodeTotal counts the episodes of one agent in one project.
type EpisodeTotal struct {
	Agent, Project string
	Episodes       int
	UpdatedAt      Time
}

// EpisodeTotals counts episodes by agent and project name.
func (r *Reader) EpisodeTotals() ([]EpisodeTotal, error) {
	return collect(r, func(t *EpisodeTotal) []any { return []any{&t.Agent, &t.Project, &t.Episodes, &t.UpdatedAt} },
		`SELECT e.agent, coalesce(p.name, e.project_name), count(*), max(e.updated_at)
		FROM episodes e LEFT JOIN projects p ON p.id = e.project_id GROUP BY 1, 2`)
}

// AgentNames returns the names under which lessons, episodes or sessions were saved, in order.
func (r *Reader) AgentNames(kind Kind) ([]string, error) {
	column := byKind{lesson: "agent", episode: "agent", session: "agent_id"}.of(kind)
	return values[string](r, "SELECT DISTINCT "+column+" FROM "+kind.table().name+" WHERE "+column+" <> '' ORDER BY 1")
}
