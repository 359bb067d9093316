package db

import "fmt"

// Health is what Check found. A sound store has neither kind of problem.
type Health struct {
	// Damage is harm to the database or its records.
	Damage []string
	// Drift is where the FTS5 index disagrees with the records. Reindex mends it.
	Drift []string
}

// Check reads the whole database to verify it.
func (r *Reader) Check() (h Health, err error) {
	h.Damage, err = values[string](r, `SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok'
		UNION ALL SELECT 'a row of ' || "table" || ' refers to a missing row of ' || parent
		FROM pragma_foreign_key_check LIMIT 20`)
	if err != nil {
		return h, err
	}

	for _, kind := range Kinds() {
		t := kind.table()
		if err := r.exec("SELECT " + t.selected + " FROM " + t.name + " r LIMIT 0"); err != nil {
			h.Damage = append(h.Damage, fmt.Sprintf("table %s: %v", t.name, err))
		}
	}

	for _, kind := range SearchableKinds() {
		texts := "SELECT pk, 0 FROM " + kind.table().name
		if kind == KindEpisode {
			texts = "SELECT episode, part FROM episode_parts"
		}

		const documents = "SELECT record, part FROM documents WHERE kind = ?1"
		const seqs = "SELECT seq FROM documents WHERE kind = ?1"
		rows := "SELECT rowid FROM " + ftsTable(kind)
		query := "SELECT " + countExcept(texts, documents) + " + " + countExcept(documents, texts) +
			" + " + countExcept(seqs, rows) + " + " + countExcept(rows, seqs)

		var differences int
		if err := r.row(query, kind).Scan(&differences); err != nil {
			return h, err
		}
		if differences > 0 {
			h.Drift = append(h.Drift, fmt.Sprintf("%s: the index and the table differ in %d places",
				kind.table().name, differences))
		}
	}

	return h, nil
}

func countExcept(these, those string) string {
	return "(SELECT count(*) FROM (" + these + " EXCEPT " + those + "))"
}
