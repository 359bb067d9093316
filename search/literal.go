package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A model takes parseConfig and parseConfigFile, or TS2345 and TS2354, for the same thing. Whoever types such a name
// means that one, so this file finds the names in a query.

// isLiteral reports whether a query is a phrase in quotes, or nothing but names. Words alone answer it.
func isLiteral(text string) bool {
	var q query
	q.findPhrases(text)
	return q.exact || !slices.ContainsFunc(barePieces(text), func(piece string) bool { return !isName(piece) })
}

// literalsIn returns what a short query spells out exactly, in lower case: its names, or its only word.
func literalsIn(text string) (literals []string) {
	const mostPieces = 12

	pieces := barePieces(text)
	for _, piece := range pieces {
		if len(pieces) == 1 || (len(pieces) <= mostPieces && isTellingName(piece)) {
			literals = append(literals, strings.ToLower(piece))
		}
	}
	return literals
}

// isTellingName reports whether a piece names one thing. A status, a port or a version does so without a letter,
// but a small number is mostly a count, and a year a date.
func isTellingName(piece string) bool {
	const leastDigits, yearDigits = 3, 4

	if strings.ContainsFunc(piece, unicode.IsLetter) {
		return isName(piece)
	}

	isYear := len(piece) == yearDigits && (strings.HasPrefix(piece, "19") || strings.HasPrefix(piece, "20"))
	return len(piece) >= leastDigits && strings.ContainsFunc(piece, unicode.IsDigit) && !isYear
}

// countHeld says how many of the literals a text holds whole: parseConfigFile does not hold parseConfig.
func countHeld(text string, literals []string) (held int) {
	text = strings.ToLower(text)
	for _, literal := range literals {
		if holdsWhole(text, literal) {
			held++
		}
	}
	return held
}

func holdsWhole(text, literal string) bool {
	isOfName := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

	for from := 0; ; {
		at := strings.Index(text[from:], literal)
		if at < 0 {
			return false
		}

		start := from + at
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[start+len(literal):])
		if !isOfName(before) && !isOfName(after) {
			return true
		}
		from = start + 1
	}
}

// barePieces cuts a text at its spaces, and takes off the punctuation of a sentence.
func barePieces(text string) (pieces []string) {
	for field := range strings.FieldsSeq(text) {
		if piece := strings.TrimRight(strings.TrimLeft(field, "`'\"(["), "`'\"()].,:;?!"); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// isName reports whether a piece of text is code, a path, a flag, a number or a constant, and so no word of prose.
func isName(piece string) bool {
	const longestAcronym = 5

	if strings.ContainsAny(piece, "0123456789_./\\:@$=") || strings.HasPrefix(piece, "-") {
		return true
	}
	if len(piece) > longestAcronym && piece == strings.ToUpper(piece) && piece != strings.ToLower(piece) {
		return true
	}

	previous := ' '
	for _, r := range piece {
		if unicode.IsLower(previous) && unicode.IsUpper(r) {
			return true
		}
		previous = r
	}
	return false
}
