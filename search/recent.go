package search

import (
	"strings"

	"agent-kernel/db"
)

// fewRecentWords is how much new text is quicker to read than to look up. FTS5 has to seek past all the older
// documents for each term.
const fewRecentWords = 8000

// recentText is a document that the generation does not have, as its terms between spaces.
type recentText struct {
	posting db.Posting
	terms   string
}

// readRecentPostings finds the documents with a term by reading all that were saved after the generation.
func (r *run) readRecentPostings(kind db.Kind, term string) (postings []db.Posting, err error) {
	texts, isRead := r.recentTexts[kind]
	if !isRead {
		err = r.reader.EachDocument(kind, r.mark, func(d db.Document) error {
			terms, _ := r.analyser.Stream(d.Text)
			texts = append(texts, recentText{db.Posting{Seq: d.Seq, Count: 1, Length: d.Length}, " " + terms})
			return nil
		})
		r.recentTexts[kind] = texts
	}

	for _, text := range texts {
		if strings.Contains(text.terms, " "+term+" ") {
			postings = append(postings, text.posting)
		}
	}
	return postings, err
}
