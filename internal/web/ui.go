package web

import (
	"crypto/rand"
	"embed"
	"net/http"
	"sync"
	"time"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/web/peer"
)

//go:embed static pages
var assets embed.FS

// UI is the page for people.
//
// Reading is for the user who runs it. Where the system does not tell who calls, that needs the launch's read token.
// A change always needs the other token. A browser gets both for a key that works once.
// Neither is a cookie, which every other port would get too.
type UI struct {
	store     *store
	token     string
	readToken string
	routes    *http.ServeMux
	undos     undos

	mu   sync.Mutex
	keys map[string]keyTerms
}

// keyTerms says until when a key works, and for whom.
type keyTerms struct {
	end time.Time
	// exposed says that other users may have seen it.
	exposed bool
}

// NewUI returns the page. It stays read-only until a key is made.
func NewUI(options kernel.Options) *UI {
	options.Channel = "ui"
	u := &UI{
		store:     &store{options: options},
		token:     rand.Text(),
		readToken: rand.Text(),
		routes:    http.NewServeMux(),
		keys:      map[string]keyTerms{},
	}

	u.routes.Handle("GET /static/", http.FileServerFS(assets))
	u.addPages()
	u.routes.HandleFunc("POST /unlock", u.unlock)
	u.routes.Handle(changeRoute, u.changes())
	return u
}

// Close waits for the upkeep that runs in the background.
func (u *UI) Close() { u.store.close() }

// NewKey returns the end of a link with which one browser can make changes.
func (u *UI) NewKey(lasts time.Duration) string {
	return u.newKey(keyTerms{end: time.Now().Add(lasts)})
}

// NewLaunchKey is NewKey for a browser's arguments, which other users can see. It does not work for them,
// and lasts only as long as a start takes.
func (u *UI) NewLaunchKey() string {
	return u.newKey(keyTerms{end: time.Now().Add(30 * time.Second), exposed: true})
}

// ReadKey returns the end of a link with which anyone can read, for as long as the page runs.
func (u *UI) ReadKey() string { return "#read=" + u.readToken }

func (u *UI) newKey(terms keyTerms) string {
	u.mu.Lock()
	defer u.mu.Unlock()
	key := rand.Text()
	u.keys[key] = terms
	return "#key=" + key
}

func (u *UI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	setCommonHeaders(w)
	w.Header().Set("Content-Security-Policy",
		"default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "+
			"form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
	if why := foreign(r); why != "" {
		writeError(w, http.StatusForbidden, why)
		return
	}

	// The files hold nothing of the user's, and unlocking and changing check secrets of their own.
	_, route := u.routes.Handler(r)
	isOpen := route == "GET /static/" || route == "POST /unlock" || route == changeRoute
	if isOpen || bears(r, u.readToken) || bears(r, u.token) || standingOf(r) == peer.Owner {
		u.routes.ServeHTTP(w, r)
		return
	}

	locked, _ := assets.ReadFile("static/locked.html") // it is built in
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("WWW-Authenticate", `Bearer realm="agent-kernel-page"`)
	w.WriteHeader(http.StatusUnauthorized)
	_, _ = w.Write(locked)
}

const howToUnlock = "This page is read-only. Press Enter in the terminal that runs `agent-kernel ui`, " +
	"and open the new link."

func (u *UI) unlock(w http.ResponseWriter, r *http.Request) {
	asked, _ := readJSON[struct{ Key string }](r) // what cannot be read is no key
	if u.useKey(asked.Key, standingOf(r)) {
		writeJSON(w, http.StatusOK, map[string]string{"token": u.token, "read": u.readToken})
	} else {
		writeError(w, http.StatusForbidden, "That link has been used, or is too old. "+howToUnlock)
	}
}

// useKey reports whether a key works for a caller. If so, it will not again.
func (u *UI) useKey(key string, caller peer.Standing) bool {
	u.mu.Lock()
	defer u.mu.Unlock()

	terms := u.keys[key]
	if terms.exposed && caller == peer.OtherUser {
		return false
	}
	delete(u.keys, key)
	return time.Now().Before(terms.end)
}
