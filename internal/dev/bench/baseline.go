package main

import (
	"database/sql"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"unicode"

	_ "github.com/mattn/go-sqlite3"
)

const (
	loadBaseline  = "load-baseline"
	queryBaseline = "query-baseline"
)

// baseline is what one would write first: one FTS5 table, queried with the words joined by OR.
func baseline(action, path, argument string) error {
	database, err := sql.Open("sqlite3", path)
	if err != nil {
		return err
	}
	defer database.Close()
	if action == loadBaseline {
		return loadRows(database, argument)
	}

	const mostWords = 32
	var words []string
	for _, word := range strings.FieldsFunc(strings.ToLower(argument), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}) {
		word = `"` + word + `"`
		if len(words) < mostWords && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}

	var found sql.NullString
	return database.QueryRow("SELECT group_concat(body) FROM (SELECT body FROM t WHERE t MATCH ? ORDER BY rank LIMIT 10)",
		strings.Join(words, " OR ")).Scan(&found)
}

func loadRows(database *sql.DB, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	tx, err := database.Begin()
	if err != nil {
		return err
	}
	if _, err := tx.Exec("CREATE VIRTUAL TABLE t USING fts5 (body, tokenize = 'porter unicode61')"); err != nil {
		return err
	}

	insert, err := tx.Prepare("INSERT INTO t VALUES (?)")
	if err != nil {
		return err
	}

	for rows := json.NewDecoder(file); rows.More(); {
		var body string
		if err := rows.Decode(&body); err != nil {
			return err
		}
		if _, err := insert.Exec(body); err != nil {
			return err
		}
	}

	if _, err := tx.Exec("INSERT INTO t (t) VALUES ('optimize')"); err != nil {
		return err
	}
	return tx.Commit()
}
