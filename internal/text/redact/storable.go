package redact

import "strings"

// Storable returns text as valid UTF-8 without secrets, and the rules that removed them.
func Storable(text string) (string, []string) { return StorableWith(nil, text) }

// StorableWith is clean with the user's own patterns too.
func StorableWith(patterns Patterns, text string) (string, []string) {
	text, found := patterns.Text(strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "\uFFFD"))
	var rules []string
	for _, f := range found {
		rules = append(rules, f.Rule)
	}
	return text, rules
}
