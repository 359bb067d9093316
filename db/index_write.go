package db

import (
	"hash/crc64"
	"math/rand/v2"
	"sync"

	"agent-kernel/internal/text/analysis"
)

// analysed is one document's text as the index needs it.
type analysed struct {
	terms  string
	length int
	digest int64
}

var digestTable = sync.OnceValue(func() *crc64.Table { return crc64.MakeTable(crc64.ECMA) })

func analyse(record searchable, parts []string) []analysed {
	if parts == nil {
		parts = []string{""}
	}

	analyser := analysis.Get()
	defer analyser.Release()

	documents := make([]analysed, len(parts))
	for i, body := range parts {
		d := &documents[i]
		d.terms, d.length = analyser.Stream(record.searchText(body, i))
		d.digest = int64(crc64.Checksum([]byte(d.terms), digestTable()))
	}
	return documents
}

// indexChanges is what a transaction still owes the index.
type indexChanges struct {
	// FTS5 writes a segment whenever another statement opens a savepoint, so its
	// rows are held back and inserted in runs.
	pending      []IndexEntry
	pendingBytes int
	removed      []int64
	totals       map[Kind]Totals
}

// IndexEntry is a document as the indexes hold it.
type IndexEntry struct {
	Kind Kind
	Seq  int64
	// Terms are separated by spaces. Length counts the words that carry meaning.
	Terms  string
	Length int
}

const maxPendingBytes = 8 << 20

func (c *indexChanges) count(kind Kind, documents, length int) {
	if c.totals == nil {
		c.totals = map[Kind]Totals{}
	}
	t := c.totals[kind]
	c.totals[kind] = Totals{Documents: t.Documents + documents, Length: t.Length + length}
}

// putDocuments makes documents the record's documents, leaving unchanged ones as they are.
func (tx *Tx) putDocuments(kind Kind, pk int64, documents []analysed, existed bool) error {
	unchanged := make([]bool, len(documents))
	if existed {
		type stored struct {
			seq, digest  int64
			part, length int
		}

		old, err := collect(&tx.Reader, func(s *stored) []any { return []any{&s.seq, &s.digest, &s.part, &s.length} },
			"SELECT seq, digest, part, length FROM documents WHERE kind = ? AND record = ?", kind, pk)
		if err != nil {
			return err
		}

		for _, s := range old {
			if s.part < len(documents) && documents[s.part].digest == s.digest {
				unchanged[s.part] = true
			} else if err := tx.removeDocument(kind, s.seq, s.length); err != nil {
				return err
			}
		}
	}

	for part, d := range documents {
		if unchanged[part] {
			continue
		}

		seq, err := tx.insert("INSERT INTO documents (kind, record, part, length, digest) VALUES (?, ?, ?, ?, ?)",
			kind, pk, part, d.length, d.digest)
		if err != nil {
			return err
		}

		tx.index.count(kind, 1, d.length)
		entry := IndexEntry{kind, seq, d.terms, d.length}
		tx.index.pending = append(tx.index.pending, entry)
		if tx.OnIndex != nil {
			tx.OnIndex(entry)
		}
		tx.index.pendingBytes += len(d.terms)
	}

	if tx.index.pendingBytes > maxPendingBytes {
		return tx.flushTerms()
	}
	return nil
}

func (tx *Tx) removeDocument(kind Kind, seq int64, length int) error {
	if pending := tx.index.pending; len(pending) > 0 && seq >= pending[0].Seq {
		if err := tx.flushTerms(); err != nil {
			return err
		}
	}

	tx.index.count(kind, -1, -length)
	tx.index.removed = append(tx.index.removed, seq)
	if err := tx.exec("DELETE FROM "+ftsTable(kind)+" WHERE rowid = ?", seq); err != nil {
		return err
	}
	return tx.exec("DELETE FROM documents WHERE seq = ?", seq)
}

func ftsTable(kind Kind) string { return string(kind) + "_fts" }

func (tx *Tx) flushTerms() error {
	for _, row := range tx.index.pending {
		query := "INSERT INTO " + ftsTable(row.Kind) + " (rowid, terms) VALUES (?, ?)"
		if err := tx.exec(query, row.Seq, row.Terms); err != nil {
			return err
		}
	}

	clear(tx.index.pending)
	tx.index.pending = tx.index.pending[:0]
	tx.index.pendingBytes = 0
	return nil
}

// FlushIndex brings the search index and the Mark up to the writes so far. Committing does so too.
func (tx *Tx) FlushIndex() error {
	if tx.index.totals == nil {
		return nil
	}
	defer func() { tx.index = indexChanges{} }()

	if err := tx.flushTerms(); err != nil {
		return err
	}

	for kind, change := range tx.index.totals {
		if err := tx.exec(`INSERT INTO document_totals (kind, documents, length) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET documents = documents + excluded.documents, length = length + excluded.length`,
			kind, change.Documents, change.Length); err != nil {
			return err
		}
	}

	mark, err := tx.insert("INSERT INTO marks (stamp, last_seq) "+
		"VALUES (?, coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'documents'), 0))", rand.Int64())
	if err != nil {
		return err
	}
	return tx.exec("INSERT INTO removed_documents (mark, seq) SELECT ?, value FROM json_each(?)", mark,
		jsonList(tx.index.removed))
}

// Reindex derives terms and signatures anew from the records. Every Bleve
// generation built before it becomes invalid.
func (tx *Tx) Reindex() error {
	tx.index = indexChanges{}
	for _, name := range []string{"documents", "document_totals", "marks", "removed_documents", "record_files", "bans"} {
		if err := tx.exec("DELETE FROM " + name); err != nil {
			return err
		}
	}

	for _, kind := range SearchableKinds() {
		fts := ftsTable(kind)
		if err := tx.exec("INSERT INTO " + fts + " (" + fts + ") VALUES ('delete-all')"); err != nil {
			return err
		}

		ids, err := values[string](&tx.Reader, "SELECT id FROM "+kind.table().name+" ORDER BY pk")
		if err != nil {
			return err
		}

		for _, id := range ids {
			record, err := tx.Get(kind, id)
			if err == nil {
				err = tx.Put(record)
			}
			if err != nil {
				return err
			}
		}
	}

	return tx.SetSetting(analyserSetting, analyserVersion())
}
