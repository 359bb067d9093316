package failure

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/project"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/session/journal"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/visible"
)

// watchState is the commands that are failing in one checkout, and what has been done since. All sessions and
// subagents share it, as they share the files: one may fix what another broke.
type watchState struct {
	Open  []openFailure
	Trail []trailStep
	// Steps counts all that the trail has ever held.
	Steps int
	// Written names, from the root, the files that agents have changed. Other files are read only if git tracks them.
	Written []string `json:",omitempty"`
}

// openFailure is one error of a command that has not passed since.
type openFailure struct {
	// Key identifies the command and its folder.
	Key, Lesson, Headline string
	// Parts are the command's own steps, which are no fix for it.
	Parts []string
	// AnsweredBy is the lesson whose fix was shown.
	AnsweredBy string `json:",omitempty"`
	// Model is who last saw it fail.
	Model string
	// First and Last are the first and the latest time that it failed. Retry is just before it was run again.
	First, Last snapshot
	Retry       *snapshot `json:",omitempty"`
}

// snapshot is a point in a checkout's history.
type snapshot struct {
	At    db.Time
	Steps int
	// Snapshot names a file of the journal. It is empty if git could not tell.
	Snapshot string `json:",omitempty"`
}

// trailStep is an edit or a command that may have changed something.
type trailStep struct {
	File, Diff, Command string `json:",omitempty"`
}

const (
	maxOpenFailures, maxTrail = 12, 200
	snapshotPrefix            = "snapshot-"
)

// watch is a checkout's journal, locked.
type watch struct {
	*watchState
	ctx     context.Context
	journal *journal.Journal[watchState]
	root    string
	git     bool
	secrets redact.Patterns
}

func watchJournals(home string) string { return filepath.Join(home, "journal", "failures") }

func commandKey(command, dir string) string {
	return kernel.Digest(fspath.Real(dir) + "\n" + cmdline.Identity(command))[:16]
}

// watching runs work on the watch of the checkout that holds dir. Unless create is set, it does so only if something
// fails there.
func watching(call *session.Call, dir string, create bool, work func(*watch)) {
	if entries, _ := os.ReadDir(watchJournals(call.Options.Home)); len(entries) == 0 && !create {
		return
	}

	w := &watch{ctx: call.Ctx, root: fspath.Real(dir), secrets: call.Secrets}
	for !fspath.IsFolder(w.root) && filepath.Dir(w.root) != w.root &&
		fspath.Within(fspath.Real(call.State.Dir), filepath.Dir(w.root)) {
		w.root = filepath.Dir(w.root)
	}

	if checkout, found := project.Locate(w.root); found && !fspath.TooWide(checkout.Root) {
		w.root = checkout.Root
		w.git = true
	} else if start := fspath.Real(call.State.Dir); fspath.Within(start, w.root) {
		w.root = start
	}

	path := filepath.Join(watchJournals(call.Options.Home), kernel.Digest(w.root)[:16])
	if !create && !journal.Exists(path) {
		return
	}

	var err error
	w.journal, err = journal.Open[watchState](call.Ctx, path, session.JournalWait)
	if !call.OK(err) {
		return
	}

	w.watchState = &w.journal.State
	defer func() { call.OK(w.close()) }()

	w.Open = slices.DeleteFunc(w.Open, func(f openFailure) bool {
		return call.Now.UTC().Sub(f.Last.At.UTC()) > session.AbandonedAfter
	})
	work(w)
}

// close removes the snapshots that no failure needs any more.
func (w *watch) close() error {
	if len(w.Open) == 0 {
		w.journal.Remove()
	}

	files, err := os.ReadDir(w.journal.Path(""))
	for _, file := range files {
		name := file.Name()
		needed := slices.ContainsFunc(w.Open, func(f openFailure) bool {
			return f.First.Snapshot == name || f.Last.Snapshot == name || (f.Retry != nil && f.Retry.Snapshot == name)
		})
		if strings.HasPrefix(name, snapshotPrefix) && !needed {
			err = errors.Join(err, os.Remove(w.journal.Path(name)))
		}
	}

	return errors.Join(err, w.journal.Close())
}

func (w *watch) add(step trailStep) {
	w.Trail = lists.Last(append(w.Trail, step), maxTrail)
	w.Steps++
	if step.File != "" {
		w.noteWritten(step.File)
	}
}

func (w *watch) noteWritten(path string) {
	w.Written = lists.Last(lists.Distinct(w.Written, []string{w.relative(path)}), maxTrail)
}

// addCommands notes the steps of a line that may have changed something.
func (w *watch) addCommands(steps []cmdline.Step) {
	for _, step := range steps {
		if !step.Passive {
			w.add(trailStep{Command: stepName(step)})
		}
		for _, target := range cmdline.Writes(step.Text) {
			if !filepath.IsAbs(target) {
				target = filepath.Join(step.Dir, target)
			}
			w.noteWritten(fspath.Real(target))
		}
	}
}

