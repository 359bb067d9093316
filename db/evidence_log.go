package db

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
)

// LogEntry is one link of a checkout's evidence log.
type LogEntry struct {
	At    Time   `json:"at"`
	Kind  string `json:"kind"`
	Actor string `json:"actor"`
	// Subject is what the entry is looked up by, such as the digest of a working tree.
	Subject string          `json:"subject,omitempty"`
	Detail  json.RawMessage `json:"detail"`
	Hash    string          `json:"hash"`
}

// LogIDPrefix starts the id of every LogEntry.
const LogIDPrefix = "evidence_"

// ID is the entry's short name.
func (e LogEntry) ID() string { return LogIDPrefix + e.Hash[:min(len(e.Hash), 12)] }

func (e LogEntry) hashAfter(previous string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s\n%d\n%x\n%x\n%x\n%s", previous, int64(e.At), e.Kind,
		e.Actor, e.Subject, []byte(e.Detail))))
}

// The newest hash is kept apart from the log, so that cutting off its end shows too.
func logHeadSetting(root string) string { return "evidence-head:" + root }

// AppendLog adds an entry to the log of the checkout at root, without its secrets, and sets its hash.
// At and Actor default to the transaction's.
func (tx *Tx) AppendLog(root string, e *LogEntry) error {
	previous, err := tx.Setting(logHeadSetting(root))
	if err != nil {
		return err
	}
	if e.At == 0 {
		e.At = tx.now
	}
	if e.Actor == "" {
		e.Actor = tx.Actor
	}

	s, err := tx.redactor(root)
	if err != nil {
		return err
	}

	e.Actor = s.text(e.Actor)
	e.Detail = s.json(e.Detail)
	e.Hash = e.hashAfter(previous)
	err = tx.exec("INSERT INTO evidence_log (root, at, kind, actor, subject, detail, hash) "+
		"VALUES (?, ?, ?, ?, ?, ?, ?)", root, e.At, e.Kind, e.Actor, e.Subject, string(e.Detail), e.Hash)
	if err != nil {
		return err
	}
	return tx.SetSetting(logHeadSetting(root), e.Hash)
}

// LogQuery chooses entries of one checkout's log. Empty fields choose all.
type LogQuery struct {
	Root        string
	Kinds       []string
	Subject, ID string
	Limit       int
}

const logColumns = "SELECT at, kind, actor, subject, detail, hash FROM evidence_log WHERE root = ?"

func scanLogEntry(e *LogEntry) []any {
	return []any{&e.At, &e.Kind, &e.Actor, &e.Subject, (*[]byte)(&e.Detail), &e.Hash}
}

// Log returns entries, newest first.
func (r *Reader) Log(q LogQuery) ([]LogEntry, error) {
	query := logColumns
	args := []any{q.Root}
	if len(q.Kinds) > 0 {
		query += " AND kind IN (?" + strings.Repeat(", ?", len(q.Kinds)-1) + ")"
		for _, kind := range q.Kinds {
			args = append(args, kind)
		}
	}

	if q.Subject != "" {
		query += " AND subject = ?"
		args = append(args, q.Subject)
	}

	if q.ID != "" {
		query += " AND substr(hash, 1, 12) = ?"
		args = append(args, strings.TrimPrefix(q.ID, LogIDPrefix))
	}

	if q.Limit == 0 {
		q.Limit = -1
	}
	return collect(r, scanLogEntry, query+" ORDER BY pk DESC LIMIT ?", append(args, q.Limit)...)
}

// VerifyLog follows a log's chain. It returns how many entries it has, and the first fault, or "".
func (r *Reader) VerifyLog(root string) (entries int, fault string, err error) {
	previous := ""
	err = r.eachRow(logColumns+" ORDER BY pk", []any{root}, func(rows *sql.Rows) error {
		var e LogEntry
		err := rows.Scan(scanLogEntry(&e)...)
		entries++
		if fault == "" && e.hashAfter(previous) != e.Hash {
			fault = fmt.Sprintf("entry %d (%s) was changed, or one before it was removed", entries, e.ID())
		}
		previous = e.Hash
		return err
	})
	if err != nil {
		return 0, "", err
	}

	head, err := r.Setting(logHeadSetting(root))
	if fault == "" && head != previous {
		fault = "entries are missing at its end"
	}
	return entries, fault, err
}
