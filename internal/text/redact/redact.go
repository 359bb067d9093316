// Package redact removes secrets and <private> spans from text before it is stored.
//
// It knows credentials by their vendor's format, and by where they stand: in a
// URL, a header, a command-line flag, an assignment to a secret-sounding name,
// the input of a login, or a sentence such as "my password is …".
// Only the secret goes; the text around it stays.
//
// All functions take linear time and are safe for concurrent use. Redacting a
// result again changes nothing.
package redact

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

const (
	// SecretMarker stands where a secret was.
	SecretMarker = "[REDACTED_SECRET]"
	// PrivateMarker stands where a private span was.
	PrivateMarker = "[PRIVATE]"
	// RulePrivate is the Rule of a private span. Every other rule names a secret.
	RulePrivate = "private"
)

// A Finding is a stretch of the input that must not be stored.
type Finding struct {
	Rule       string // what was found, such as "github-token"
	Start, End int    // byte offsets in the input
}

func (f Finding) marker() string {
	if f.Rule == RulePrivate {
		return PrivateMarker
	}
	return SecretMarker
}

// Unclosed reports whether the last of text's findings is a private span that was never closed, and so took all the
// rest.
func Unclosed(text string, found []Finding) bool {
	if len(found) == 0 {
		return false
	}
	last := found[len(found)-1]
	_, closed := privateTag(text, max(strings.LastIndexByte(text, '<'), 0))
	return last.Rule == RulePrivate && last.End == len(text) && (!closed || !strings.HasSuffix(text, ">"))
}

// maxRescans keeps Find linear on text built to reveal one secret per pass.
const maxRescans = 8

// Find returns the secrets and private spans of text, in order and without overlaps.
func Find(text string) []Finding { return Patterns(nil).findUnder("", text) }

// findUnder is Find for a text that is the value of key, which may be "".
func (p Patterns) findUnder(key, text string) []Finding {
	found := merge(append(p.scan(key, text), p.scanUncoloured(key, text)...))
	if len(found) == 0 {
		return nil
	}

	// Taking a span out changes how its neighbours read, so look at the result too.
	for range maxRescans {
		revealed := p.scan(key, replace(text, found))
		if len(revealed) == 0 {
			break
		}
		found = merge(append(found, inInput(revealed, found)...))
	}
	return found
}

// Text returns text with every finding replaced by its marker.
// Clean text is returned as it is, without allocating.
func Text(text string) (string, []Finding) { return Patterns(nil).Text(text) }

func replace(text string, found []Finding) string {
	var out strings.Builder
	out.Grow(len(text) + len(SecretMarker))
	at := 0
	for _, f := range found {
		out.WriteString(text[at:f.Start])
		out.WriteString(f.marker())
		at = f.End
	}
	out.WriteString(text[at:])
	return out.String()
}

// merge sorts findings and joins those that overlap. The first to start names the
// result; of two that start together, the one that was found first.
func merge(found []Finding) []Finding {
	if len(found) < 2 {
		return found
	}

	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })
	merged := found[:1]
	for _, f := range found[1:] {
		if last := &merged[len(merged)-1]; f.Start < last.End {
			last.End = max(last.End, f.End)
		} else {
			merged = append(merged, f)
		}
	}

	return merged
}

// inInput moves findings made in a redacted text to the offsets of the input,
// given the findings that were applied to it.
func inInput(revealed, applied []Finding) []Finding {
	markerEnds := make([]int, len(applied))
	growth := 0
	for i, f := range applied {
		growth += len(f.marker()) - (f.End - f.Start)
		markerEnds[i] = f.End + growth
	}

	// origin gives the input bytes that one byte of the redacted text stands for.
	origin := func(at int) (start, end int) {
		i := sort.SearchInts(markerEnds, at+1)
		if i < len(applied) && at >= markerEnds[i]-len(applied[i].marker()) {
			return applied[i].Start, applied[i].End
		}
		if i > 0 {
			at += applied[i-1].End - markerEnds[i-1]
		}
		return at, at + 1
	}

	for i := range revealed {
		revealed[i].Start, _ = origin(revealed[i].Start)
		_, revealed[i].End = origin(revealed[i].End - 1)
	}
	return revealed
}
