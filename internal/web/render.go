package web

import (
	"bytes"
	"fmt"
	"html/template"
	"net/http"
	"strconv"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/text/visible"
)

// frame is what every page's template gets.
type frame[T any] struct {
	Name   string
	Status kernel.Status
	Page   T
	// Problem is shown in the place of the page, and Notices above it.
	Problem string
	Notices []string
}

// page serves a template with what load finds.
func page[T any](u *UI, name string, load func(*kernel.Kernel, *http.Request) (T, error)) http.HandlerFunc {
	layout := template.Must(template.New("layout.html").Funcs(template.FuncMap{
		"number": number, "ago": ago, "marked": marked, "clip": clip, "headline": db.Headline, "join": strings.Join,
	}).Funcs(actionFuncs(nil)).ParseFS(assets, "pages/layout.html", "pages/parts.html", "pages/hits.html", "pages/actions.html",
		"pages/reading.html", "pages/"+name+".html"))
	return func(w http.ResponseWriter, r *http.Request) {
		f := frame[T]{Name: name}
		status := http.StatusOK
		var projects []kernel.ProjectInfo
		var err error

		f.Notices, err = u.store.use(r.Context(), func(k *kernel.Kernel) (err error) {
			if f.Status, err = recall.Status(r.Context(), k); err != nil {
				return err
			}
			if err := r.ParseForm(); err != nil {
				return unreadableForm(err)
			}
			if projects, err = k.Projects(r.Context()); err != nil {
				return err
			}

			f.Page, err = load(k, r)
			return err
		})
		if err != nil {
			f.Problem = err.Error()
			status = statusOf(err)
		}

		var html bytes.Buffer
		if err := template.Must(layout.Clone()).Funcs(actionFuncs(projects)).Execute(&html, f); err != nil {
			http.Error(w, "internal error, please report it: "+err.Error(), http.StatusInternalServerError)
			return
		}

		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)

		// Doing this to the whole page leaves no stored text in which a control character could hide or reorder words.
		_, _ = w.Write([]byte(visible.ReplaceControls(strings.ReplaceAll(html.String(), "\r\n", "\n"),
			"&lt;U+%04X&gt;")))
	}
}

// actionFuncs has what the controls beside a record need. They are given only that record, wherever it is shown.
func actionFuncs(projects []kernel.ProjectInfo) template.FuncMap {
	return template.FuncMap{
		"allProjects": func() []kernel.ProjectInfo { return projects },
		"levels":      db.Levels,
		"types":       db.MemoryTypes,
		"isMirror":    memory.IsMirror,
		"memoryStamp": memory.Stamp,
		"lessonStamp": failure.Stamp,
	}
}

func unreadableForm(err error) error {
	return fault.Invalidf("read the form, which may have %d MiB: %w", maxBodyBytes>>20, err)
}

func number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

func ago(t db.Time) string {
	switch age := time.Since(t.UTC()); {
	case t == 0:
		return ""
	case age < -time.Minute || age > 14*24*time.Hour:
		return t.UTC().Local().Format("2 Jan 2006")
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%d min ago", age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%d h ago", age/time.Hour)
	default:
		return fmt.Sprintf("%d days ago", age/(24*time.Hour))
	}
}

func clip(limit int, text string) string {
	for i := range text {
		limit--
		if limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// piece is a part of a snippet. Templates escape it like any text.
type piece struct {
	Text    string
	Matched bool
}

func marked(hit recall.Hit) (pieces []piece) {
	at := 0
	for _, r := range hit.Highlights {
		if at <= r[0] && r[0] < r[1] && r[1] <= len(hit.Snippet) {
			pieces = append(pieces, piece{hit.Snippet[at:r[0]], false}, piece{hit.Snippet[r[0]:r[1]], true})
			at = r[1]
		}
	}
	return append(pieces, piece{hit.Snippet[at:], false})
}
