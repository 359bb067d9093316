package web

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
)

// changeRoute leads to everything that changes the store or a file, so the token is checked in one place.
const changeRoute = "POST /change/"

// change does what a form asks for.
type change func(context.Context, *kernel.Kernel, url.Values) (outcome, error)

// outcome is what a change did.
type outcome struct {
	message string
	// undo is nil if it cannot be taken back.
	undo undo
	// next is the page to go to, if the present one is gone.
	next string
}

type undo func(context.Context, *kernel.Kernel) error

func (u *UI) changeTable() map[string]change {
	return map[string]change{
		"approve":        approve,
		"reject":         reject,
		"edit-memory":    editMemory,
		"forget-memory":  forgetMemory,
		"restore-memory": restoreMemory,
		"correct-lesson": correctLesson,
		"mute-lesson":    muting(true),
		"unmute-lesson":  muting(false),
		"promote-lesson": promoteLesson,
		"delete-episode": deleteEpisode,
		"publish":        publish,
		"undo":           u.undos.run,
	}
}

func (u *UI) changes() http.HandlerFunc {
	table := u.changeTable()
	return func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, "/change/")
		switch {
		case !bears(r, u.token):
			writeError(w, http.StatusUnauthorized, howToUnlock)
		case name == "": // a page asks whether its token is still good
			writeJSON(w, http.StatusOK, receipt{})
		case table[name] == nil:
			writeError(w, http.StatusNotFound, "there is no such change")
		default:
			u.apply(w, r, table[name])
		}
	}
}

// receipt is an outcome as the page's script gets it.
type receipt struct {
	Message string `json:"message"`
	UndoKey string `json:"undoKey,omitempty"`
	Next    string `json:"next,omitempty"`
}

func (u *UI) apply(w http.ResponseWriter, r *http.Request, do change) {
	var done outcome
	notices, err := u.store.use(r.Context(), func(k *kernel.Kernel) (err error) {
		if err := r.ParseForm(); err != nil {
			return unreadableForm(err)
		}
		done, err = do(r.Context(), k, r.PostForm)
		return err
	})
	if err != nil {
		writeError(w, statusOf(err), err.Error())
		return
	}

	writeJSON(w, http.StatusOK, receipt{
		Message: strings.Join(append([]string{done.message}, notices...), " "),
		UndoKey: u.undos.keep(done),
		Next:    done.next,
	})
}

// maxUndos is how many of the latest changes can be taken back.
const maxUndos = 100

// undos keeps the ways back. They stay here, so that a request cannot say what an undo writes.
type undos struct {
	mu   sync.Mutex
	kept []keptOutcome
}

type keptOutcome struct {
	outcome
	key string
}

// keep returns the key that undoes an outcome, or "".
func (u *undos) keep(done outcome) string {
	if done.undo == nil {
		return ""
	}

	u.mu.Lock()
	defer u.mu.Unlock()
	key := rand.Text()
	u.kept = append(u.kept, keptOutcome{done, key})
	u.kept = slices.Delete(u.kept, 0, max(0, len(u.kept)-maxUndos))
	return key
}

// run undoes a change, once. If that fails, it can be tried again.
func (u *undos) run(ctx context.Context, k *kernel.Kernel, form url.Values) (outcome, error) {
	u.mu.Lock()
	defer u.mu.Unlock()

	at := slices.IndexFunc(u.kept, func(o keptOutcome) bool { return o.key == form.Get("key") })
	if at < 0 {
		return outcome{}, fault.Invalid("that change has been undone already, or is too old")
	}

	done := u.kept[at]
	if err := done.undo(ctx, k); err != nil {
		return outcome{}, err
	}
	u.kept = slices.Delete(u.kept, at, at+1)
	return outcome{message: "Undone: " + done.message}, nil
}

// quoted names a record in a message by the start of its text.
func quoted(text string) string {
	return "“" + clip(60, strings.Join(strings.Fields(text), " ")) + "”"
}

// counted gives a number with a noun whose plural is regular.
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}
