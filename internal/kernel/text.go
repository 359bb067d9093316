package kernel

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agent-kernel/internal/visible"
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

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// oneOf refuses a value that is not among the allowed ones.
func oneOf(what, value string, allowed []string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("unknown %s %q: use %s", what, visible.Shorten(value, 60), strings.Join(allowed, ", "))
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

// checkID refuses an id that could not be a file name, or that is a secret: ids are stored as they are.
func checkID(what, id string) error {
	foreign := func(r rune) bool {
		return r >= utf8.RuneSelf || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	if _, secrets := clean(id); len(secrets) > 0 {
		return fmt.Errorf("the %s looks like a secret: choose another", what)
	}
	if id == "" || len(id) > 128 || strings.ContainsFunc(id, foreign) || strings.ContainsAny(id[:1], "._-") {
		return fmt.Errorf("%q cannot be the %s: use up to 128 letters, digits, dots, dashes and underscores, starting with a letter or digit", visible.Shorten(id, 60), what)
	}
	return nil
}

// checkLabels bounds lists of tags, targets and files.
func checkLabels(lists ...[]string) error {
	const most, longest = 1000, 1000
	labels := slices.Concat(lists...)
	if len(labels) > most {
		return fmt.Errorf("%d tags, targets and files are given, and the limit is %d: name folders or globs instead", len(labels), most)
	}
	return atMost("tag, target or file name", longest, labels...)
}

// pointers returns the address of every item, for scrub.
func pointers(lists ...[]string) (all []*string) {
	for _, list := range lists {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

// firstError returns the first of several checks' errors, since a user mends one thing at a time.
func firstError(errs ...error) error { return cmp.Or(errs...) }
