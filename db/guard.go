package db

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
)

// GuardRequest is a call of an agent's tool that the guard objected to.
type GuardRequest struct {
	ID     string `json:"id"`
	At     Time   `json:"at"`
	Host   string `json:"host"`
	Folder string `json:"folder"`
	// Action is the command, or the files to be written. Digest identifies the exact call.
	Action   string          `json:"action"`
	Digest   string          `json:"-"`
	Level    string          `json:"level"`
	Findings json.RawMessage `json:"findings"`
	// AllowedUntil is set once a person has allowed it, and UsedAt once it then ran.
	AllowedUntil Time `json:"allowedUntil,omitempty"`
	UsedAt       Time `json:"usedAt,omitempty"`
}

// AddGuardRequest saves a request without its secrets, and sets its id and time.
func (tx *Tx) AddGuardRequest(g *GuardRequest) error {
	s, err := tx.redactor(g.Folder)
	if err != nil {
		return err
	}

	var random [5]byte
	rand.Read(random[:])
	g.ID = hex.EncodeToString(random[:])
	g.At = tx.now
	return tx.exec("INSERT INTO guard_requests (id, at, host, folder, action, digest, level, findings) "+
		"VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		g.ID, g.At, g.Host, s.text(g.Folder), s.text(g.Action), g.Digest, g.Level, string(s.json(g.Findings)))
}

func (r *Reader) guardRequests(where string, args ...any) ([]GuardRequest, error) {
	query := `SELECT id, at, host, folder, action, digest, level, findings, allowed_until, used_at
		FROM guard_requests WHERE ` + where
	return collect(r, func(g *GuardRequest) []any {
		return []any{
			&g.ID, &g.At, &g.Host, &g.Folder, &g.Action, &g.Digest, &g.Level, asJSON(&g.Findings),
			&g.AllowedUntil, &g.UsedAt,
		}
	}, query, args...)
}

// GuardFilter selects requests. Each field that is set must hold.
type GuardFilter struct {
	// Text is a part of the action, the folder, the host, the id or a rule's name. The case of A to Z does not matter.
	Text, Level   string
	Since         Time
	Limit, Offset int
}

// GuardRequests returns the requests that pass a filter, newest first.
func (r *Reader) GuardRequests(f GuardFilter) ([]GuardRequest, error) {
	return r.guardRequests(`at >= ?1 AND ?2 IN ('', level) AND (?3 = ''
		OR instr(lower(action || ' ' || folder || ' ' || host || ' ' || id), lower(?3))
		OR EXISTS (SELECT 1 FROM json_tree(findings) WHERE key = 'rule' AND instr(lower(atom), lower(?3))))
		ORDER BY pk DESC LIMIT ?4 OFFSET ?5`, f.Since, f.Level, f.Text, f.Limit, f.Offset)
}

// GuardRequest returns the request whose id is, or alone contains, part.
func (r *Reader) GuardRequest(part string) (GuardRequest, error) {
	id, err := r.resolve("request", part, "SELECT id FROM guard_requests")
	if err != nil {
		return GuardRequest{}, err
	}
	found, err := r.guardRequests("id = ?", id)
	if err != nil {
		return GuardRequest{}, fmt.Errorf("read request %s: %w", id, err)
	}
	return found[0], nil
}

// AllowGuardRequest lets a request's exact call through once, until a time. It replaces any earlier permission for
// that call.
func (tx *Tx) AllowGuardRequest(g GuardRequest, until Time) error {
	return tx.exec("UPDATE guard_requests SET allowed_until = iif(id = ?, ?, 0) WHERE digest = ? AND used_at = 0",
		g.ID, until, g.Digest)
}

// UseGuardPermission uses up the permission for a call, and returns its request's id, or "" if there is none.
// A host may ask twice about one call, so the same caller passes again. An empty caller never does.
func (tx *Tx) UseGuardPermission(digest, caller string) (string, error) {
	const where = `digest = ? AND allowed_until > ? AND (used_at = 0 OR used_by = ? AND used_by <> '')
		ORDER BY used_at DESC`
	found, err := tx.guardRequests(where, digest, tx.now, caller)
	if err != nil || len(found) == 0 {
		return "", err
	}

	id := found[0].ID
	return id, tx.exec("UPDATE guard_requests SET used_at = ?, used_by = ? WHERE id = ?", tx.now, caller, id)
}

// CriticalPolicies returns the approved critical policies whose text holds words.
func (r *Reader) CriticalPolicies(words string) (found []*Memory, err error) {
	err = r.each(KindMemory, "r.level = ? AND r.status = ? AND r.type = ? AND instr(r.text, ?)",
		[]any{LevelCritical, StatusApproved, TypePolicy, words}, false, func(record Record) error {
			found = append(found, record.(*Memory))
			return nil
		})
	return found, err
}
