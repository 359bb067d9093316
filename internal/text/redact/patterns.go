package redact

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// RulePattern is the Rule of what one of the user's own patterns matches.
const RulePattern = "secret-pattern"

// A long text is searched in sections, which bounds the time and memory of each search.
// They overlap, so that a secret on a border is whole in one of them.
const (
	sectionBytes   = 32 << 10
	sectionOverlap = 8 << 10
	sectionTimeout = 250 * time.Millisecond
	// maxTimeouts is how often a pattern may run out of time on one text before it is given up.
	maxTimeouts = 2
)

// Patterns are the user's own patterns of secrets. Its methods find what they match, as well as
// all that the functions of the same names find. A nil Patterns adds nothing.
type Patterns []*regexp2.Regexp

// Compile reads JavaScript patterns that ignore case, as the guard does.
// A broken one is left out here, since the guard reports it.
func Compile(sources []string) Patterns {
	var patterns Patterns
	for _, source := range sources {
		pattern, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.IgnoreCase)
		if err != nil || source == "" {
			continue
		}
		pattern.MatchTimeout = sectionTimeout
		patterns = append(patterns, pattern)
	}

	return patterns
}

// Has reports whether one of the patterns is spelled as source.
func (p Patterns) Has(source string) bool {
	return slices.ContainsFunc(p, func(pattern *regexp2.Regexp) bool { return pattern.String() == source })
}

// Text returns text with every finding replaced by its marker.
func (p Patterns) Text(text string) (string, []Finding) {
	found := p.findUnder("", text)
	if len(found) == 0 {
		return text, nil
	}
	return replace(text, found), found
}

// Mask prepares a text for code that knows only the built-in rules. Without patterns it does nothing.
// With them it removes every secret, since a pattern may match a part of one that those rules would then miss.
// Private spans stay for that code to see.
func (p Patterns) Mask(text string) string {
	if len(p) == 0 {
		return text
	}
	secrets := slices.DeleteFunc(p.findUnder("", text), func(f Finding) bool { return f.Rule == RulePrivate })
	if len(secrets) == 0 {
		return text
	}
	return replace(text, secrets)
}

// matches finds what a pattern matches. Text that it takes too long over may hold a secret, and is removed.
func (s *scanner) matches(pattern *regexp2.Regexp) {
	text := s.text
	timeouts := 0

	for start := 0; start < len(text); {
		end := runeStart(text, start+sectionBytes)
		if timeouts == maxTimeouts {
			s.add(RulePattern, start, len(text))
			return
		}

		match, err := pattern.FindStringMatch(text[start:end])
		for match != nil {
			at, length := match.ByteRange()
			if length > 0 && !inMarker(text, start+at, start+at+length) {
				s.add(RulePattern, start+at, start+at+length)
			}
			match, err = pattern.FindNextMatch(match)
		}
		if err != nil {
			timeouts++
			s.add(RulePattern, start, end)
		}

		if end == len(text) {
			return
		}
		start = runeStart(text, end-sectionOverlap)
	}
}

// runeStart moves i back to the start of its character, or to the end of the text.
func runeStart(text string, i int) int {
	if i >= len(text) {
		return len(text)
	}
	for back := 0; back < utf8.UTFMax && !utf8.RuneStart(text[i]); back++ {
		i--
	}
	return i
}

// inMarker reports whether text[start:end] is part of a marker, which must stay as it is however often it is redacted.
func inMarker(text string, start, end int) bool {
	for _, marker := range [...]string{SecretMarker, PrivateMarker} {
		from := max(0, end-len(marker))
		to := min(len(text), start+len(marker))
		if from < to && strings.Contains(text[from:to], marker) {
			return true
		}
	}
	return false
}

// isOwnDigest reports whether a JSON member is an id or a digest that records are matched by.
// A pattern for keys in hexadecimal would match those too.
func isOwnDigest(key, value string) bool {
	_, last := cutLastWord(key)
	return listed(last, " id hash digest fingerprint commit commits head base tree stamp sha errors receipt ") &&
		isIdentifier(value)
}
