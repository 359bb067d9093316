package web

import (
	"crypto/rand"
	"embed"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"agent-kernel/internal/kernel"
)

//go:embed static pages
var assets embed.FS

// UI is the page for people.
//
// Anyone on this machine can read it. A change needs the launch's token, which a browser gets for a key that works
// once, since a link stays visible in the list of processes. The token is no cookie, which every other port would get too.
type UI struct {
	store  *store
	token  string
	routes *http.ServeMux

	mu sync.Mutex
	// keys has the time at which each runs out.
	keys map[string]time.Time
}

// NewUI returns the page. It stays read-only until a key is made.
func NewUI(options kernel.Options) *UI {
	options.Channel = "ui"
	u := &UI{store: &store{options: options}, token: rand.Text(), routes: http.NewServeMux(), keys: map[string]time.Time{}}
	u.routes.Handle("GET /static/", http.FileServerFS(assets))
	u.routes.Handle("GET /{$}", page(u, "inbox", inboxPage))
	u.routes.Handle("GET /search", page(u, "search", searchPage))
	u.routes.Handle("GET /context", page(u, "context", contextPage))
	u.routes.Handle("GET /memories", page(u, "memories", memoriesPage))
	u.routes.Handle("GET /lessons", page(u, "lessons", lessonsPage))
	u.routes.Handle("GET /lesson", page(u, "lesson", lessonPage))
	u.routes.Handle("GET /episodes", page(u, "episodes", episodesPage))
	u.routes.Handle("GET /episode", page(u, "episode", episodePage))
	u.routes.Handle("GET /guard", page(u, "guard", guardPage))
	u.routes.HandleFunc("POST /unlock", u.unlock)
	u.routes.HandleFunc("POST /decide", u.decide)
	return u
}

// NewKey returns the end of a link with which one browser can make changes.
func (u *UI) NewKey(lasts time.Duration) string {
	u.mu.Lock()
	defer u.mu.Unlock()
	key := rand.Text()
	u.keys[key] = time.Now().Add(lasts)
	return "#key=" + key
}

func (u *UI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	setCommonHeaders(w)
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "+
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
	if why := foreign(r); why != "" {
		writeError(w, http.StatusForbidden, why)
	} else {
		u.routes.ServeHTTP(w, r)
	}
}

const howToUnlock = "This page is read-only. Press Enter in the terminal that runs `agent-kernel ui`, and open the new link."

func (u *UI) unlock(w http.ResponseWriter, r *http.Request) {
	asked, _ := readJSON[struct{ Key string }](r) // what cannot be read is no key
	u.mu.Lock()
	end := u.keys[asked.Key]
	delete(u.keys, asked.Key)
	u.mu.Unlock()
	if time.Now().Before(end) {
		writeJSON(w, http.StatusOK, map[string]string{"token": u.token})
	} else {
		writeError(w, http.StatusForbidden, "That link has been used, or is too old. "+howToUnlock)
	}
}

type decision struct {
	ID, Action, Reason, Supersedes, Scope string
	// Text is what the person saw, or made of it.
	Text *string
}

func (u *UI) decide(w http.ResponseWriter, r *http.Request) {
	if !bears(r, u.token) {
		writeError(w, http.StatusForbidden, howToUnlock)
		return
	}
	var done string
	notices, err := u.store.use(r.Context(), func(k *kernel.Kernel) error {
		d, err := readJSON[decision](r)
		verdict := kernel.Verdict{IDs: []string{d.ID}, Reason: d.Reason, Text: d.Text, Supersedes: d.Supersedes, Scope: d.Scope}
		switch {
		case err != nil:
		case d.Action == "approve":
			done = "Approved."
			_, err = k.Approve(r.Context(), verdict)
		case d.Action == "reject":
			done = "Rejected."
			_, err = k.Reject(r.Context(), verdict)
		default:
			err = errors.New("the action must be approve or reject")
		}
		return err
	})
	if err != nil {
		writeError(w, statusOf(err), err.Error())
	} else {
		writeJSON(w, http.StatusOK, map[string]string{"message": strings.Join(append([]string{done}, notices...), " ")})
	}
}
