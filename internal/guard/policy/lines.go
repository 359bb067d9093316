package policy

import (
	"slices"
	"strings"
	"sync"
)

// lines is a text, cut into its lines.
type lines struct {
	texts  []string
	starts []int
}

func linesOf(text string) (l lines) {
	offset := 0
	for _, line := range strings.SplitAfter(text, "\n") {
		l.texts = append(l.texts, strings.TrimSpace(line))
		l.starts = append(l.starts, offset)
		offset += len(line)
	}
	return l
}

// indexAt returns the index of the line that holds a byte.
func (l lines) indexAt(offset int) int {
	next, _ := slices.BinarySearch(l.starts, offset+1)
	return next - 1
}

// isAllowed reports whether a comment says that a line holds no secret.
func (l lines) isAllowed(i int) bool {
	return l.isAllowedFromAbove(i) || sameLineComment().MatchString(l.texts[i])
}

func (l lines) isAllowedFromAbove(i int) bool { return i > 0 && AllowsNextLine(l.texts[i-1]) }

// A lineKey is what stays the same when a line is moved or indented. A comment above that allows it is part of it.
type lineKey struct {
	text             string
	allowedFromAbove bool
}

func (l lines) key(i int) lineKey { return lineKey{l.texts[i], l.isAllowedFromAbove(i)} }

func (l lines) counts() map[lineKey]int {
	counts := map[lineKey]int{}
	for i := range l.texts {
		counts[l.key(i)]++
	}
	return counts
}

// A scope says which findings in a text count. Its zero value takes all that no comment allows.
type scope struct {
	// earlier returns the versions of the file from before this change.
	earlier func() []string
	// onlyChanged leaves out what is on a line that an earlier version has too.
	onlyChanged bool
	// byAgent takes the force from an allow comment on a changed line: an agent cannot vouch for its own secret.
	byAgent bool
}

// A scopedText tells which parts of a text are in a scope. It does no work until there is a finding to ask about.
type scopedText struct {
	scope
	lines   func() lines
	changed func() []bool
}

func (s scope) over(text string) scopedText {
	t := scopedText{scope: s, lines: sync.OnceValue(func() lines { return linesOf(text) })}
	t.changed = sync.OnceValue(func() []bool { return changedLines(t.lines(), s.earlier()) })
	return t
}

// changedLines marks each line that the text has more often than any earlier version had it.
func changedLines(now lines, earlier []string) []bool {
	had := map[lineKey]int{}
	for _, version := range earlier {
		for key, count := range linesOf(version).counts() {
			had[key] = max(had[key], count)
		}
	}

	has := now.counts()
	changed := make([]bool, len(now.texts))
	for i := range changed {
		changed[i] = has[now.key(i)] > had[now.key(i)]
	}
	return changed
}

// touchesChange reports whether any line of a stretch has changed.
func (t scopedText) touchesChange(start, end int) bool {
	first := t.lines().indexAt(start)
	last := t.lines().indexAt(max(start, end-1))
	return slices.Contains(t.changed()[first:last+1], true)
}

// includes reports whether a finding from start to end is in the scope.
func (t scopedText) includes(start, end int) bool {
	return !t.onlyChanged || t.touchesChange(start, end)
}

// hasAllowComment reports whether a comment allows the first or the last line of a secret.
func (t scopedText) hasAllowComment(start, end int) bool {
	l := t.lines()
	return l.isAllowed(l.indexAt(start)) || l.isAllowed(l.indexAt(end-1))
}
