package audience

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"unicode"

	"agent-kernel/db"
)

// PurgedMarker stands where a conversation quoted a text that was purged.
const PurgedMarker = "[PURGED]"

// shortestPurged is the length below which a text would be found where nobody meant it.
const shortestPurged = 12

// PurgedText recognises a text that was purged, in any letter case, spacing and punctuation, without holding it.
// It is needed after the purge, because a transcript that quotes the text may be read later.
type PurgedText struct {
	Words int
	Hash  uint64
	// At is the time of the purge. A conversation that starts after it may say the words anew.
	At db.Time
}

// purgedTopic is that of the store's erasures which are purged texts.
const purgedTopic = "text"

// NotePurged has a store remember a text that is being purged, unless it is too short to tell from ordinary words.
func NotePurged(tx *db.Tx, text string) error {
	for _, purged := range (PurgedTexts{}).With(text, tx.Now()) {
		if err := tx.NoteErasure(purgedTopic, fmt.Sprintf("%d-%x", purged.Words, purged.Hash)); err != nil {
			return err
		}
	}
	return nil
}

// Purged returns the texts that have been purged from a store.
func Purged(r *db.Reader) (PurgedTexts, error) {
	erasures, err := r.Erasures(purgedTopic)
	if err != nil {
		return nil, err
	}

	all := make(PurgedTexts, len(erasures))
	for i, erasure := range erasures {
		all[i].At = erasure.At
		if _, err := fmt.Sscanf(erasure.Name, "%d-%x", &all[i].Words, &all[i].Hash); err != nil {
			return nil, fmt.Errorf("read the note of a purge: %w", err)
		}
	}
	return all, nil
}

// PurgedTexts is all that has been purged from a store.
type PurgedTexts []PurgedText

// With returns the list with one more text, unless that is too short to tell from ordinary words.
func (p PurgedTexts) With(text string, at db.Time) PurgedTexts {
	words := wordsOf(text)
	if len(words) == 0 || words[len(words)-1].end-words[0].start < shortestPurged {
		return p
	}

	purged := PurgedText{Words: len(words), At: at}
	for _, word := range words {
		purged.Hash = purged.Hash*hashBase + word.hash
	}
	return append(slices.Clone(p), purged)
}

// Erase returns a text that was said at some time with PurgedMarker in place of all that has been purged since.
func (p PurgedTexts) Erase(text string, said db.Time) string {
	var words []word
	for _, purged := range p {
		if said > purged.At {
			continue
		}
		if words == nil {
			words = wordsOf(text)
		}

		if erased := purged.erase(text, words); erased != text {
			text = erased
			words = nil
		}
	}

	return text
}

// hashBase is any large odd number. A run of words has the hash of a number with the words' hashes for digits,
// so that the window can be moved along a long text one word at a time.
const hashBase = 0x9e3779b97f4a7c15

func (p PurgedText) erase(text string, words []word) string {
	leading := uint64(1) // the weight of a word that has just left the window
	for range p.Words {
		leading *= hashBase
	}

	var erased strings.Builder
	var window uint64
	copied := 0
	for i, word := range words {
		window = window*hashBase + word.hash
		if i >= p.Words {
			window -= words[i-p.Words].hash * leading
		}

		first := i + 1 - p.Words
		if first >= 0 && window == p.Hash && words[first].start >= copied {
			erased.WriteString(text[copied:words[first].start])
			erased.WriteString(PurgedMarker)
			copied = word.end
		}
	}

	if copied == 0 {
		return text
	}
	return erased.String() + text[copied:]
}

// word is a run of letters and digits, or one character of a script that is written without spaces.
type word struct {
	start, end int
	hash       uint64
}

func wordsOf(text string) []word {
	var words []word
	add := func(start, end int) {
		hash := fnv.New64a()
		hash.Write([]byte(strings.ToLower(text[start:end])))
		words = append(words, word{start, end, hash.Sum64()})
	}

	start := -1
	for i, r := range text {
		standsAlone := unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		continues := !standsAlone && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if start >= 0 && !continues {
			add(start, i)
			start = -1
		}

		if standsAlone {
			add(i, i+len(string(r)))
		} else if continues && start < 0 {
			start = i
		}
	}
	if start >= 0 {
		add(start, len(text))
	}
	return words
}
