package main

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"unicode"

	"agent-kernel/internal/text/tokens"
)

// plainSearch is the baseline: FTS5's own BM25 over the same texts.
type plainSearch struct{ database *sql.DB }

func newPlainSearch(ctx context.Context, documents []document) (*plainSearch, error) {
	database, err := sql.Open("sqlite3", ":memory:")
	if err != nil {
		return nil, err
	}
	database.SetMaxOpenConns(1) // each connection would have a memory of its own

	_, err = database.ExecContext(ctx, "CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = 'porter unicode61')")
	for _, d := range documents {
		if err == nil {
			_, err = database.ExecContext(ctx, "INSERT INTO texts VALUES (?)", d.Text)
		}
	}
	if err != nil {
		return nil, errors.Join(err, database.Close())
	}
	return &plainSearch{database}, nil
}

func (s *plainSearch) close() { _ = s.database.Close() } // nothing of it is kept

// fill lists the texts that have any of a query's words, best first, as far as they fit in a budget.
func (s *plainSearch) fill(ctx context.Context, query string, budget int, counter *tokens.Counter) (string, error) {
	words := strings.FieldsFunc(query, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	anyWord := `"` + strings.Join(words, `" OR "`) + `"`

	rows, err := s.database.QueryContext(ctx, "SELECT text FROM texts WHERE texts MATCH ? ORDER BY rank", anyWord)
	if err != nil {
		return "", err
	}
	defer rows.Close()

	var list strings.Builder
	for rows.Next() {
		var text string
		if err := rows.Scan(&text); err != nil {
			return "", err
		}

		item := "- " + text + "\n"
		if cost := counter.Count(item); cost <= budget {
			budget -= cost
			list.WriteString(item)
		}
	}
	return list.String(), rows.Err()
}
