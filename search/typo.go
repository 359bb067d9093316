package search

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/text/analysis"
	"agent-kernel/internal/text/spelling"
)

const (
	// Typos are made in typed questions. Unknown words in a longer text are just unknown.
	maxTypedConcepts = 32
	maxTypos         = 4
	// One edit turns a shorter word into too many others. Two need a longer one still.
	minTypoLetters    = 5
	minTwoEditLetters = 8
	// maxScannedWords is how much recent text is read for its words, before FTS5's term list is the quicker way.
	maxScannedWords = 60_000
)

// correctTypos gives each word that no document holds the known terms nearest to it.
func (r *run) correctTypos(q *query, kinds []db.Kind) error {
	if q.exact || q.onlyStopWords || len(q.concepts) > maxTypedConcepts {
		return nil
	}

	recentTerms := map[db.Kind][]string{}
	tried := 0
	for i := range q.concepts {
		c := &q.concepts[i]
		if c.joined || c.light || len(c.forms) > 1 || utf8.RuneCountInString(c.word) < minTypoLetters ||
			strings.ContainsFunc(c.word, unicode.IsDigit) {
			continue
		}

		known, err := r.knownAnywhere(c.forms[0].term)
		if err != nil {
			return err
		}
		if known {
			continue
		}

		tried++
		if tried > maxTypos {
			break
		}

		for _, kind := range kinds {
			near, err := r.nearTerms(kind, c, recentTerms)
			if err != nil {
				return err
			}
			for _, term := range near {
				c.addForm(form{term, typoShare, "typo"})
			}
		}
	}

	return nil
}

func (r *run) knownAnywhere(term string) (bool, error) {
	for _, kind := range db.SearchableKinds() {
		if n, err := r.frequency(kind, term); n > 0 || err != nil {
			return n > 0, err
		}
	}
	return false, nil
}

// nearTerms returns the few terms of a kind that are fewest edits from a concept's.
func (r *run) nearTerms(kind db.Kind, c *concept, recentTerms map[db.Kind][]string) ([]string, error) {
	const most = 3

	term := c.forms[0].term
	edits := 1
	if utf8.RuneCountInString(term) >= minTwoEditLetters {
		edits = 2
	}

	terms, err := r.recentTerms(kind, term, recentTerms)
	if err != nil {
		return nil, err
	}

	if r.generation != nil {
		bulk, err := r.generation.Near(kind, term, edits)
		if err != nil {
			return nil, fromIndex(err)
		}
		terms = slices.Concat(terms, bulk)
	}

	var nearest []string
	for _, other := range terms {
		// Slips seldom hit the first letter, while other words often differ only there.
		if other[0] != term[0] || analysis.IsStopTerm(other) || len(other) < minTypoLetters-1 {
			continue
		}
		if distance := spelling.Distance(term, other, edits); distance < edits {
			nearest = []string{other}
			edits = distance
		} else if distance == edits {
			nearest = append(nearest, other)
		}
	}

	if len(nearest) == 0 {
		return r.knownStem(kind, c.word)
	}

	slices.Sort(nearest)
	nearest = slices.Compact(nearest)
	return nearest[:min(len(nearest), most)], nil
}

// knownStem handles a slip in a word's ending, which keeps the stemmer from
// removing it: "deploymnet" starts with the known term "deploy".
func (r *run) knownStem(kind db.Kind, word string) ([]string, error) {
	const longestEnding = 5
	for n := len(word) - 1; n >= max(len(word)-longestEnding, minTypoLetters); n-- {
		if documents, err := r.frequency(kind, word[:n]); documents > 0 || err != nil {
			return []string{word[:n]}, err
		}
	}
	return nil, nil
}

// recentTerms returns terms of the documents that only FTS5 has, among them all that start as term does.
func (r *run) recentTerms(kind db.Kind, term string, scanned map[db.Kind][]string) ([]string, error) {
	if terms, ok := scanned[kind]; ok || r.recent[kind].Documents == 0 {
		return terms, nil
	}

	if r.recent[kind].Length > maxScannedWords {
		_, size := utf8.DecodeRuneInString(term)
		return r.reader.TermsWithPrefix(kind, term[:size])
	}

	seen := map[string]bool{}
	err := r.reader.EachDocument(kind, r.mark, func(d db.Document) error {
		r.analyser.Scan(d.Text, func(t analysis.Token) {
			if t.Role != analysis.Stop {
				seen[r.analyser.Term(t)] = true
			}
		})
		return nil
	})

	scanned[kind] = slices.Collect(maps.Keys(seen))
	return scanned[kind], err
}
