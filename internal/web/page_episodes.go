package web

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/search"
)

// episodePageBytes is the most of a long episode that one page has.
const episodePageBytes = 40 << 10

type episodesView struct {
	list[*db.Episode]
	Form listForm
	// Hits take the place of the list when the form has words.
	Hits []shownHit
}

func episodesPage(k *kernel.Kernel, r *http.Request) (v episodesView, err error) {
	if v.Form, err = listFormOf(k, r, db.KindEpisode); err != nil {
		return v, err
	}

	if v.Form.Text != "" {
		hits, err := v.Form.search(k, r, "episode")
		v.Hits = hits.Items
		v.Pager = hits.Pager
		return v, err
	}

	v.list, err = listed(r, func(s kernel.Selection) ([]*db.Episode, error) {
		return session.Episodes(r.Context(), k, v.Form.narrow(s))
	})
	return v, err
}

type episodeView struct {
	*db.Episode
	Turns []shownTurn
	Pager pager
}

type shownTurn struct {
	Speaker string
	Pieces  []piece
	// Anchor is the index of the piece at which the page opens, or -1.
	Anchor int
}

func episodePage(k *kernel.Kernel, r *http.Request) (episodeView, error) {
	e, err := session.Episode(r.Context(), k, r.FormValue("id"))
	if err != nil {
		return episodeView{}, err
	}

	pages := pagesOfTurns(e.Text, episodePageBytes)
	marks := findQuotes(e.Text, r.Form["quote"])
	if len(marks) > 0 && !r.Form.Has("page") {
		holding := slices.IndexFunc(pages, func(turns []search.Turn) bool { return turns[len(turns)-1].End > marks[0][0] })
		r = r.Clone(r.Context())
		r.Form.Set("page", strconv.Itoa(holding+1))
	}

	v := episodeView{Episode: e, Pager: pagerOf(r, pageNumber(r) < len(pages))}
	if pageNumber(r) <= len(pages) {
		v.Turns = showTurns(e.Text, pages[pageNumber(r)-1], marks)
	}
	return v, nil
}

func showTurns(text string, turns []search.Turn, marks []byteRange) (shown []shownTurn) {
	isAnchored := false
	for _, turn := range turns {
		end := turn.Start + len(strings.TrimRight(text[turn.Start:turn.End], "\r\n"))
		pieces := markedPart(text, byteRange{turn.Start, end}, marks)

		anchor := -1
		if !isAnchored {
			anchor = slices.IndexFunc(pieces, func(p piece) bool { return p.Matched })
			isAnchored = anchor >= 0
		}
		shown = append(shown, shownTurn{turn.Speaker, pieces, anchor})
	}
	return shown
}

// pagesOfTurns puts as many whole turns on each page as fit in size bytes.
func pagesOfTurns(text string, size int) (pages [][]search.Turn) {
	for _, whole := range search.Turns(text) {
		for _, turn := range splitLongTurn(text, whole, size) {
			if len(pages) == 0 || turn.End-pages[len(pages)-1][0].Start > size {
				pages = append(pages, nil)
			}
			pages[len(pages)-1] = append(pages[len(pages)-1], turn)
		}
	}
	return pages
}

// splitLongTurn cuts a turn that no page could hold, at the end of a line if there is one.
func splitLongTurn(text string, turn search.Turn, size int) (parts []search.Turn) {
	for turn.End-turn.Start > size {
		cut := characterStart(text, turn.Start+size)
		if lineEnd := strings.LastIndexByte(text[turn.Start:cut], '\n'); lineEnd >= 0 {
			cut = turn.Start + lineEnd + 1
		}
		parts = append(parts, search.Turn{Speaker: turn.Speaker, Start: turn.Start, End: cut})
		turn.Start = cut
	}
	return append(parts, turn)
}

// findQuotes returns where a hit's quotes are: a passage, or a prompt and then its reply. One that is gone is left out.
func findQuotes(text string, quotes []string) (marks []byteRange) {
	from := 0
	for _, quote := range quotes {
		if at := strings.Index(text[from:], quote); at >= 0 && quote != "" {
			marks = append(marks, byteRange{from + at, from + at + len(quote)})
			from += at + len(quote)
		}
	}

	// A prompt may have been given many times. The one that is meant is the last before the reply.
	if len(marks) > 1 {
		prompt := text[marks[0][0]:marks[0][1]]
		at := strings.LastIndex(text[:marks[1][0]], prompt)
		marks[0] = byteRange{at, at + len(prompt)}
	}
	return marks
}
