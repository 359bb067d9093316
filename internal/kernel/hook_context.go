package kernel

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/analysis"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/errorlog"
	"agent-kernel/internal/host"
	"agent-kernel/search"
)

// Budgets, in tokens. What comes unasked at every prompt has to stay small.
const startBudget, promptBudget, editBudget = 1500, 500, 350

// maxPromptQuery is how much of a long prompt is searched for, in bytes.
const maxPromptQuery = 16 << 10

// briefAtStart is the step that gives a model the critical rules, and tells it where work stood.
func briefAtStart(h *hookRun) {
	here, known := h.workspace()
	if !known {
		return
	}

	k := h.kernel()
	workStood := h.whereWorkStood(k, here)
	h.offer(k, here, search.ContextQuery{Budget: startBudget, Focus: search.FocusCritical}, host.MaxText-len(workStood)-1)
	h.tell("", workStood)
}

// offer tells the model a context of at most maxBytes, unless it holds nothing new.
func (h *hookRun) offer(k *Kernel, here Workspace, q search.ContextQuery, maxBytes int) {
	q.Project, q.Root, q.Exclude = here.ProjectID(), here.Root, h.shown()
	q.Audience = here.audience(audience.Unasked)
	for q.Budget > 0 {
		packed, err := k.engine.Context(h.ctx, q)
		if !h.ok(err) {
			return
		}
		if len(packed.Text) > maxBytes {
			q.Budget = q.Budget * maxBytes / len(packed.Text) * 9 / 10
			continue
		}
		results := slices.Concat(packed.Rules, packed.Lessons)
		for _, result := range results {
			h.markShown(result.Record.RecordID())
		}
		if len(results) > 0 {
			h.tell("", packed.Text)
		}
		return
	}
}

// offerForPrompt is the step that gives a model the rules and lessons that bear on a prompt.
func offerForPrompt(h *hookRun) {
	k := h.kernel()
	if k == nil {
		return
	}
	if h.verdict.Decision != host.NoObjection { // the prompt was for us alone
		h.fold(k, 0)
		return
	}

	refreshKnowledge(h)
	here, known := h.workspace()

	// The commit mostly waits for the disk, so it runs beside the search.
	wait := h.foldInBackground(k)
	defer wait()

	text := h.prompt()
	if len(text) > maxPromptQuery {
		text = errorlog.Excerpt(text, maxPromptQuery)
	}
	text = strings.Trim(text, "\" \n") // a prompt that happens to be in quotes is no exact phrase
	if known && text != "" {
		h.offer(k, here, search.ContextQuery{Text: text, Budget: promptBudget, Focus: search.FocusAdvice}, host.MaxText)
	}
}

// prompt returns the event's text without secrets.
func (h *hookRun) prompt() string {
	return once(h, "prompt", func() string {
		text, _ := clean(h.event.Text)
		return text
	})
}

// recordPrompt is the step that notes what the user said, unless the session is excluded or the prompt excludes it.
func recordPrompt(h *hookRun) {
	if h.event.Subagent != "" {
		return
	}

	k := h.kernel()
	text := h.prompt()
	markers := []string{ExclusionMarker}
	if k != nil {
		if configured, err := view(h.ctx, k, exclusionMarkers); h.ok(err) {
			markers = configured
		}
	}
	if slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(h.event.Text, marker) }) {
		h.state.Excluded = true
		h.ok(removeCheckpoints(h.options.Home, h.state.ID))
		if k != nil {
			h.fold(k, 0) // other sessions must not be told of it until this turn ends
		}
	}
	if !h.isExcluded() && text != "" {
		h.observe(journalEntry{Type: "user_prompt", Text: text})
	}
}

// beforeEdit is the step that offers what is known about files, the first time that each is edited.
func (h *hookRun) beforeEdit() {
	if h.event.Tool.Action != host.Edit {
		return
	}

	topic := func(file string) string { return "file " + digest(file)[:12] }
	files := slices.DeleteFunc(h.toolFiles(), func(file string) bool { return slices.Contains(h.shown(), topic(file)) })
	if len(files) == 0 {
		return
	}

	refreshKnowledge(h)
	here, found := h.workspace()
	if !found {
		return
	}

	k := h.kernel()
	paths := here.Paths(files)
	known, err := view(h.ctx, k, func(r *db.Reader) (bool, error) { return anyRecordAbout(r, here, paths) })
	if !h.ok(err) {
		return
	}
	for _, file := range files {
		h.markShown(topic(file))
	}
	if known {
		h.offer(k, here, search.ContextQuery{Files: paths, Budget: editBudget, Focus: search.FocusAdvice}, host.MaxText)
	}
}

// anyRecordAbout is a cheap test that spares most edits a search: does a record name one of the files, or a memory mention it?
func anyRecordAbout(r *db.Reader, here Workspace, paths []string) (bool, error) {
	for _, kind := range []db.Kind{db.KindMemory, db.KindLesson} {
		if naming, err := r.Count(kind, db.Filter{Files: paths, InScope: true, ScopeProject: here.ProjectID(), Checkout: here.Root}); err != nil || naming > 0 {
			return naming > 0, err
		}
	}
	analyser := analysis.Get()
	defer analyser.Release()
	for _, path := range paths {
		if words := analyser.Words(filepath.Base(path)); len(words) > 0 {
			if mentions, err := r.RecentPostings(db.KindMemory, db.Mark{}, words...); err != nil || len(mentions) > 0 {
				return len(mentions) > 0, err
			}
		}
	}
	return false, nil
}
