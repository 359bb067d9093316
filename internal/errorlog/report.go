// Package errorlog reads the output of failed commands and decides whether two logs show the same failure.
package errorlog

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
)

// Report is what Parse found in a log.
type Report struct {
	lines     []string
	hasErrors bool
}

// Match is the verdict on a stored failure.
type Match struct {
	Same  bool    // the same failure, not merely a related one
	Score float64 // 0 to 1, for ordering candidates
	Why   string  // a short phrase that explains the verdict
}

func isError(line string) bool {
	line = strings.ToLower(line)
	return slices.ContainsFunc([]string{"error", "fail", "panic", "fatal", "cannot", "undefined"},
		func(cue string) bool { return strings.Contains(line, cue) })
}

// Excerpt returns the cleaned log if it fits in limit bytes, and otherwise the part around its errors.
func Excerpt(log string, limit int) string {
	log = Clean(log)
	at := 0
	for line := range strings.Lines(log) {
		if len(log) > limit && isError(line) {
			return truncate(log[at:], limit)
		}
		at += len(line)
	}
	return truncate(log, limit)
}

// Parse finds the telling lines of a log.
func Parse(log string) *Report {
	var all, errs []string
	for line := range strings.Lines(Clean(log)) {
		if line = strings.TrimSpace(line); line != "" {
			all = append(all, line)
			if isError(line) {
				errs = append(errs, line)
			}
		}
	}
	if len(errs) > 0 {
		return &Report{lines: errs[:min(len(errs), 20)], hasErrors: true}
	}
	return &Report{lines: all[:min(len(all), 20)]}
}

func (r *Report) words() []string {
	var words []string
	for _, line := range r.lines {
		for field := range strings.FieldsSeq(strings.ToLower(line)) {
			field = field[strings.LastIndexByte(field, '/')+1:]
			words = append(words, strings.FieldsFunc(field, func(c rune) bool { return !unicode.IsLetter(c) })...)
		}
	}
	return words
}

// Signature is a short hash that identifies the failure. It is empty only for a blank log.
func (r *Report) Signature() string {
	if len(r.lines) == 0 {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.Join(r.words(), " ")))
	return hex.EncodeToString(sum[:8])
}

// Headline is the first real error line, or else the first line, in at most 180 bytes.
func (r *Report) Headline() string { return strings.Join(r.Symptoms(1), "") }

// Symptoms returns up to n of the most telling lines, each in at most 180 bytes.
func (r *Report) Symptoms(n int) []string {
	var symptoms []string
	for _, line := range r.lines[:max(0, min(n, len(r.lines)))] {
		symptoms = append(symptoms, truncate(line, 180))
	}
	return symptoms
}

// SearchText returns the telling lines without their volatile parts.
func (r *Report) SearchText() string { return truncate(strings.Join(r.words(), " "), 4096) }

// HasErrors reports whether the text looks like a failure log rather than prose.
func (r *Report) HasErrors() bool { return r.hasErrors }

// Compare decides whether query shows the stored failure.
func Compare(query, stored *Report) Match {
	have, want := query.words(), stored.words()
	shared := 0
	for _, word := range want {
		if slices.Contains(have, word) {
			shared++
		}
	}
	score := float64(shared) / float64(max(1, len(want)))
	return Match{Same: score > 0.9, Score: score, Why: "shared error words"}
}