func stepName(step cmdline.Step) string { return visible.OneLine(step.Text, 160) }

func (w *watch) relative(path string) string {
	if relative, err := filepath.Rel(w.root, path); err == nil && fspath.Within(w.root, path) {
		return filepath.ToSlash(relative)
	}
	return path
}

// mark returns the present moment. Without a snapshot, the trail alone tells what changes.
func (w *watch) mark(now db.Time) snapshot {
	m := snapshot{At: now, Steps: w.Steps}
	if !w.git {
		return m
	}

	snapshot, err := worktree.Take(w.ctx, w.root, w.Written)
	if err != nil {
		return m
	}

	snapshot.Mask(w.secrets)
	encoded, _ := json.Marshal(snapshot) // strings always encode
	name := snapshotPrefix + kernel.Digest(string(encoded))[:16]
	if os.WriteFile(w.journal.Path(name), encoded, 0o600) == nil {
		m.Snapshot = name
	}
	return m
}

// compare returns the files that git sees changed between two moments, and whether it could tell.
func (w *watch) compare(from, to snapshot) ([]worktree.Change, bool) {
	if from.Snapshot == "" || to.Snapshot == "" || from.Snapshot == to.Snapshot {
		return nil, from.Snapshot != "" && to.Snapshot != ""
	}

	var snapshots [2]worktree.Snapshot
	for i, m := range []snapshot{from, to} {
		if encoded, err := os.ReadFile(w.journal.Path(m.Snapshot)); err != nil ||
			json.Unmarshal(encoded, &snapshots[i]) != nil {
			return nil, false
		}
	}

	snapshots[1].Mask(w.secrets)
	changes, err := worktree.Compare(w.ctx, w.root, &snapshots[0], &snapshots[1])
	return changes, err == nil
}

// isStashedSince reports whether work has been put aside since a moment, as agents do to see if a failure is older
// than their change.
func (w *watch) isStashedSince(from snapshot) bool {
	var commands []string
	for _, step := range lists.Last(w.Trail, w.Steps-from.Steps) {
		commands = append(commands, step.Command)
	}
	return cmdline.SetsWorkAside(commands)
}

// changes returns what was done between two moments of a failure, with absolute paths. It is nil if nothing was,
// and empty if only files changed that are neither git's nor an agent's.
func (w *watch) changes(f openFailure, from, to snapshot) *db.Repair {
	steps := lists.Last(w.Trail, w.Steps-from.Steps)

	var edited, commands, diffs []string
	for _, step := range steps {
		edited = append(edited, step.File)
		if !slices.Contains(f.Parts, step.Command) && !strings.HasPrefix(step.Command, "git stash") {
			commands = append(commands, step.Command)
		}
	}
	edited = lists.Distinct(edited)
	commands = lists.Distinct(commands)

	all, certain := w.compare(from, to)
	seen := slices.DeleteFunc(slices.Clone(all), func(change worktree.Change) bool { return change.Foreign })
	if certain {
		edited = w.withGitsView(edited, seen, from.At)
	}
	for _, change := range seen {
		diffs = append(diffs, change.Diff)
	}

	// Git's diff is the better one. The tool's serves outside git, and for a file that was not read before the edit.
	for _, step := range steps {
		lacksDiff := slices.Contains(seen, worktree.Change{Path: w.relative(step.File)})
		if !w.git || lacksDiff {
			diffs = append(diffs, step.Diff)
		}
	}

	// The same command with other flags only looks closer, unless it changed files, as `lint --fix` does.
	if len(edited) == 0 {
		commands = slices.DeleteFunc(commands, func(command string) bool {
			return slices.ContainsFunc(f.Parts, func(part string) bool { return cmdline.Variant(part, command) })
		})
	}
	if len(edited)+len(commands)+len(all) == 0 {
		return nil
	}
	return &db.Repair{
		Files:      edited,
		Commands:   lists.Last(commands, maxRepairCommands),
		Diff:       joinDiffs(lists.Distinct(diffs)),
		Attributed: true,
	}
}

// withGitsView adds the files that git saw change to those that tools edited, and drops the edits that were undone.
func (w *watch) withGitsView(edited []string, seen []worktree.Change, since db.Time) []string {
	var changed, rewritten []string
	for _, change := range seen {
		changed = append(changed, filepath.Join(w.root, filepath.FromSlash(change.Path)))
	}

	for _, path := range edited {
		// A file that was not written since is one that the host edited earlier or elsewhere, so its word stands.
		if info, err := os.Stat(path); !slices.Contains(changed, path) &&
			(errors.Is(err, os.ErrNotExist) || (err == nil && db.TimeOf(info.ModTime()) >= since)) {
			rewritten = append(rewritten, w.relative(path))
		}
	}

	ignored := worktree.Ignored(w.ctx, w.root, rewritten)
	return lists.Distinct(slices.DeleteFunc(edited, func(path string) bool {
		return slices.Contains(rewritten, w.relative(path)) && !slices.Contains(ignored, w.relative(path))
	}), changed)
}
