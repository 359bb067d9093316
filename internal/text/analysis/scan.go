package analysis

import (
	"unicode"
	"unicode/utf8"
)

// maxTokenBytes cuts blobs such as base64 short, and drops longer joined forms.
const maxTokenBytes = 64

// A join is how tightly punctuation binds the runs on its two sides.
type join uint8

const (
	joinIdentifier join = iota // snake_case, kebab-case
	joinName                   // file.ext, pkg::item, 1.2.3
	joinPath                   // a/b
	joinNone
)

// group is a joined form being collected at one level of join.
type group struct {
	from    int // offset in scanner.joined
	start   int // offset in the text
	members int // finished groups of the level below; words for the lowest level
}

type scanner struct {
	visit  func(Token)
	word   []byte
	joined []byte // the folded words of the current compound, run together
	groups [joinNone]group
}

func (s *scanner) scan(text string, visit func(Token)) {
	s.visit = visit
	for i := 0; i < len(text); {
		class, size := classAt(text, i)
		switch class {
		case classOther, classMark:
			i += size
		case classUnspaced:
			i = s.unspacedRun(text, i)
		default:
			i = s.compound(text, i)
		}
	}

	s.visit = nil
}

// compound reads runs of letters and digits for as long as punctuation joins them.
func (s *scanner) compound(text string, i int) int {
	if end, ok := s.plainWord(text, i); ok {
		return end
	}

	s.joined = s.joined[:0]
	for level := range s.groups {
		s.groups[level] = group{start: i}
	}

	for {
		end := s.run(text, i)
		level, next := joinAt(text, end)
		s.closeGroups(level, end, next)
		if level == joinNone {
			return end
		}

		// 4.12.7 and 41.27 must differ once they are run together.
		if n := len(s.joined); n > 0 && isDigit(s.joined[n-1]) && isDigit(text[next]) {
			s.joined = append(s.joined, '_')
		}
		for below := range level {
			s.groups[below].from = len(s.joined)
		}
		i = next
	}
}

// plainWord is the fast path for an ordinary ASCII word that nothing is joined to.
func (s *scanner) plainWord(text string, start int) (end int, ok bool) {
	if first := text[start] | 0x20; first < 'a' || first > 'z' {
		return 0, false
	}

	end = start + 1
	for end < len(text) && text[end]-'a' < 26 {
		end++
	}
	if end < len(text) && text[end] != ' ' && !endsWord(text[end:]) {
		return 0, false
	}

	s.word = append(s.word[:0], text[start:end]...)
	s.word[0] |= 0x20
	s.emitWord(start, end)
	return end, true
}

// endsWord reports whether rest starts with something that cannot belong to a word, or join it to the next.
func endsWord(rest string) bool {
	switch rest[0] {
	case '\n', '\r', '\t', ',', ';', '(', ')', ']', '"', '`', '*', '=', '?', '!':
		return true
	case '.', ':':
		return len(rest) == 1 || rest[1] == ' ' || rest[1] == '\n'
	}
	return false
}

// closeGroups ends every group that binds more tightly than level.
func (s *scanner) closeGroups(level join, end, next int) {
	for below := range level {
		g := &s.groups[below]
		if form := trimVersionPrefix(s.joined[g.from:]); g.members > 1 && len(form) <= maxTokenBytes &&
			!isStopWord(form) {
			s.visit(Token{Folded: form, Role: Joined, Start: g.start, End: end})
		}
		*g = group{start: next}
		if below+1 < joinNone {
			s.groups[below+1].members++
		}
	}
}

// trimVersionPrefix makes v1.2.3 and 1.2.3 one term.
func trimVersionPrefix(form []byte) []byte {
	if len(form) < 4 || form[0] != 'v' || !isDigit(form[1]) {
		return form
	}
	for _, c := range form[2:] {
		if c == '_' {
			return form[1:]
		}
	}
	return form
}

