package db

import (
	"database/sql"
	"errors"
	"strings"
)

// Document is the unit that is searched: a memory, proposal or lesson, or one part of an episode.
type Document struct {
	// Seq is never reused, and changes whenever the text does.
	Seq int64
	// Length counts the words of Text that carry meaning.
	Length int
	// Record is the whole record, except that an episode's Text is only this part.
	Record Record
	Part   int
	// Text is everything that is searched: the record's text with its title, tags and files.
	Text string
}

// DocumentOf returns the document that a memory, a proposal or a lesson would have if it were stored as it is.
func DocumentOf(record Record) Document {
	text := record.(searchable).searchText("", 0)
	return Document{Record: record, Text: text, Length: len(strings.Fields(text))}
}

// Totals sums up the documents of one kind.
type Totals struct{ Documents, Length int }

// Exceeds reports whether there are more documents, or more words, than a limit has.
func (t Totals) Exceeds(limit Totals) bool {
	return t.Documents > limit.Documents || t.Length > limit.Length
}

// SumOf adds up the totals of several kinds.
func SumOf(byKind map[Kind]Totals) (sum Totals) {
	for _, t := range byKind {
		sum.Documents += t.Documents
		sum.Length += t.Length
	}
	return sum
}

// Mark is a point in the history of the store's documents.
type Mark struct {
	Number int64 `json:"number"`
	// Stamp is random, and tells this mark from the same Number in another or a restored store.
	Stamp int64 `json:"stamp"`
	// LastSeq is the highest Seq given out so far.
	LastSeq int64 `json:"lastSeq"`
}

// Posting says how often a document holds a term.
type Posting struct {
	Seq           int64
	Count, Length int
}

// Totals returns the size of one kind's collection.
func (r *Reader) Totals(kind Kind) (t Totals, err error) {
	err = r.row("SELECT coalesce(sum(documents), 0), coalesce(sum(length), 0) FROM document_totals WHERE kind = ?",
		kind).Scan(&t.Documents, &t.Length)
	return t, err
}

// Mark returns the latest mark. It is zero for a store that never had a document.
func (r *Reader) Mark() (m Mark, err error) {
	const query = "SELECT mark, stamp, last_seq FROM marks ORDER BY mark DESC LIMIT 1"
	err = r.row(query).Scan(&m.Number, &m.Stamp, &m.LastSeq)
	if errors.Is(err, sql.ErrNoRows) {
		return Mark{}, nil
	}
	return m, err
}

// HasMark reports whether a mark lies in this store's past.
func (r *Reader) HasMark(m Mark) (has bool, err error) {
	err = r.row("SELECT EXISTS (SELECT 1 FROM marks WHERE mark = ? AND stamp = ?)", m.Number, m.Stamp).Scan(&has)
	return has, err
}

// AddedSince sums up, by kind, the documents that came after a mark and are still there.
func (r *Reader) AddedSince(m Mark) (map[Kind]Totals, error) {
	query := "SELECT kind, documents, length FROM document_totals"
	var args []any
	if m.LastSeq > 0 {
		query = "SELECT kind, count(*), sum(length) FROM documents NOT INDEXED WHERE seq > ? GROUP BY kind"
		args = []any{m.LastSeq}
	}

	added := map[Kind]Totals{}
	err := r.eachRow(query, args, func(rows *sql.Rows) error {
		var kind Kind
		var t Totals
		err := rows.Scan(&kind, &t.Documents, &t.Length)
		added[kind] = t
		return err
	})
	return added, err
}

// AllAddedSince is AddedSince for all kinds together.
func (r *Reader) AllAddedSince(m Mark) (Totals, error) {
	added, err := r.AddedSince(m)
	return SumOf(added), err
}

// RemovedSince returns the documents that existed at a mark and are now gone.
func (r *Reader) RemovedSince(m Mark) ([]int64, error) {
	return values[int64](r, "SELECT seq FROM removed_documents WHERE mark > ? AND seq <= ?", m.Number, m.LastSeq)
}

// EachDocument streams, in order of Seq, the documents of a kind that came after a mark.
func (r *Reader) EachDocument(kind Kind, after Mark, visit func(Document) error) error {
	return r.documents(kind, "documents d NOT INDEXED", "d.seq > ? ORDER BY d.seq", []any{after.LastSeq}, visit)
}

