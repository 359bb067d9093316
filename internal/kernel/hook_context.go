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

// start briefs a model that knows nothing of ours: the critical rules, and where work stood.
func (h *hookRun) start() {
	h.state.Started = true
	delete(h.state.Shown, h.event.Subagent)
	h.state.Waiting = slices.DeleteFunc(h.state.Waiting, func(n hookNote) bool { return n.Subagent == h.event.Subagent })
	k := h.kernel()
	if k == nil {
		return
	}
	if h.fold(k, 0) && h.event.Subagent == "" {
		h.sweep(k)
	}
	here, err := k.Workspace(h.ctx)
	if !h.ok(err) {
		return
	}
	here = h.following(k, here)
	h.checkpoint()
	handoff := h.whereWorkStood(k, here)
	h.offer(k, here, search.ContextQuery{Budget: startBudget, Focus: search.FocusCritical}, host.MaxText-len(handoff)-1)
	h.tell("", handoff)
	h.onboard()
	h.offerPulled(k, here, h.roomLeft())
	h.noteBaseline(k)
	h.beginTurn()
	if state, err := k.IndexState(h.ctx, false); err == nil && state.Due && k.index != nil && !k.store.ReadOnly() {
		h.inBackground()
	}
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

func (h *hookRun) prompt() (verdict host.Verdict) {
	text, _ := clean(h.event.Text)
	fromUser := h.event.Subagent == ""
	wishes := findWishes(text)
	if fromUser && len(wishes.texts) > 0 {
		h.bePatient()
	}
	k := h.kernel()
	if fromUser {
		h.recordPrompt(k, text)
	}
	if k == nil {
		return verdict
	}
	if fromUser && len(wishes.texts) > 0 {
		report, saved := h.proposeWishes(k, wishes.texts)
		if saved && wishes.onlyCommands && h.event.CanDenyPrompt() {
			h.fold(k, 0)
			return host.Verdict{Decision: host.Deny, Reason: report}
		}
		h.tell("", report)
	}
	here, err := k.Workspace(h.ctx)
	here = h.following(k, here)
	// The commit mostly waits for the disk, so it runs beside the search.
	folded := make(chan error, 1)
	go func() {
		folded <- surviving(func() error {
			if h.journal == nil {
				return nil
			}
			return k.foldJournal(h.ctx, h.journal, 0)
		})
	}()
	if len(text) > maxPromptQuery {
		text = errorlog.Excerpt(text, maxPromptQuery)
	}
	// A prompt that happens to be in quotes is no exact phrase.
	if text = strings.Trim(text, "\" \n"); h.ok(err) && text != "" {
		h.offer(k, here, search.ContextQuery{Text: text, Budget: promptBudget, Focus: search.FocusAdvice}, host.MaxText)
	}
	h.ok(<-folded)
	return verdict
}

func (h *hookRun) recordPrompt(k *Kernel, text string) {
	markers := []string{ExclusionMarker}
	if k != nil {
		if configured, err := view(h.ctx, k, exclusionMarkers); h.ok(err) {
			markers = configured
		}
		earlier, err := view(h.ctx, k, func(r *db.Reader) (bool, error) { return r.IsExcluded(h.state.ID) })
		h.state.Excluded = h.state.Excluded || (h.ok(err) && earlier)
	}
	if slices.ContainsFunc(markers, func(marker string) bool { return strings.Contains(h.event.Text, marker) }) {
		h.state.Excluded = true
		h.ok(shelfOf(h.options.Options).removeCheckpoints(h.state.ID))
	}
	if text != "" && !h.state.Excluded {
		h.observe(journalEntry{Type: "user_prompt", Text: text})
	}
}

// beforeEdit offers what is known about files, the first time that each is edited.
func (h *hookRun) beforeEdit() {
	topic := func(file string) string { return "file " + digest(file)[:12] }
	files := slices.DeleteFunc(h.toolFiles(), func(file string) bool { return slices.Contains(h.shown(), topic(file)) })
	if len(files) == 0 {
		return
	}
	k := h.kernel()
	if k == nil {
		return
	}
	here, err := k.Workspace(h.ctx)
	if !h.ok(err) {
		return
	}
	if here = h.following(k, here); h.handedOver() {
		return
	}
	paths := here.Paths(files)
	known, err := view(h.ctx, k, func(r *db.Reader) (bool, error) { return anyRecordAbout(r, here, paths) })
	if !h.ok(err) || known && h.handOver() {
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
