package bleveindex

import (
	"strconv"
	"strings"

	index "github.com/blevesearch/bleve_index_api"

	"agent-kernel/db"
	"agent-kernel/internal/text/analysis"
)

// document hands Bleve terms that our analyser has made already. Its id is the
// document's Seq. Its one field is named after the record's kind, so that each
// kind has its own posting lists and frequencies.
type document struct {
	id       string
	key, own field
}

func documentID(seq int64) string { return strconv.FormatInt(seq, 10) }

// termCounter makes documents. One goroutine uses it at a time.
type termCounter struct {
	// shared[n] stands for any term that occurs n times. Bleve takes the term from
	// the map's key and only reads the rest, so millions of allocations are saved.
	shared []*index.TokenFreq
}

func (c *termCounter) frequency(count int) *index.TokenFreq {
	for len(c.shared) <= count {
		f := new(index.TokenFreq)
		f.SetFrequency(len(c.shared))
		c.shared = append(c.shared, f)
	}
	return c.shared[count]
}

func (c *termCounter) document(d db.IndexEntry) *document {
	const usualDistinctTerms = 400

	terms := make(index.TokenFrequencies, min(d.Length, usualDistinctTerms))
	once := c.frequency(1)
	for term := range strings.SplitSeq(d.Terms, " ") {
		if term == "" || analysis.IsStopTerm(term) {
			continue
		}
		if known := terms[term]; known == nil {
			terms[term] = once
		} else {
			terms[term] = c.frequency(known.Frequency() + 1)
		}
	}

	id := documentID(d.Seq)
	return &document{
		id:  id,
		key: field{"_id", []byte(id), index.IndexField | index.StoreField, 1, index.TokenFrequencies{id: once}},
		own: field{string(d.Kind), nil, index.IndexField, max(d.Length, 1), terms},
	}
}

func (d *document) ID() string { return d.id }
func (d *document) VisitFields(visit index.FieldVisitor) {
	visit(&d.key)
	visit(&d.own)
}
func (*document) Size() int                                  { return 0 }
func (*document) VisitComposite(index.CompositeFieldVisitor) {}
func (*document) HasComposite() bool                         { return false }
func (*document) NumPlainTextBytes() uint64                  { return 0 }
func (*document) AddIDField()                                {}
func (*document) StoredFieldsBytes() uint64                  { return 0 }
func (*document) Indexed() bool                              { return true }

type field struct {
	name    string
	value   []byte
	options index.FieldIndexingOptions
	length  int
	terms   index.TokenFrequencies
}

func (f *field) Name() string                                     { return f.name }
func (f *field) Value() []byte                                    { return f.value }
func (f *field) Options() index.FieldIndexingOptions              { return f.options }
func (f *field) AnalyzedLength() int                              { return f.length }
func (f *field) AnalyzedTokenFrequencies() index.TokenFrequencies { return f.terms }
func (*field) ArrayPositions() []uint64                           { return nil }
func (*field) EncodedFieldType() byte                             { return 't' }
func (*field) Analyze()                                           {}
func (*field) NumPlainTextBytes() uint64                          { return 0 }
