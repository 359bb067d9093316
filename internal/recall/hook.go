package recall

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/file/filepattern"
	"agent-kernel/internal/handoff"
	"agent-kernel/internal/host"
	"agent-kernel/internal/host/loaded"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/search"
	"agent-kernel/search/subject"
)

// The most tokens that one answer of a hook has, with its other notes and its markers. At a start, the bytes that
// hosts pass on usually run out first.
const startBudget, promptBudget, fileBudget = 3000, 500, 600

// maxPromptQuery is how much of a long prompt is searched for, in bytes.
const maxPromptQuery = 16 << 10

// hasEveryRule is among the things shown to a model once no rule is left that a kind of file could call for.
const hasEveryRule = "every rule"

// BriefAtStart is the step that gives a model the standing rules, and tells it where work stood.
func BriefAtStart(call *session.Call) {
	here, known := call.Workspace()
	if !known {
		return
	}

	parents, err := parentsOf(call.Ctx, call.Kernel(), here)
	call.OK(err) // the project's own rules are still worth telling

	workStood := handoff.WhereWorkStood(call, call.Kernel(), here)
	offer(call, here, search.ContextQuery{
		Focus:    search.FocusStanding,
		Parents:  parents,
		Budget:   startBudget,
		MaxBytes: call.RoomLeft() - len(workStood) - 1,
	})
	call.TellOf(db.AboutWork, nil, workStood)
}

// OfferForPrompt is the step that gives a model the rules and lessons that a prompt calls for.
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
	if known && !subject.IsSmallTalk(text) {
		offer(call, here, search.ContextQuery{
			Focus:     search.FocusAdvice,
			Text:      text,
			ByMeaning: true,
			BriefedAt: call.State.StartedAt,
			Budget:    call.TokensLeft(promptBudget),
			MaxBytes:  call.RoomLeft(),
		})
	}
}

// offer tells the model what a context holds that is new to it.
func offer(call *session.Call, here kernel.Workspace, q search.ContextQuery) {
	if q.Budget <= 0 || q.MaxBytes <= 0 {
		return
	}

	guidance := sync.OnceValue(func() *loaded.Guidance { return loadedGuidance(call, here, q) })
	var inGuidance []string
	q.Knows = func(m *db.Memory) bool {
		// A guidance file does not say which of two rules wins.
		isHeld := len(m.Overrides) == 0 && guidance().Holds(m.Text, filepattern.MatchAny(m.Files, q.Files))
		if isHeld {
			inGuidance = append(inGuidance, m.ID)
		}
		return isHeld
	}

	q.Project = here.ProjectID()
	q.Root = here.Root
	q.Exclude = call.Shown()
	q.Audience = here.Audience(audience.Unasked)

	packed, err := call.Kernel().Engine.Context(call.Ctx, q)
	if !call.OK(err) {
		return
	}

	var ids []string
	for _, result := range slices.Concat(packed.Rules, packed.Lessons) {
		ids = append(ids, result.Record.RecordID())
	}
	if len(ids) > 0 {
		call.TellOf(db.AboutRules, ids, packed.Text)
	}

	// Those in the guidance are noted too, since the model keeps them even if the file changes.
	call.MarkShown(slices.Concat(inGuidance, ids)...)
	if packed.Untold == 0 {
		call.MarkShown(hasEveryRule)
	} else {
		call.UnmarkShown(hasEveryRule)
	}
}

// loadedGuidance reads the guidance files that the event's model has.
func loadedGuidance(call *session.Call, here kernel.Workspace, q search.ContextQuery) *loaded.Guidance {
	home, _ := os.UserHomeDir() // without one, the host has no files of the user's either
	s := loaded.Session{
		Host:     call.Event.Host,
		InVSCode: call.Event.VSCodeName != "",
		Home:     home,
		Root:     cmp.Or(here.Root, here.Dir),
		Dir:      cmp.Or(call.State.Dir, here.Dir),
		LoadedAt: call.State.StartedAt.UTC(),
	}
	if q.Focus == search.FocusStanding { // a host reads its files anew after compaction, too
		s.LoadedAt = call.Now.UTC()
	}

	for _, file := range q.Files {
		s.Files = append(s.Files, filepath.Join(s.Root, file))
	}
	return loaded.Read(s)
}
