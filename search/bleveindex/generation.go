package bleveindex

import (
	"context"
	"errors"
	"math"
	"strconv"

	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"

	"agent-kernel/db"
)

// generation implements search.Generation. It reads posting lists directly,
// because the pipeline has its own scoring and Bleve's searchers cost several times more.
type generation struct {
	folder   string
	mark     db.Mark
	index    index.Index
	snapshot *scorch.IndexSnapshot
}

func openGeneration(folder string, m manifest) (*generation, error) {
	g := &generation{folder: folder, mark: m.Mark}
	err := shielded(folder, func() (err error) {
		if g.index, err = openScorch(map[string]any{
			"path":         folder,
			"read_only":    true,
			"bolt_timeout": "100ms",
		}, nil); err != nil {
			return err
		}

		if g.snapshot, err = snapshotOf(g.index); err != nil {
			return errors.Join(err, g.index.Close())
		}

		// Bleve opens as empty, with no error, when a segment is removed just before it gets there.
		if len(g.snapshot.Segments()) == 0 {
			return errors.Join(errors.New("its segments are missing"), g.Close())
		}
		return nil
	})

	return g, err
}

func openScorch(config map[string]any, queue *index.AnalysisQueue) (index.Index, error) {
	opened, err := scorch.NewScorch(scorch.Name, config, queue)
	if err != nil {
		return nil, err
	}
	return opened, opened.Open()
}

func snapshotOf(opened index.Index) (*scorch.IndexSnapshot, error) {
	reader, err := opened.Reader()
	if err != nil {
		return nil, err
	}
	return reader.(*scorch.IndexSnapshot), nil
}

func (g *generation) Mark() db.Mark { return g.mark }

func (g *generation) Close() error { return errors.Join(g.snapshot.Close(), g.index.Close()) }

func (g *generation) Slots() (slots int) {
	for _, segment := range g.snapshot.Segments() {
		slots += int(segment.FullSize())
	}
	return slots
}

func (g *generation) withTerm(kind db.Kind, term string, counts bool, read func(index.TermFieldReader) error) error {
	return shielded(g.folder, func() error {
		reader, err := g.snapshot.TermFieldReader(context.Background(), []byte(term), string(kind), counts, counts,
			false)
		if err != nil {
			return err
		}
		defer reader.Close()
		return read(reader)
	})
}

func (g *generation) Frequency(kind db.Kind, term string) (documents int, err error) {
	err = g.withTerm(kind, term, false, func(reader index.TermFieldReader) error {
		documents = int(reader.Count())
		return nil
	})
	return documents, err
}

func (g *generation) Postings(kind db.Kind, term string, visit func(slot, count, length int)) error {
	return g.withTerm(kind, term, true, func(reader index.TermFieldReader) error {
		var reused index.TermFieldDoc
		for {
			hit, err := reader.Next(&reused)
			if hit == nil || err != nil {
				return err
			}
			// Bleve reports a field's length as its norm, 1/sqrt(length).
			visit(int(hit.ID.Value()), int(hit.Freq), int(math.Round(1/(hit.Norm*hit.Norm))))
		}
	})
}

func (g *generation) Seq(slot int) (seq int64, err error) {
	err = shielded(g.folder, func() error {
		id, err := g.snapshot.ExternalID(index.NewIndexInternalID(nil, uint64(slot)))
		if err == nil {
			seq, err = strconv.ParseInt(id, 10, 64)
		}
		return err
	})
	return seq, err
}

func (g *generation) Near(kind db.Kind, term string, edits int) (terms []string, err error) {
	err = shielded(g.folder, func() error {
		dictionary, err := g.snapshot.FieldDictFuzzy(string(kind), term, edits, "")
		if err != nil {
			return err
		}
		defer dictionary.Close()

		for {
			entry, err := dictionary.Next()
			if entry == nil || err != nil {
				return err
			}
			terms = append(terms, entry.Term)
		}
	})
	return terms, err
}