// joinAt reads the punctuation after a run, and returns where the next run starts.
func joinAt(text string, i int) (join, int) {
	if i >= len(text) {
		return joinNone, i
	}

	level := joinNone
	next := i + 1
	switch c := text[i]; c {
	case '-':
		level = joinIdentifier
	case '_':
		level = joinIdentifier
		for next < len(text) && text[next] == c {
			next++
		}
	case '.':
		level = joinName
	case ':':
		if next < len(text) && text[next] == c {
			level = joinName
			next = next + 1
		}
	case '/', '\\':
		level = joinPath
	}

	if class, _ := classAt(text, next); level == joinNone || !class.startsRun() {
		return joinNone, i
	}
	return level, next
}

// run reads letters and digits, split into words at case changes and between
// letters and digits, and returns where it ended.
func (s *scanner) run(text string, start int) int {
	end := start
	switches := 0
	previous := classOther

	for {
		class, size := classAt(text, end)
		if class != classMark {
			if !class.startsRun() {
				break
			}
			if previous != classOther && (class == classDigit) != (previous == classDigit) {
				switches++
			}
			previous = class
		}

		end += size
	}

	// Many switches between letters and digits mean a hash, whose pieces are noise.
	from := start
	if switches <= 2 {
		for at := nextSplit(text[:end], from); at < end; at = nextSplit(text[:end], from) {
			s.addWord(text[from:at], from, at)
			from = at
		}
	}

	word, length := withSuffix(text[from:end], text[end:])
	s.addWord(word, from, end+length)
	return end + length
}

// nextSplit returns where the word that starts at from ends.
func nextSplit(run string, from int) int {
	previous, size := classAt(run, from)
	for i := from + size; i < len(run); i += size {
		var class runeClass
		class, size = classAt(run, i)
		switch {
		case class == classMark:
			continue
		case (class == classDigit) != (previous == classDigit), class == classUpper && previous == classLower:
			return i
		case class == classUpper && previous == classUpper:
			// HTTPServer splits before its S, but URLs is one word.
			if next, _ := classAt(run, i+size); next == classLower && !isPluralEnding(run[i+size:]) {
				return i
			}
		}

		previous = class
	}

	return len(run)
}

func isPluralEnding(rest string) bool {
	next, _ := classAt(rest, 1)
	return rest[0] == 's' && next != classLower
}

func (s *scanner) addWord(word string, start, end int) {
	s.word = appendFolded(s.word[:0], word)
	if len(s.word) == 0 {
		return
	}
	if len(s.joined) <= 16*maxTokenBytes {
		s.joined = append(s.joined, s.word...)
	}
	s.groups[joinIdentifier].members++
	s.emitWord(start, end)
}

func (s *scanner) emitWord(start, end int) {
	word := s.word
	role := Word
	if len(word) > maxTokenBytes {
		cut := maxTokenBytes
		for !utf8.RuneStart(word[cut]) {
			cut--
		}
		word = word[:cut]
	}

	if isStopWord(word) {
		role = Stop
	} else if base := regularForm(word); base != "" {
		word = append(word[:0], base...)
	}
	s.visit(Token{Folded: word, Role: role, Start: start, End: end})
}

// unspacedRun cuts a run of a script that has no spaces into overlapping
// pairs. Han characters are words by themselves, so each also stands alone.
func (s *scanner) unspacedRun(text string, start int) int {
	i := start
	previousStart := start
	previousSize := 0
	s.word = s.word[:0]

	for {
		class, size := classAt(text, i)
		if class != classUnspaced {
			break
		}

		end := i + size
		for class, size = classAt(text, end); class == classMark && end-i < maxTokenBytes/4; class, size = classAt(text, end) {
			end += size
		}

		s.word = appendComposed(s.word, text[i:end])
		current := s.word[previousSize:]
		alone := i == start && class != classUnspaced

		switch {
		case alone:
			s.visit(Token{Folded: current, Role: Word, Start: i, End: end})
		case i > start:
			s.visit(Token{Folded: s.word, Role: Word, Start: previousStart, End: end})
		}

		if r, _ := utf8.DecodeRune(current); !alone && unicode.Is(unicode.Han, r) {
			s.visit(Token{Folded: current, Role: Joined, Start: i, End: end})
		}

		s.word = s.word[:copy(s.word, current)]
		previousStart = i
		previousSize = len(s.word)
		i = end
	}

	return i
}
