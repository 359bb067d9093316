package bleveindex

import (
	"strconv"

	index "github.com/blevesearch/bleve_index_api"

	"agent-kernel/db"
	"agent-kernel/internal/analysis"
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
	analyser *analysis.Analyser
	counts   map[string]int
	// shared[n] stands for any term that occurs n times. Bleve takes the term from
	// the map's key and only reads the rest, so millions of allocations are saved.
	shared map[int]*index.TokenFreq
}

func newTermCounter() *termCounter {
	return &termCounter{analysis.Get(), map[string]int{}, map[int]*index.TokenFreq{}}
}

func (c *termCounter) frequency(count int) *index.TokenFreq {
	f, ok := c.shared[count]
	if !ok {
		f = new(index.TokenFreq)
		f.SetFrequency(count)
		c.shared[count] = f
	}
	return f
}

func (c *termCounter) document(d db.Document) *document {
	clear(c.counts)
	c.analyser.Scan(d.Text, func(t analysis.Token) {
		if t.Role != analysis.Stop {
			c.counts[c.analyser.Term(t)]++
		}
	})
	terms := make(index.TokenFrequencies, len(c.counts))
	for term, count := range c.counts {
		terms[term] = c.frequency(count)
	}
	id := documentID(d.Seq)
	return &document{
		id:  id,
		key: field{"_id", []byte(id), index.IndexField | index.StoreField, 1, index.TokenFrequencies{id: c.frequency(1)}},
		own: field{string(d.Record.Kind()), nil, index.IndexField, max(d.Length, 1), terms},
	}
}

func (d *document) ID() string                               { return d.id }
func (d *document) VisitFields(visit index.FieldVisitor)     { visit(&d.key); visit(&d.own) }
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
