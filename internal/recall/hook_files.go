package recall

import (
	"path/filepath"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/analysis"
	"agent-kernel/search"
)

// maxFilesAtOnce is the most files that a command may read for each to count as one that the agent works on.
const maxFilesAtOnce = 8

// OfferForFiles is the step that gives a model the rules about a file or its kind, the first time that it reads the
// file and the first time that it edits it. The read matters most: what is said at an edit arrives after it.
func OfferForFiles(call *session.Call) {
	isEdit := call.Event.Tool.Action == host.Edit
	topic := func(file string) string {
		if isEdit {
			return "file " + kernel.Digest(file)[:12]
		}
		return "read " + kernel.Digest(file)[:12]
	}

	files := slices.DeleteFunc(filesInPlay(call), func(file string) bool {
		return slices.Contains(call.Shown(), topic(file))
	})
	if len(files) == 0 {
		return
	}

	if isEdit {
		knowledge.RefreshForHook(call)
	}
	here, found := call.Workspace()
	if !found {
		return
	}
	paths := here.Paths(files)

	isWorthSearch := !slices.Contains(call.Shown(), hasEveryRule)
	if !isWorthSearch {
		var err error
		isWorthSearch, err = kernel.View(call.Ctx, call.Kernel(), func(r *db.Reader) (bool, error) {
			return anyRecordAbout(r, here, paths)
		})
		if !call.OK(err) {
			return
		}
	}

	for _, file := range files {
		call.MarkShown(topic(file))
	}
	if isWorthSearch {
		offer(call, here, search.ContextQuery{
			Focus:    search.FocusAdvice,
			Files:    paths,
			Budget:   call.TokensLeft(fileBudget),
			MaxBytes: call.RoomLeft(),
		})
	}
}

// filesInPlay returns the files that the event's tool reads or edits. Codex has no tool to read with but its shell.
func filesInPlay(call *session.Call) []string {
	switch call.Event.Tool.Action {
	case host.Read, host.Edit:
		return call.ToolFiles()
	case host.Shell:
		if files := call.Reading().Files; len(files) <= maxFilesAtOnce {
			return slices.DeleteFunc(files, func(file string) bool { return !fspath.Exists(file) })
		}
	}
	return nil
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
