package web

import (
	"net/url"
	"strings"

	"agent-kernel/internal/jsonstore/recordjson"
	"agent-kernel/internal/recall"
)

// shownHit is a record that was found, as the template "hit" needs it.
type shownHit struct{ recall.Hit }

func shownHits(hits []recall.Hit) (shown []shownHit) {
	for _, hit := range hits {
		shown = append(shown, shownHit{hit})
	}
	return shown
}

// EpisodeLink opens an episode at the passage that the hit quotes.
func (h shownHit) EpisodeLink() string {
	return "/episode?" + url.Values{"id": {h.Record.RecordID()}, "quote": h.Quotes}.Encode() + "#passage"
}

// Statement returns a memory's or a proposal's own text. The snippet will not do, since it may be a tag or a file's name.
func (h shownHit) Statement() excerpt {
	const size = 400

	whole := recordjson.StatementOf(h.Record).Text
	text := strings.Join(strings.Fields(whole), " ")

	var marks []byteRange
	if shift, isFound := placeOfSnippet(text, h.Snippet); isFound {
		for _, mark := range h.Highlights {
			if mark[1]+shift <= len(text) {
				marks = append(marks, byteRange{mark[0] + shift, mark[1] + shift})
			}
		}
	}

	e := excerptOf(text, marks, size)
	if e.Whole != "" {
		e.Whole = whole
	}
	return e
}

// placeOfSnippet returns what to add to a place in a snippet to get that in the text. The snippet may run on past the
// text's end, into the record's tags and files.
func placeOfSnippet(text, snippet string) (shift int, isFound bool) {
	quoted := strings.TrimPrefix(snippet, "…")
	lead := len(snippet) - len(quoted)
	quoted = strings.TrimSuffix(quoted, "…")

	if at := strings.Index(text, quoted); at >= 0 {
		return at - lead, true
	}
	for length := len(quoted); length > 0; length-- {
		if strings.HasSuffix(text, quoted[:length]) {
			return len(text) - length - lead, true
		}
	}
	return 0, false
}
