package web

import (
	"net/http"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
)

// addPages gives each page its address.
func (u *UI) addPages() {
	inbox := page(u, "inbox", inboxPage)
	overview := page(u, "overview", overviewPage)
	u.routes.Handle("GET /{$}", u.firstPage(inbox, overview))
	u.routes.Handle("GET /inbox", inbox)
	u.routes.Handle("GET /overview", overview)
	u.routes.Handle("GET /search", page(u, "search", searchPage))
	u.routes.Handle("GET /context", page(u, "context", contextPage))
	u.routes.Handle("GET /memories", page(u, "memories", memoriesPage))
	u.routes.Handle("GET /lessons", page(u, "lessons", lessonsPage))
	u.routes.Handle("GET /lesson", page(u, "lesson", lessonPage))
	u.routes.Handle("GET /episodes", page(u, "episodes", episodesPage))
	u.routes.Handle("GET /episode", page(u, "episode", episodePage))
	u.routes.Handle("GET /sessions", page(u, "sessions", sessionsPage))
	u.routes.Handle("GET /session", page(u, "session", sessionPage))
	u.routes.Handle("GET /guard", page(u, "guard", guardPage))
	u.routes.Handle("GET /guidance", page(u, "guidance", guidancePage))

	// A pasted log is too long for an address. These posts only read.
	u.routes.Handle("POST /search", page(u, "search", searchPage))
	u.routes.Handle("POST /context", page(u, "context", contextPage))
}

// firstPage serves the inbox while something waits in it, and otherwise the overview.
func (u *UI) firstPage(inbox, overview http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var status kernel.Status
		// A store that cannot be read fails the page too, which then says why.
		_, _ = u.store.use(r.Context(), func(k *kernel.Kernel) (err error) {
			status, err = recall.Status(r.Context(), k)
			return err
		})

		if status.PendingProposals > 0 {
			inbox(w, r)
		} else {
			overview(w, r)
		}
	}
}
