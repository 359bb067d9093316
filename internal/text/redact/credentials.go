package redact

import (
	"slices"
	"strings"
)

// Credentials is Find for stopping a commit, where a false alarm costs more than
// a removed word does: it keeps only what is very likely a live secret. A value that
// is known just by its position must be long and random, and not call itself an example.
func Credentials(text string) []Finding {
	const shortestRandom = 16
	return slices.DeleteFunc(Find(text), func(f Finding) bool {
		value := text[f.Start:f.End]
		if lower := strings.ToLower(value); f.Rule != rulePrivateKey &&
			(strings.Contains(lower, "example") || strings.Contains(lower, "xxxxxx")) {
			return true
		}

		switch f.Rule {
		case RulePrivate, "cookie":
			return true
		case rulePrivateKey: // a manual's stand-in has no line of a key's length
			return !slices.ContainsFunc(strings.FieldsFunc(value, func(r rune) bool {
				return r > 127 || !base64Std.has(byte(r))
			}),
				func(run string) bool { return len(run) >= keyLineMin })
		case ruleAssignment, ruleFlag, rulePhrase, ruleStdin, "authorization", "url-password":
			return len(value) < shortestRandom || !looksGenerated(value) || isPhrase(value)
		}

		return false
	})
}
