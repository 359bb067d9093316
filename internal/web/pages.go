package web

// addPages gives each page its address.
func (u *UI) addPages() {
	u.routes.Handle("GET /{$}", page(u, "inbox", inboxPage))
	u.routes.Handle("GET /inbox", page(u, "inbox", inboxPage))
	u.routes.Handle("GET /search", page(u, "search", searchPage))
	u.routes.Handle("GET /context", page(u, "context", contextPage))
	u.routes.Handle("GET /memories", page(u, "memories", memoriesPage))
	u.routes.Handle("GET /lessons", page(u, "lessons", lessonsPage))
	u.routes.Handle("GET /lesson", page(u, "lesson", lessonPage))
	u.routes.Handle("GET /episodes", page(u, "episodes", episodesPage))
	u.routes.Handle("GET /episode", page(u, "episode", episodePage))
	u.routes.Handle("GET /guard", page(u, "guard", guardPage))
	u.routes.Handle("GET /guidance", page(u, "guidance", guidancePage))

	// A pasted log is too long for an address. These posts only read.
	u.routes.Handle("POST /search", page(u, "search", searchPage))
	u.routes.Handle("POST /context", page(u, "context", contextPage))
}
