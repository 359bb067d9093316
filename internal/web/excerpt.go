package web

import (
	"slices"
	"unicode/utf8"
)

// byteRange is a part of a text: where it starts, and where it ends.
type byteRange = [2]int

// markedPart returns a part of a text in pieces. The marks may overlap, and reach beyond the part.
func markedPart(text string, part byteRange, marks []byteRange) (pieces []piece) {
	at := part[0]
	for _, mark := range slices.SortedFunc(slices.Values(marks), func(a, b byteRange) int { return a[0] - b[0] }) {
		from := max(mark[0], at)
		to := min(mark[1], part[1])
		if from < to {
			pieces = append(pieces, piece{text[at:from], false}, piece{text[from:to], true})
			at = to
		}
	}
	return append(pieces, piece{text[at:part[1]], false})
}

// excerpt is as much of a text as a row has room for.
type excerpt struct {
	Pieces []piece
	// Whole is the text, if Pieces has only a part of it.
	Whole string
	part  byteRange
}

// excerptOf returns about size bytes of a text, which show the first of the marks.
func excerptOf(text string, marks []byteRange, size int) excerpt {
	from := 0
	if len(marks) > 0 && marks[0][1] > size {
		from = max(0, min(marks[0][0]-size/4, len(text)-size))
	}
	part := byteRange{characterStart(text, from), characterStart(text, from+size)}

	e := excerpt{Pieces: markedPart(text, part, marks), part: part}
	if part[0] > 0 {
		e.Pieces = slices.Insert(e.Pieces, 0, piece{Text: "…"})
		e.Whole = text
	}
	if part[1] < len(text) {
		e.Pieces = append(e.Pieces, piece{Text: "…"})
		e.Whole = text
	}
	return e
}

// characterStart returns the first place, from at on, where a text can be cut.
func characterStart(text string, at int) int {
	for at < len(text) && !utf8.RuneStart(text[at]) {
		at++
	}
	return min(at, len(text))
}
