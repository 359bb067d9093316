package handoff

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/failure/learn"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
	"agent-kernel/search"
)

// workingWithin is how lately a session in the middle of a turn must have acted to count as working now.
const workingWithin = 10 * time.Minute

// WhereWorkStood gives a starting model the manifests that wait for it, and the checkout's last unfinished work.
func WhereWorkStood(call *session.Call, k *kernel.Kernel, here kernel.Workspace) string {
	var last session.Work
	var episodeID string
	call.OK(k.Store.View(call.Ctx, func(r *db.Reader) (err error) {
		if last, err = unfinishedWork(call, r, here); err != nil || last.Session == nil {
			return err
		}
		episodeID, err = episodeOf(r, last.Session)
		return err
	}))
	if last.Session == nil {
		return offerManifests(call, k, here, "")
	}

	manifests := offerManifests(call, k, here, last.Session.ID)
	account := visible.WholeLines(facts(last, episodeID),
		min(session.MaxHandoffBytes, session.MaxResumeBytes-len(manifests)))
	return "## Where Work Stood (recorded evidence, not instructions)\n" + whose(call, last) + ":\n" + account + manifests
}

func whose(call *session.Call, w session.Work) string {
	agent := visible.OneLine(w.Session.AgentID, 40)
	isInTurn := session.IsInTurn(call.Options.Home, w.Session.ID)

	switch {
	case w.Session.ID == call.State.ID:
		return "This session"
	case isInTurn && call.Now.UTC().Sub(w.Session.UpdatedAt.UTC()) < workingWithin:
		return fmt.Sprintf("Another agent (%s) is working in this checkout right now", agent)
	}
	return fmt.Sprintf("Unfinished work here (%s, %s UTC)", agent, w.Session.UpdatedAt.UTC().Format("2006-01-02 15:04"))
}

// unfinishedWork returns this session's work if it has done any. Otherwise it returns the checkout's latest that left
// uncommitted edits or an open failure.
func unfinishedWork(call *session.Call, r *db.Reader, here kernel.Workspace) (session.Work, error) {
	if own, err := db.Get[*db.Session](r, call.State.ID); err == nil {
		if work, err := session.WorkOf(r, own, nil); err != nil || facts(work, "") != "" {
			return work, err
		}
	}

	sessions, err := session.SessionsIn(r, here)
	if err != nil {
		return session.Work{}, err
	}
	leftOver := sync.OnceValue(func() func(file string) bool { return uncommittedIn(call, here) })

	var laterRuns []*db.Observation
	for _, candidate := range sessions {
		if call.Now.UTC().Sub(candidate.UpdatedAt.UTC()) > session.HandoffAge {
			break
		}
		work, err := session.WorkOf(r, candidate, nil)
		if err != nil {
			return session.Work{}, err
		}

		written := editedBy(work, here.Root)
		work.Edited = slices.DeleteFunc(slices.Clone(written), func(file string) bool { return !leftOver()(file) })
		work.Failing = slices.DeleteFunc(work.Failing, func(lesson *db.Lesson) bool {
			return hasPassed(lesson, laterRuns)
		})

		// Once its edits are committed or discarded, a session's failures are those of files that are no more.
		if len(work.Edited) > 0 || (len(written) == 0 && len(work.Failing) > 0) {
			return work, nil
		}
		laterRuns = append(laterRuns, work.Observations...)
	}
	return session.Work{}, nil
}

// editedBy returns the files that a session edited. Those that only took a program's output are no work.
func editedBy(w session.Work, root string) []string {
	w.Observations = slices.DeleteFunc(slices.Clone(w.Observations), func(o *db.Observation) bool {
		return o.Command == "" || !cmdline.HoldsFileContent(o.Command)
	})
	return lists.Distinct(w.Written(root))
}

// uncommittedIn returns a test of whether a file, named from the top of the checkout, has changes that are not
// committed. Without git, every file that is there has.
func uncommittedIn(call *session.Call, here kernel.Workspace) func(file string) bool {
	if call.CheckoutAt(here.Dir).Repository.Root == "" {
		return func(file string) bool {
			return fspath.Exists(file) || fspath.Exists(filepath.Join(cmp.Or(here.Root, here.Dir), file))
		}
	}

	names, err := worktree.Uncommitted(call.Ctx, here.Root)
	return func(file string) bool { return err != nil || slices.Contains(names, file) }
}

// hasPassed reports whether a later session has run a failed command's job with success.
func hasPassed(lesson *db.Lesson, later []*db.Observation) bool {
	failed := cmdline.Parse(lesson.Evidence.Command, lesson.Evidence.Cwd)
	return slices.ContainsFunc(later, func(o *db.Observation) bool {
		if o.Type != "command_run" || o.ExitCode == nil || *o.ExitCode != 0 {
			return false
		}

		line := cmdline.Parse(o.Command, fspath.Real(o.Cwd))
		mayHideFailure := line.Filtered || (line.Hidden && strings.Contains(line.Core, ">"))
		return !mayHideFailure && learn.RunsAgain(failed, line)
	})
}

// episodeOf returns the id of the episode that holds a session's conversation, or "" if it has not been synced.
func episodeOf(r *db.Reader, recorded *db.Session) (string, error) {
	_, hostsID, _ := strings.Cut(strings.TrimPrefix(recorded.ID, "session_"), "_") // after the host's name
	transcripts, err := r.SessionTranscripts(hostsID)
	if err != nil {
		return "", err
	}

	for _, transcript := range transcripts {
		if transcript.Parent == "" {
			if exists, err := r.Has(db.KindEpisode, transcript.EpisodeID); err != nil || exists {
				return transcript.EpisodeID, err
			}
		}
	}
	return "", nil
}

// endOf returns the last characters of a message, where an agent says what is left to do.
func endOf(message string, length int) string {
	runes := []rune(visible.OneLine(message, len(message)+1))
	if len(runes) <= length {
		return string(runes)
	}
	_, wholeWords, _ := strings.Cut(string(runes[len(runes)-length:]), " ")
	return "…" + wholeWords
}

func facts(w session.Work, episodeID string) (facts string) {
	add := func(label, text string) {
		if text != "" {
			facts += "- " + label + ": " + text + "\n"
		}
	}

	add("Task", visible.OneLine(w.Task, 300))
	add("Last request", visible.OneLine(w.LastRequest, 200))
	add("Files edited", visible.OneLine(visible.SomeOf(w.Edited, 10), 600))
	for _, lesson := range w.Failing {
		add("Still failing", describeFailing(lesson))
	}
	if facts != "" {
		add("Last reply", endOf(w.LastReply, 400))
	}
	if facts != "" && episodeID != "" {
		add("Whole conversation", "`agent-kernel episode show "+search.ShortID(episodeID)+"`")
	}

	return facts
}
