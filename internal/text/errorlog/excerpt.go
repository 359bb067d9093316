package errorlog

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// gapMark stands where lines were left out. It has no words, so Parse takes it for noise.
	gapMark = "…\n"
	// maxAnchors bounds the distinct lines of each kind that an excerpt is built around.
	maxAnchors = 64
)

// Excerpt returns the cleaned log if it fits in limit bytes. Otherwise it returns the lines around the log's errors,
// in their order, with "…" on a line of its own for each gap. The first errors get room first, a repeated error is
// shown once, and the start and end of the log fill what is left.
func Excerpt(log string, limit int) string {
	log = StripANSI(log)
	if len(log) <= limit {
		return log
	}

	e := excerpt{log: log, room: limit, kept: make(map[int]int)}
	errors, lesser := findAnchors(log)
	if len(errors) > 0 && errors[0].end-errors[0].start+len(gapMark)+1 > limit {
		return truncate(log[errors[0].start:], limit)
	}

	first := errors[:min(len(errors), 1)]
	e.surround(first, 0, 0)
	e.surround(first, 6, 8)
	e.surround(errors[:min(len(errors), maxErrors+maxDetails)], 0, 0)
	e.surround(errors, 2, 6)
	e.surround(lesser, 0, 2)
	e.surround(errors, 12, 30)
	e.surround([]span{{start: len(log), end: len(log)}}, 10, 0)
	e.surround([]span{{}}, 0, 10)
	e.surround([]span{{start: len(log), end: len(log)}}, limit, 0)
	if text := e.String(); strings.TrimSpace(text) != "" {
		return text
	}

	return truncate(strings.TrimSpace(log), limit)
}

// A span is a line of the log, with its newline.
type span struct{ start, end int }

// findAnchors returns the first occurrence of each distinct error, and of lesser signs of trouble. Where there are no
// labelled errors, the best of the lesser signs take their place.
func findAnchors(log string) (errors, lesser []span) {
	var found [title + 1][]span
	seen := make(map[uint64]bool)
	buffer := make([]word, 0, maxLine)

	for at, text := range splitLines(log) {
		if !mayBeAnchor(text) {
			continue
		}

		l := readLine(text, buffer)
		kind := l.kind
		if kind == summary && l.introduces() {
			kind = message // the error is on the next line
		}
		if kind < summary || kind == plain || len(found[kind]) == maxAnchors || seen[l.hash+uint64(kind)] {
			continue
		}
		seen[l.hash+uint64(kind)] = true
		found[kind] = append(found[kind], span{at, at + len(text)})
	}

	errors = slices.Concat(found[title], found[message])
	slices.SortFunc(errors, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	if len(found[title]) > 0 { // a failed test outranks the errors that passing tests logged before it
		errors = slices.Insert(errors, 0, found[title][0])
	}
	if len(errors) == 0 {
		return slices.Concat(found[complaint], found[summary]), found[warning]
	}
	return errors, slices.Concat(found[complaint], found[summary])
}

// mayBeAnchor is a quick test that spares most lines of a long log the full reading. It lets through words of trouble,
// error classes and codes, positions in files, and the marks that test runners use.
func mayBeAnchor(text string) bool {
	for i := 0; i < len(text); {
		start := i
		for i < len(text) && isLetter(text[i]) {
			i++
		}

		if i == start {
			if c := text[i]; c == 0xe2 ||
				(c == ')' && isDigit(byteAt(text, i-1)) && i < 8) || // symbols such as ✖, and "1)"
				((c == '_' || c == '-') && i+2 < len(text) &&
					((text[i+1] == c && text[i+2] == c) || text[i+1] == ']')) {
				return true
			}
			i++
			continue
		}

		run := text[start:i]
		next := byteAt(text, i)
		switch {
		case (next == ':' || next == '(') && (isDigit(byteAt(text, i+1)) || byteAt(text, start-1) == '.'),
			next == '\'', run == "line", run == "exit", run == "E",
			traitsOf(run)&(trouble|negation|expectation) != 0:
			return true
		case isUpper(run[0]) && (isErrorClass(run) || isErrno(run)),
			len(run) >= 4 && strings.EqualFold(run[:4], "warn"):
			return true
		}
	}
	return false
}

// An excerpt is a growing choice of lines.
type excerpt struct {
	log  string
	room int
	kept map[int]int // the end of each chosen line, by its start
}

// surround keeps each anchor with lines before and after it, while there is room.
func (e *excerpt) surround(anchors []span, before, after int) {
	for _, anchor := range anchors {
		if anchor.start < anchor.end && !e.keep(anchor, len(gapMark)) {
			continue
		}

		for n, s := 0, anchor; n < after && s.end < len(e.log); n++ {
			s = e.lineAfter(s)
			if !e.keep(s, gapCost(n, anchor)) {
				break
			}
		}

		for n, s := 0, anchor; n < before && s.start > 0; n++ {
			s = e.lineBefore(s)
			if !e.keep(s, gapCost(n, anchor)) {
				break
			}
		}
	}
}

// gapCost is the room that the nth line beside an anchor needs for a gap mark: only the first beside an end of the log.
func gapCost(n int, anchor span) int {
	if n == 0 && anchor.start == anchor.end {
		return len(gapMark)
	}
	return 0
}

func (e *excerpt) keep(s span, extra int) bool {
	if e.kept[s.start] >= s.end {
		return true
	}

	cost := s.end - s.start + extra + 1 // a piece of a long line needs a newline
	if cost > e.room {
		return false
	}

	e.room -= cost
	e.kept[s.start] = s.end
	return true
}

func (e *excerpt) lineAfter(s span) span {
	for _, text := range splitLines(e.log[s.end:]) {
		return span{s.end, s.end + len(text)}
	}
	return s
}

func (e *excerpt) lineBefore(s span) span {
	from := len(truncate(e.log, max(0, s.start-maxLine)))
	return span{from + 1 + strings.LastIndexByte(e.log[from:s.start-1], '\n'), s.start}
}

func (e *excerpt) String() string {
	starts := make([]int, 0, len(e.kept))
	for start := range e.kept {
		starts = append(starts, start)
	}

	slices.Sort(starts)
	var text strings.Builder
	written := 0

	for _, start := range starts {
		if start > written && text.Len() > 0 {
			if e.log[written-1] != '\n' {
				text.WriteByte('\n')
			}
			text.WriteString(gapMark)
		}
		if end := e.kept[start]; end > written {
			text.WriteString(e.log[max(start, written):end])
			written = end
		}
	}

	return text.String()
}
