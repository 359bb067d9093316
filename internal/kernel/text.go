package kernel

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// union returns the items of all lists in order, without blanks and repeats. It is never nil.
func union(lists ...[]string) []string {
	all, seen := []string{}, map[string]bool{"": true}
	for _, item := range slices.Concat(lists...) {
		if item = strings.TrimSpace(item); !seen[item] {
			all, seen[item] = append(all, item), true
		}
	}
	return all
}

// shorten cuts text to at most limit characters, the last of which is then an ellipsis.
func shorten(text string, limit int) string {
	count, cut := 0, 0
	for at := range text {
		if count++; count == limit {
			cut = at
		} else if count > limit {
			return strings.TrimSpace(text[:cut]) + "…"
		}
	}
	return text
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// oneOf refuses a value that is not among the allowed ones.
func oneOf(what, value string, allowed []string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("unknown %s %q: use %s", what, shorten(value, 60), strings.Join(allowed, ", "))
}

// atMost refuses texts that have more than limit characters.
func atMost(what string, limit int, texts ...string) error {
	for _, text := range texts {
		if length := utf8.RuneCountInString(text); length > limit {
			return fmt.Errorf("the %s has %d characters, and the limit is %d: shorten it", what, length, limit)
		}
	}
	return nil
}
