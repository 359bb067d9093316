package kernel

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/visible"
)

// OneOf refuses a value that is not among the allowed ones.
func OneOf(what, value string, allowed []string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fault.Invalidf("unknown %s %q: use %s", what, visible.Shorten(value, 60), strings.Join(allowed, ", "))
}

// AtMost refuses texts that have more than limit characters.
func AtMost(what string, limit int, texts ...string) error {
	for _, text := range texts {
		if length := utf8.RuneCountInString(text); length > limit {
			return fault.Invalidf("the %s has %d characters, and the limit is %d: shorten it", what, length, limit)
		}
	}
	return nil
}

// CheckID refuses an id that could not be a file name, or that is a secret: ids are stored as they are.
func CheckID(what, id string) error {
	foreign := func(r rune) bool {
		return r >= utf8.RuneSelf || (!unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r))
	}
	if _, secrets := redact.Storable(id); len(secrets) > 0 {
		return fault.Invalidf("the %s looks like a secret: choose another", what)
	}
	if id == "" || len(id) > 128 || strings.ContainsFunc(id, foreign) || strings.ContainsAny(id[:1], "._-") {
		return fault.Invalidf("%q cannot be the %s: "+
			"use up to 128 letters, digits, dots, dashes and underscores, starting with a letter or digit",
			visible.Shorten(id, 60), what)
	}

	return nil
}

// CheckLabels bounds lists of tags, targets and files.
func CheckLabels(lists ...[]string) error {
	const most, longest = 1000, 1000
	labels := slices.Concat(lists...)
	if len(labels) > most {
		return fault.Invalidf("%d tags, targets and files are given, and the limit is %d: "+
			"name folders or globs instead", len(labels), most)
	}
	return AtMost("tag, target or file name", longest, labels...)
}

// FirstError returns the first of several checks' errors, since a user mends one thing at a time.
func FirstError(errs ...error) error { return cmp.Or(errs...) }

// Messages returns the text of each error that is not nil.
func Messages(errs ...error) (all []string) {
	for _, err := range errs {
		if err != nil {
			all = append(all, err.Error())
		}
	}
	return all
}