// Documents loads those of the given documents that still exist and pass the filter, in no order.
func (r *Reader) Documents(kind Kind, seqs []int64, filter Filter) ([]Document, error) {
	where, args, err := r.conditions(kind, filter)
	if err != nil {
		return nil, err
	}

	loaded := make([]Document, 0, len(seqs))
	err = r.documents(kind, "json_each(?) wanted CROSS JOIN documents d ON d.seq = wanted.value", where,
		append([]any{jsonList(seqs)}, args...), func(d Document) error {
			loaded = append(loaded, d)
			return nil
		})
	return loaded, err
}

func (r *Reader) documents(kind Kind, from, where string, args []any, visit func(Document) error) error {
	t := kind.table()
	body := "''"
	if kind == KindEpisode {
		body = "(SELECT text FROM episode_parts WHERE episode = r.pk AND part = d.part)"
	}

	query := "SELECT d.seq, d.length, d.part, " + body + ", " + t.selected + " FROM " + from +
		" CROSS JOIN " + t.name + " r ON r.pk = d.record WHERE d.kind = '" + string(kind) + "' AND " + where
	return r.eachRow(query, args, func(rows *sql.Rows) (err error) {
		var d Document
		var body string
		if d.Record, err = scanRecord(kind, rows, &d.Seq, &d.Length, &d.Part, &body); err != nil {
			return err
		}
		if episode, ok := d.Record.(*Episode); ok {
			episode.Text = body
		}
		d.Text = d.Record.(searchable).searchText(body, d.Part)
		return visit(d)
	})
}

// Passing returns the first documents of the records that pass a filter, newest first, up to its Limit.
func (r *Reader) Passing(kind Kind, filter Filter) ([]int64, error) {
	return r.passing(kind, filter, " ORDER BY "+dateColumn(kind)+" DESC")
}

// PassingIfFew is Passing for all of the records, in no order. If there are more than most it returns none,
// without having looked at the rest.
func (r *Reader) PassingIfFew(kind Kind, filter Filter, most int) (seqs []int64, areFew bool, err error) {
	filter.Limit = most + 1
	seqs, err = r.passing(kind, filter, "")
	if err != nil || len(seqs) > most {
		return nil, false, err
	}
	return seqs, true, nil
}

func (r *Reader) passing(kind Kind, filter Filter, order string) ([]int64, error) {
	where, args, err := r.conditions(kind, filter)
	if err != nil {
		return nil, err
	}

	query := "SELECT d.seq FROM " + kind.table().name + " r" +
		" CROSS JOIN documents d ON d.kind = '" + string(kind) + "' AND d.record = r.pk AND d.part = 0" +
		" WHERE " + where + order + " LIMIT ?"
	return values[int64](r, query, append(args, filter.Limit)...)
}

// Postings returns, from FTS5, every document of a kind that holds a term. Its
// cost grows with the whole collection: see RecentPostings.
func (r *Reader) Postings(kind Kind, term string) ([]Posting, error) {
	return collect(r, scanPosting, "SELECT t.doc, t.n, d.length FROM (SELECT doc, count(*) n FROM "+string(kind)+
		"_terms WHERE term = ? GROUP BY doc) t CROSS JOIN documents d ON d.seq = t.doc", term)
}

// RecentPostings returns, from FTS5, the documents after a mark that hold a run
// of terms. It does not count: Count is always 1.
func (r *Reader) RecentPostings(kind Kind, after Mark, terms ...string) ([]Posting, error) {
	fts := ftsTable(kind)
	// Terms hold no quotes, but nothing that reaches MATCH may ever be syntax.
	phrase := `"` + strings.ReplaceAll(strings.Join(terms, " "), `"`, `""`) + `"`
	query := "SELECT d.seq, 1, d.length FROM " + fts + " CROSS JOIN documents d ON d.seq = " + fts + ".rowid" +
		" WHERE " + fts + " MATCH ? AND " + fts + ".rowid > ?"
	return collect(r, scanPosting, query, phrase, after.LastSeq)
}

func scanPosting(p *Posting) []any { return []any{&p.Seq, &p.Count, &p.Length} }

// TermsWithPrefix returns the terms of a kind that start with prefix, from FTS5.
func (r *Reader) TermsWithPrefix(kind Kind, prefix string) ([]string, error) {
	return values[string](r, "SELECT DISTINCT term FROM "+string(kind)+"_terms WHERE term >= ? AND term <= ?", prefix,
		prefix+"\U0010FFFF")
}
