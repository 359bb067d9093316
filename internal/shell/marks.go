package shell

import (
	"path"
	"strings"
)

// What cannot be known of a value stands in it as a mark: a code point that Unicode reserves for internal use.
// So it survives being assigned, joined, piped, and parsed again by `sh -c`.
const (
	Unset    = "\uFDD0" // a variable with no known value, which may be empty
	Output   = "\uFDD1" // what some program prints, which may be empty
	Given    = "\uFDD2" // unknown but not empty, such as ${DIR:?} or $RANDOM
	Download = "\uFDD3" // text from the network

	// The wildcards, where they stood unquoted.
	Star     = "\uFDD4"
	Question = "\uFDD5"
	Bracket  = "\uFDD6"

	firstMark  = '\uFDD0'
	lastMark   = '\uFDD6'
	firstToken = '\U0010F000'
	// MaxTokens is the number of distinct tokens.
	MaxTokens = 4000
)

// Token returns a mark whose meaning the Host chooses, such as "each file that this find selects".
func Token(n int) string { return string(firstToken + rune(n)) }

// CutToken splits a value around its first token.
func CutToken(value string) (before string, n int, after string, found bool) {
	for i, r := range value {
		if r >= firstToken {
			return value[:i], int(r - firstToken), value[i+len(string(r)):], true
		}
	}
	return value, 0, "", false
}

func isMark(r rune) bool { return (r >= firstMark && r <= lastMark) || r >= firstToken }

// Sanitize makes outside text valid UTF-8 that holds no mark.
func Sanitize(text string) string {
	return strings.Map(func(r rune) rune {
		if isMark(r) {
			return '\uFFFD'
		}
		return r
	}, text)
}

// Known reports whether a value holds no mark at all.
func Known(value string) bool { return !strings.ContainsFunc(value, isMark) }

// HasWildcard reports whether the shell would match the value against file names.
func HasWildcard(value string) bool { return strings.ContainsAny(value, Star+Question+Bracket) }

// Emptied takes all that may be empty to be so.
func Emptied(value string) string {
	return strings.Map(func(r rune) rune {
		if s := string(r); s == Unset || s == Output || s == Download {
			return -1
		}
		return r
	}, value)
}

// Plain spells a value for people and patterns: wildcards as typed, an unset variable as nothing, other marks as "…".
func Plain(value string) string {
	return strings.Map(func(r rune) rune {
		if !isMark(r) {
			return r
		}

		switch string(r) {
		case Star:
			return '*'
		case Question:
			return '?'
		case Bracket:
			return '['
		case Unset:
			return -1
		}

		return '…'
	}, value)
}

// Wild turns the wildcard characters of a value into marks.
func Wild(value string) string {
	if !strings.ContainsAny(value, "*?[") {
		return value
	}
	value = strings.ReplaceAll(strings.ReplaceAll(value, "*", Star), "?", Question)
	return strings.ReplaceAll(value, "[", Bracket)
}

// Match reports whether a name fits a shell pattern, in which a star also matches slashes.
func Match(pattern, name string) bool {
	pattern = strings.ReplaceAll(strings.ReplaceAll(pattern, "[!", "[^"), "/", "\x00")
	matched, _ := path.Match(pattern, strings.ReplaceAll(name, "/", "\x00")) // a malformed pattern matches nothing
	return matched
}

// IsAbs reports whether a path starts at the root or, on Windows, at a drive.
func IsAbs(name string) bool {
	return strings.HasPrefix(name, "/") || (len(name) > 2 && name[1] == ':' && name[2] == '/')
}
