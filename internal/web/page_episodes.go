package web

import (
	"net/http"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

// episodePageBytes is how much of a long episode one page has.
const episodePageBytes = 100 << 10

func episodesPage(k *kernel.Kernel, r *http.Request) (list[*db.Episode], error) {
	return listed(r, func(s kernel.Selection) ([]*db.Episode, error) { return session.Episodes(r.Context(), k, s) })
}

type episodeView struct {
	*db.Episode
	Part  string
	Pager pager
}

func episodePage(k *kernel.Kernel, r *http.Request) (episodeView, error) {
	e, err := session.Episode(r.Context(), k, r.FormValue("id"))
	if err != nil {
		return episodeView{}, err
	}

	cut := func(page int) int {
		at := min(page*episodePageBytes, len(e.Text))
		for at < len(e.Text) && !utf8.RuneStart(e.Text[at]) {
			at++
		}
		return at
	}

	from := cut(pageNumber(r) - 1)
	to := cut(pageNumber(r))
	return episodeView{e, e.Text[from:to], pagerOf(r, to < len(e.Text))}, nil
}
