package search

import (
	"path"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/filepattern"
	"agent-kernel/internal/text/analysis"
	"agent-kernel/internal/text/errorlog"
)

const (
	// maxConcepts bounds the work that a pasted document causes. Its start counts most.
	maxConcepts = 256
	// longQueryBytes is where a query is taken for a log, to be read by its errors.
	longQueryBytes = 16 << 10
)

// query is a query's text, analysed.
type query struct {
	text     string
	concepts []concept
	// pairs holds the concepts that follow each other in the query.
	pairs map[[2]int]bool
	// phrases are the folded texts in double quotes. If exact, the only one must be present.
	phrases []string
	exact   bool
	// words are the query's terms in order, stop words included.
	words []string
	// onlyStopWords is set when the concepts are stop words, for want of any other.
	onlyStopWords bool
	periods       []period
}

// concept is one thing that a query asks for: a word, with the other terms that count as it.
type concept struct {
	word          string // as it was typed, folded
	joined, light bool
	// file is set for the name of a file that the work is about.
	file   bool
	weight float64
	forms  []form // the word's own term first
}

// form is a term that counts as a concept, at a share of its worth.
type form struct {
	term   string
	share  float64
	origin string // for explanations; empty for the word itself
}

func checkQuerySize(text string) error {
	if len(text) > MaxQueryBytes {
		return fault.Invalidf("the query is %d MiB, and the limit is %d MiB: pass the part with the error",
			len(text)>>20, MaxQueryBytes>>20)
	}
	return nil
}

func (r *run) parseQuery(text string) *query {
	if len(text) > longQueryBytes {
		text = errorlog.Excerpt(text, longQueryBytes)
	}

	q := &query{text: strings.TrimSpace(text), pairs: map[[2]int]bool{}, periods: periodsIn(text, r.now)}
	q.findPhrases(text)
	q.findConcepts(r.analyser, text, false)
	q.onlyStopWords = len(q.concepts) == 0
	if q.onlyStopWords {
		q.findConcepts(r.analyser, text, true)
	}

	q.addSynonyms(r.analyser, r.synonyms)
	return q
}

func (q *query) findPhrases(text string) {
	const maxPhrases = 8
	pieces := strings.Split(strings.NewReplacer("“", `"`, "”", `"`).Replace(strings.TrimSpace(text)), `"`)
	for i := 1; i < len(pieces)-1 && len(q.phrases) < maxPhrases; i += 2 {
		if phrase := analysis.Fold(pieces[i]); phrase != "" {
			q.phrases = append(q.phrases, phrase)
		}
	}
	q.exact = len(pieces) == 3 && pieces[0] == "" && pieces[2] == "" && len(q.phrases) == 1
}

func (q *query) findConcepts(analyser *analysis.Analyser, text string, stopWords bool) {
	known := map[string]int{}
	previous := -1
	titleEnd := strings.IndexByte(text, '\n')
	q.words = nil

	analyser.Scan(text, func(t analysis.Token) {
		term := analyser.Term(t)
		if t.Role != analysis.Joined {
			q.words = append(q.words, term)
		}
		if t.Role == analysis.Stop && !stopWords {
			return
		}

		i, ok := known[term]
		if !ok {
			i = len(q.concepts)
			if i == maxConcepts {
				return
			}

			known[term] = i
			q.concepts = append(q.concepts, concept{
				word:   string(t.Folded),
				joined: t.Role == analysis.Joined,
				light:  isLightWord(string(t.Folded)),
				forms:  []form{{term: term, share: 1}},
			})
		}

		weight := 1.0
		if t.Start < titleEnd {
			weight = titleWeight
		}
		if t.Role == analysis.Joined {
			weight *= joinedWeight
		}

		q.concepts[i].weight += weight
		if t.Role != analysis.Joined {
			if previous >= 0 && previous != i {
				q.pairs[[2]int{previous, i}] = true
			}
			previous = i
		}
	})
}

func (q *query) addSynonyms(analyser *analysis.Analyser, synonyms []db.Synonym) {
	meaningful := func(text string) []string { return slices.DeleteFunc(analyser.Words(text), analysis.IsStopTerm) }
	asked := slices.DeleteFunc(slices.Clone(q.words), analysis.IsStopTerm)
	for _, s := range synonyms {
		word := meaningful(s.Word)
		meaning := meaningful(s.Meaning)
		for _, way := range [][2][]string{{word, meaning}, {meaning, word}} {
			if !containsRun(asked, way[0]) {
				continue
			}
			for i := range q.concepts {
				if c := &q.concepts[i]; slices.Contains(way[0], c.forms[0].term) {
					for _, term := range way[1] {
						c.addForm(form{term, synonymShare / float64(len(way[1])), "synonym"})
					}
				}
			}
		}
	}
}

// addFiles makes a concept of each file's whole name, for the records that mention it in their text.
func (q *query) addFiles(analyser *analysis.Analyser, files []string) {
	for _, file := range files[:min(len(files), maxConcepts)] {
		name := path.Base(filepattern.Clean(file))
		if stem, _, _ := strings.Cut(name, "."); slices.Contains([]string{"index", "main", "mod", "__init__"}, stem) {
			name = file // every folder has one
		}

		var whole string // the last token spans the others
		analyser.Scan(name, func(t analysis.Token) { whole = analyser.Term(t) })
		if i := slices.IndexFunc(q.concepts, func(c concept) bool { return c.forms[0].term == whole }); i >= 0 {
			q.concepts[i].file = true
		} else if whole != "" && !analysis.IsStopTerm(whole) && !filepattern.IsGlob(name) {
			q.concepts = append(q.concepts, concept{
				word:   name,
				joined: true,
				file:   true,
				weight: joinedWeight,
				forms:  []form{{term: whole, share: 1}},
			})
			q.onlyStopWords = q.onlyStopWords && len(q.words) > 0
		}
	}
}

func (c *concept) addForm(f form) {
	if !slices.ContainsFunc(c.forms, func(known form) bool { return known.term == f.term }) {
		c.forms = append(c.forms, f)
	}
}

func containsRun(words, run []string) bool {
	for i := 0; len(run) > 0 && i+len(run) <= len(words); i++ {
		if slices.Equal(words[i:i+len(run)], run) {
			return true
		}
	}
	return false
}
