package errorlog

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// maxLine is the length at which a line is read in pieces, so that an error inside a huge one is still seen.
const maxLine = 1000

func isDigit(c byte) bool  { return c-'0' < 10 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isSpace(c byte) bool  { return c == ' ' || c == '\t' }

func lower(c byte) byte {
	if isUpper(c) {
		return c | 0x20
	}
	return c
}

// byteAt returns s[i], or 0 outside s.
func byteAt(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return 0
}

// countDigits returns the number of digits that s starts with.
func countDigits(s string) int {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

func trimIndent(s string) string {
	for s != "" && isSpace(s[0]) {
		s = s[1:]
	}
	return s
}

// firstField returns s up to its first blank.
func firstField(s string) string {
	n := 0
	for n < len(s) && !isSpace(s[n]) {
		n++
	}
	return s[:n]
}

// truncate cuts s to at most limit bytes, on a rune boundary.
func truncate(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:max(limit, 0)]
}

// splitLines yields each line of a cleaned log, with its newline, and its offset.
func splitLines(log string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(log); {
			text := truncate(log[at:], maxLine)
			if end := strings.IndexByte(text, '\n'); end >= 0 {
				text = text[:end+1]
			} else if end := strings.LastIndexByte(text, ' '); end > maxLine/2 && at+len(text) < len(log) {
				text = text[:end+1]
			}

			if !yield(at, text) {
				return
			}
			at += len(text)
		}
	}
}

const (
	hashSeed  = 14695981039346656037
	hashPrime = 1099511628211
)

// foldedHash is FNV-1a, ignoring ASCII case.
func foldedHash(s string) uint64 {
	hash := uint64(hashSeed)
	for i := range len(s) {
		hash = (hash ^ uint64(lower(s[i]))) * hashPrime
	}
	return hash
}

// chain extends a hash of a sequence by one element.
func chain(hash, next uint64) uint64 { return (hash<<5 | hash>>59 ^ next) * hashPrime }
