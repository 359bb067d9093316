package redact

import (
	"sort"
	"strings"
)

const escape = '\x1b'

// scanUncoloured scans a text as a terminal shows it, because a colour code can
// stand between a name and its value, or inside a token.
func (p Patterns) scanUncoloured(key, text string) []Finding {
	if strings.IndexByte(text, escape) < 0 {
		return nil
	}

	// A run of visible text starts at shown in what is scanned, and at given in text.
	type run struct{ shown, given int }
	var runs []run
	var visible strings.Builder

	for i := 0; i < len(text); {
		plain, _, _ := strings.Cut(text[i:], string(escape))
		if plain != "" {
			runs = append(runs, run{visible.Len(), i})
			visible.WriteString(plain)
		}
		i = sequenceEnd(text, i+len(plain))
	}

	given := func(shown int) int {
		r := runs[sort.Search(len(runs), func(i int) bool { return runs[i].shown > shown })-1]
		return r.given + shown - r.shown
	}
	found := p.scan(key, visible.String())
	for i, f := range found {
		found[i].Start, found[i].End = given(f.Start), given(f.End-1)+1
	}
	return found
}

// sequenceEnd returns the end of the escape sequence that starts at i.
func sequenceEnd(text string, i int) int {
	i++
	if introducer := at(text, i); introducer != '[' && introducer != '(' {
		return i
	}
	for i++; i < len(text) && text[i] >= ' ' && text[i] < '@'; {
		i++
	}
	if letter.has(at(text, i)) {
		i++
	}

	return i
}
