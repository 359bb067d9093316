// Package analysis turns text into search terms. Indexing and queries share it,
// so the two cannot disagree.
//
// Text is read as a sequence of words: runs of letters or digits, with
// identifiers split at case changes and scripts without spaces cut into
// overlapping pairs. Beside that sequence come joined forms (whole identifiers,
// file names, paths and versions), so that both the pieces and the whole match.
// Words are folded to lower case without accents, and English ones are stemmed.
package analysis

import (
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// Version must rise whenever any text would give other terms. Stores then
// rebuild their indexes.
const Version = 1

// Role says what part a token plays in its text.
type Role uint8

const (
	// Word is a word that carries meaning.
	Word Role = iota
	// Stop is a function word. It counts in phrases, and in queries that have nothing else.
	Stop
	// Joined stands beside the sequence of words: a whole identifier, path or
	// version, or a single character of a run that was cut into pairs.
	Joined
)

// Token is one word or joined form.
type Token struct {
	// Folded is the token before stemming. It is valid only during the call that receives it.
	Folded     []byte
	Role       Role
	Start, End int // byte offsets in the text
}

// stopMark keeps a stop word apart from an equal stem ("will" and "willing").
const stopMark = "_"

// longestStemmed is more than any English word has. A longer one is a run of words or a blob.
const longestStemmed = 24

// Analyser holds buffers and a stem cache. One goroutine uses it at a time.
type Analyser struct {
	scanner scanner
	terms   termCache
	stemmer *snowballstem.Env
}

// idle is not a sync.Pool, which would lose the caches at every garbage collection.
var idle = make(chan *Analyser, 8)

// Get returns an analyser, with a warm cache if one was released earlier.
func Get() *Analyser {
	select {
	case a := <-idle:
		return a
	default:
		return &Analyser{stemmer: snowballstem.NewEnv("")}
	}
}

// Release hands the analyser to the next caller of Get.
func (a *Analyser) Release() {
	select {
	case idle <- a:
	default:
	}
}

// Scan calls visit for each token of text. Words come in order; a joined form
// follows its last word.
func (a *Analyser) Scan(text string, visit func(Token)) { a.scanner.scan(text, visit) }

// Term returns what the indexes hold for a token. It starts with the token's
// first byte, which lets a caller skip tokens that cannot match.
func (a *Analyser) Term(t Token) string {
	key, fits := keyOf(t.Folded)
	if fits {
		if term, ok := a.terms.get(key); ok {
			return term
		}
	}

	word := string(t.Folded)
	term := word
	switch {
	case isStopWord(t.Folded):
		term += stopMark
	case len(word) > 2 && len(word) <= longestStemmed && isLowerASCII(word):
		a.stemmer.SetCurrent(word)
		english.Stem(a.stemmer)
		term = a.stemmer.Current()
	}

	if fits {
		a.terms.put(key, term)
	}
	return term
}

// IsStopTerm reports whether a term stands for a stop word.
func IsStopTerm(term string) bool { return strings.HasSuffix(term, stopMark) }

// Stream returns the terms of text separated by spaces, and the number of
// words that carry meaning. The words come first and in order, so that a
// phrase is a run of them; the joined forms follow.
func (a *Analyser) Stream(text string) (terms string, length int) {
	var words, joined strings.Builder
	words.Grow(len(text) + len(text)/4)
	a.Scan(text, func(t Token) {
		to := &words
		switch t.Role {
		case Word:
			length++
		case Joined:
			to = &joined
		}
		to.WriteString(a.Term(t))
		to.WriteByte(' ')
	})

	words.WriteString(joined.String())
	return words.String(), length
}

// Words returns the terms of the words of text in order, stop words included.
func (a *Analyser) Words(text string) []string {
	var terms []string
	a.Scan(text, func(t Token) {
		if t.Role != Joined {
			terms = append(terms, a.Term(t))
		}
	})
	return terms
}

func isLowerASCII(word string) bool {
	for i := range len(word) {
		if word[i] < 'a' || word[i] > 'z' {
			return false
		}
	}
	return true
}
