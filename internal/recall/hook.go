package recall

import (
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/handoff"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/analysis"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/search"
)

// Budgets, in tokens. What comes unasked at every prompt has to stay small.
const startBudget, promptBudget, editBudget = 1500, 500, 350

// maxPromptQuery is how much of a long prompt is searched for, in bytes.
const maxPromptQuery = 16 << 10

// BriefAtStart is the step that gives a model the critical rules, and tells it where work stood.
func BriefAtStart(call *session.Call) {
	here, known := call.Workspace()
	if !known {
		return
	}

	k := call.Kernel()
	workStood := handoff.WhereWorkStood(call, k, here)
	offer(call, k, here, search.ContextQuery{
		Budget: startBudget,
		Focus:  search.FocusCritical,
	}, call.RoomLeft()-len(workStood)-1)
	call.TellOf(db.AboutWork, nil, workStood)
}

// offer tells the model a context of at most maxBytes, unless it holds nothing new.
func offer(call *session.Call, k *kernel.Kernel, here kernel.Workspace, q search.ContextQuery, maxBytes int) {
	q.Project = here.ProjectID()
	q.Root = here.Root
	q.Exclude = call.Shown()
	q.Audience = here.Audience(audience.Unasked)

	for q.Budget > 0 {
		packed, err := k.Engine.Context(call.Ctx, q)
		if !call.OK(err) {
			return
		}

		if len(packed.Text) > maxBytes {
			q.Budget = q.Budget * maxBytes / len(packed.Text) * 9 / 10
			continue
		}

		var ids []string
		for _, result := range slices.Concat(packed.Rules, packed.Lessons) {
			ids = append(ids, result.Record.RecordID())
		}
		if len(ids) > 0 {
			call.MarkShown(ids...)
			call.TellOf(db.AboutRules, ids, packed.Text)
		}
		return
	}
}

// OfferForPrompt is the step that gives a model the rules and lessons that bear on a prompt.
func OfferForPrompt(call *session.Call) {
	k := call.Kernel()
	if k == nil {
		return
	}
	if call.Verdict.Decision != host.NoObjection { // the prompt was for us alone
		call.Fold(k, 0)
		return
	}

	knowledge.RefreshForHook(call)
	here, known := call.Workspace()

	// The commit mostly waits for the disk, so it runs beside the search.
	wait := call.FoldInBackground(k)
	defer wait()

	text := call.Prompt()
	if len(text) > maxPromptQuery {
		text = errorlog.Excerpt(text, maxPromptQuery)
	}
	text = strings.Trim(text, "\" \n") // a prompt that happens to be in quotes is no exact phrase
	if known && text != "" {
		offer(call, k, here, search.ContextQuery{
			Text:   text,
			Budget: promptBudget,
			Focus:  search.FocusAdvice,
		}, host.MaxText)
	}
}

// BeforeEdit is the step that offers what is known about files, the first time that each is edited.
func BeforeEdit(call *session.Call) {
	if call.Event.Tool.Action != host.Edit {
		return
	}

	topic := func(file string) string { return "file " + kernel.Digest(file)[:12] }
	files := slices.DeleteFunc(call.ToolFiles(), func(file string) bool {
		return slices.Contains(call.Shown(), topic(file))
	})
	if len(files) == 0 {
		return
	}

	knowledge.RefreshForHook(call)
	here, found := call.Workspace()
	if !found {
		return
	}

	k := call.Kernel()
	paths := here.Paths(files)
	known, err := kernel.View(call.Ctx, k, func(r *db.Reader) (bool, error) { return anyRecordAbout(r, here, paths) })
	if !call.OK(err) {
		return
	}
	for _, file := range files {
		call.MarkShown(topic(file))
	}
	if known {
		offer(call, k, here, search.ContextQuery{
			Files:  paths,
			Budget: editBudget,
			Focus:  search.FocusAdvice,
		}, host.MaxText)
	}
}

// anyRecordAbout is a cheap test that spares most edits a search: does a record name one of the files, or a memory
// mention it?
func anyRecordAbout(r *db.Reader, here kernel.Workspace, paths []string) (bool, error) {
	for _, kind := range []db.Kind{db.KindMemory, db.KindLesson} {
		if naming, err := r.Count(kind, db.Filter{
			Files:        paths,
			InScope:      true,
			ScopeProject: here.ProjectID(),
			Checkout:     here.Root,
		}); err != nil || naming > 0 {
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
