package guard

import (
	"path/filepath"
	"slices"
	"time"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/guard/own"
	"agent-kernel/internal/guard/rules/gitstate"
	"agent-kernel/internal/host"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
)

// This file follows which changes are the session's own.

const (
	maxRunningTools, maxSightings = 8, 64
	// gitPatience is how long git may take to show the saved versions of one command's files.
	gitPatience = 3 * time.Second
)

// ownState is the guard's part of a session's state.
type ownState struct {
	own.Work
	Running []runningTool `json:",omitempty"`
}

// runningTool is a tool between its two events.
type runningTool struct {
	Call      string
	Sightings []own.Sighting `json:",omitempty"`
	// Sweeps is the top of the checkout, if the tool may change any file there. Uncommitted lists those that
	// differed from the last commit before it.
	Sweeps      string   `json:",omitempty"`
	Uncommitted []string `json:",omitempty"`
}

func ownStateOf(call *session.Call) *ownState { return session.OwnState[ownState](call, "own") }

// SightFiles is the step that looks at the files that the event's tool may change.
func SightFiles(call *session.Call) {
	action := call.Event.Tool.Action
	if action != host.Edit && action != host.Shell {
		return
	}

	state := ownStateOf(call)
	tool := runningTool{Call: call.ToolCallID()}
	verdict := BuiltInVerdict(call)
	named := namedByCommands(call, verdict.Runs)
	paths := slices.Concat(call.EditedPaths(), verdict.Writes, verdict.Made, named.Paths)

	root := call.CheckoutAt(call.Absolute(call.Event.Tool.Dir)).Repository.Root
	if root != "" && (named.AreUnknown || sweeps(verdict.Runs)) {
		if names, err := worktree.Uncommitted(call.Ctx, root); err == nil && len(names) <= 10*maxSightings {
			tool.Sweeps = root
			tool.Uncommitted = names
			paths = append(paths, state.Paths()...)
		}
	}

	state.CheckFolders()
	paths = lists.Distinct(paths)
	for _, path := range paths[:min(len(paths), maxSightings)] {
		if filepath.IsAbs(path) && isStorable(call, path) {
			tool.Sightings = append(tool.Sightings, state.Sight(fspath.Real(path)))
		}
	}

	for _, move := range slices.Concat(verdict.Moves, movesOfPatch(call)) {
		// What is copied from elsewhere stays there, unless it is the session's copy of somebody's work.
		isAtStake := !move.IsCopy || fspath.Within(root, move.From) || state.HasChanged(move.From)
		if isAtStake && state.HoldsOthersWork(move.From, savedVersions(call)) && isStorable(call, move.To) {
			tool.Sightings = append(tool.Sightings, own.Sighting{Path: move.To, TakesOthers: true})
		} else if i := slices.IndexFunc(tool.Sightings, func(s own.Sighting) bool { return s.Path == move.From }); i >= 0 {
			tool.Sightings[i].IsSaved = true
		}
	}

	if root != "" && slices.ContainsFunc(verdict.Runs, bringsBackStash) {
		tool.Sweeps = ""
		for i := range tool.Sightings {
			tool.Sightings[i].TakesOthers = true
		}
	}

	state.Running = slices.DeleteFunc(state.Running, func(r runningTool) bool { return r.Call == tool.Call })
	state.Running = lists.Last(append(state.Running, tool), maxRunningTools)
}

func isStorable(call *session.Call, path string) bool {
	storable, _ := redact.StorableWith(call.Secrets, path)
	return storable == path
}

// NoteChanges is the step that records what the event's tool has changed.
func NoteChanges(call *session.Call) {
	state := ownStateOf(call)
	i := slices.IndexFunc(state.Running, func(r runningTool) bool { return r.Call == call.ToolCallID() })
	if i < 0 {
		return
	}
	tool := state.Running[i]
	state.Running = slices.Delete(state.Running, i, i+1)

	if call.Event.Tool.Action == host.Edit && call.Event.Tool.Ending != host.Exited {
		return // it changed nothing, so whatever has changed is somebody else's
	}

	if tool.Sweeps != "" {
		names, _ := worktree.Uncommitted(call.Ctx, tool.Sweeps) // without them, nothing more is the session's
		for _, name := range names {
			if !slices.Contains(tool.Uncommitted, name) && len(tool.Sightings) < 5*maxSightings {
				tool.Sightings = append(tool.Sightings, own.Sighting{
					Path:   filepath.Join(tool.Sweeps, name),
					Before: own.Committed,
				})
			}
		}
	}

	state.Note(tool.Sightings)
}

// ownership answers the built-in rules' question of whether a path holds only this session's work. It reads the
// session's state when it is first asked, since few commands discard anything.
func ownership(call *session.Call) func(path string, keepsStaged bool) bool {
	return func(path string, keepsStaged bool) bool {
		work := session.Once(call, "own work", func() *own.Work {
			call.PeekState()
			return &ownStateOf(call).Work
		})
		return work.Owns(filepath.FromSlash(path), savedVersions(call), keepsStaged)
	}
}

// savedVersions asks git what it holds of a file.
func savedVersions(call *session.Call) own.Saved {
	deadline := session.Once(call, "deadline for saved versions", func() time.Time { return time.Now().Add(gitPatience) })

	return func(path string) (committed, staged own.Version) {
		repo, isInRepository := gitstate.Open(call.Ctx, filepath.Dir(path), deadline)
		if !isInRepository {
			return own.Absent, own.Absent
		}
		return savedVersion(repo, "HEAD", path), savedVersion(repo, "", path)
	}
}

func savedVersion(repo *gitstate.Repo, revision, path string) own.Version {
	content, isThere, err := repo.Content(revision, filepath.ToSlash(path))
	switch {
	case err != nil:
		return "unread" // which no file has been through
	case !isThere:
		return own.Absent
	}
	return own.VersionOf([]byte(content))
}
