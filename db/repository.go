package db

import (
	"encoding/json"
	"strings"
)

// RepositoryPrefix starts the id of a memory that mirrors a repository's file. Such a memory is not the user's
// own: it is listed only for the checkouts that hold it (see Filter.Checkout), and is never exported.
const RepositoryPrefix = "repo-file_"

// DraftPrefix starts the id of a proposal that was made of a repository's file. Once approved it is the user's own.
const DraftPrefix = "repo-draft_"

const (
	mirrorSetting = "mirror:"
	mirrored      = " GLOB '" + RepositoryPrefix + "*'"
	notMirrored   = "r.id NOT" + mirrored
	// visibleInCheckout leaves out the mirrors that a checkout does not hold, and those that a memory of the
	// user's own says as well. It goes by the primary key, so that an index which served a query still covers it.
	visibleInCheckout = `r.pk NOT IN (SELECT m.pk FROM memories m WHERE m.id` + mirrored + ` AND (
		m.id NOT IN (SELECT j.value FROM settings s, json_each(s.value, '$.memories') j
			WHERE s.name = ?1 AND j.value IS NOT NULL)
		OR EXISTS (SELECT 1 FROM memories own INDEXED BY memories_by_text
			WHERE own.text_key = m.text_key AND own.id NOT` + mirrored + `
			AND own.project_id = m.project_id AND own.status = 'approved' AND own.files = m.files
			AND (own.level = m.level OR m.level <> 'critical'))))`
)

// Mirror is what the store holds of one checkout's files. Checkouts that say the same share the records.
type Mirror struct {
	// Stamp identifies the state of the checkout that was read. It is empty for one that never was.
	Stamp     string   `json:"stamp"`
	Memories  []string `json:"memories"`
	Proposals []string `json:"proposals"`
}

// MirrorStamp returns the stamp of the checkout whose top is root.
func (r *Reader) MirrorStamp(root string) (stamp string, err error) {
	err = r.row("SELECT coalesce((SELECT value ->> 'stamp' FROM settings WHERE name = ?), '')",
		mirrorSetting+root).Scan(&stamp)
	return stamp, err
}

// Mirrors returns every checkout's mirror, by its top folder.
func (r *Reader) Mirrors() (map[string]Mirror, error) {
	rows, err := collect(r, func(row *[2]string) []any { return []any{&row[0], &row[1]} },
		"SELECT name, value FROM settings WHERE name GLOB '"+mirrorSetting+"*'")
	mirrors := map[string]Mirror{}
	for _, row := range rows {
		var m Mirror
		if err := json.Unmarshal([]byte(row[1]), &m); err != nil {
			return nil, err
		}
		mirrors[strings.TrimPrefix(row[0], mirrorSetting)] = m
	}

	return mirrors, err
}

// PutMirror replaces a checkout's mirror; one without a stamp removes it. The memories and pending proposals that
// no checkout holds any longer go without history or tombstone, since git has them and may bring them back.
func (tx *Tx) PutMirror(root string, m Mirror) error {
	before, err := tx.Setting(mirrorSetting + root)
	if err != nil {
		return err
	}

	if m.Stamp == "" {
		err = tx.exec("DELETE FROM settings WHERE name = ?", mirrorSetting+root)
	} else {
		encoded, _ := json.Marshal(m) // strings always encode
		err = tx.SetSetting(mirrorSetting+root, string(encoded))
	}

	if err != nil || before == "" {
		return err
	}
	if err := tx.dropUnheld(KindMemory, "$.memories", StatusApproved, before); err != nil {
		return err
	}
	return tx.dropUnheld(KindProposal, "$.proposals", StatusPending, before)
}

// dropUnheld deletes the records that a checkout's earlier mirror listed, and that no mirror lists any longer. before
// is that mirror as JSON, and list the path of the ids in it.
func (tx *Tx) dropUnheld(kind Kind, list, status, before string) error {
	query := "SELECT id FROM " + kind.table().name + `
		WHERE +status = ?3 AND id IN (SELECT value FROM json_each(?1, ?2))
		AND id NOT IN (SELECT j.value FROM settings s, json_each(s.value, ?2) j
			WHERE s.name GLOB '` + mirrorSetting + `*' AND j.value IS NOT NULL)`
	ids, err := values[string](&tx.Reader, query, before, list, status)

	for _, id := range ids {
		if err := tx.delete(kind, id); err != nil {
			return err
		}
	}
	return err
}
