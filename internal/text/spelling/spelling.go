// Package spelling says how near a mistyped word is to a known one, for search and for "did you mean".
package spelling

import (
	"strings"
	"unicode/utf8"

	"github.com/hbollon/go-edlib"
)

// Distance counts the insertions, deletions, substitutions and swaps of neighbours that turn one word into the other.
// Any distance above limit may be reported as limit+1.
func Distance(from, to string, limit int) int {
	// Search compares a word with thousands of terms, and their lengths alone rule most of them out.
	longerBy := utf8.RuneCountInString(from) - utf8.RuneCountInString(to)
	if longerBy > limit || -longerBy > limit {
		return limit + 1
	}

	return edlib.OSADamerauLevenshteinDistance(from, to)
}

// Closest returns the name that typed most likely stands for, or "" if none is near. The first of equals wins.
func Closest(typed string, names []string) string {
	const shortestAbbreviation = 3

	typed = strings.ToLower(typed)
	letters := utf8.RuneCountInString(typed)
	limit := min(2, letters/2) // with more edits, a short word is near to anything

	closest := ""
	fewest := limit + 1
	for _, name := range names {
		lower := strings.ToLower(name)
		edits := Distance(typed, lower, limit)
		if letters >= shortestAbbreviation && strings.HasPrefix(lower, typed) {
			edits = min(edits, limit)
		}

		if edits < fewest {
			closest = name
			fewest = edits
		}
	}
	return closest
}
