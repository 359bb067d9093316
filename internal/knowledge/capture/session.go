package capture

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/session/journal"
)

// baselineAge is how long the baseline of a session that never ended is kept.
const baselineAge = 7 * 24 * time.Hour

// baseline is a checkout as a session found it.
type baseline struct {
	Root     string
	Host     host.Name
	Snapshot *worktree.Snapshot
}

func baselinesFolder(home string) string { return filepath.Join(home, "journal", "capture") }

// NoteBaseline looks at the checkout when a session starts, if capture is on. A compaction keeps the first look.
func NoteBaseline(call *session.Call) {
	k := call.Kernel()
	command, err := kernel.View(call.Ctx, k, readCommand)
	dir := filepath.Join(baselinesFolder(call.Options.Home), call.State.ID)
	if !call.OK(err) || command.Line == "" || call.Event.Subagent != "" || call.Journal == nil || journal.Exists(dir) {
		return
	}

	checkout := kernel.CheckoutAt(call.Event.Dir)
	_, err = kernel.View(call.Ctx, k, func(r *db.Reader) (*db.Agent, error) {
		return session.RecordingAgent(r, call.Event.Host)
	})
	if !call.OK(err) || !checkout.HasGit || fspath.TooWide(checkout.Repository.Root) {
		return
	}

	snapshot, err := worktree.Take(call.Ctx, checkout.Repository.Root, nil)
	if !call.OK(err) {
		return
	}

	snapshot.Mask(call.Secrets)
	j, err := journal.Open[baseline](call.Ctx, dir, 0)
	if !call.OK(err) {
		return
	}
	j.State = baseline{Root: checkout.Repository.Root, Host: call.Event.Host, Snapshot: snapshot}
	call.OK(j.Close())
}

// AtSessionEnd is the step that starts the capture, in another process.
// OpenCode tells only when it is idle, so there each turn counts.
func AtSessionEnd(call *session.Call) {
	over := call.Event.Kind == host.SessionEnd || call.Event.Host == host.OpenCode
	dir := filepath.Join(baselinesFolder(call.Options.Home), call.State.ID)
	switch {
	case !over || call.Event.Subagent != "" || call.Options.StartFull == nil || !journal.Exists(dir):
	case call.State.Excluded:
		call.OK(os.RemoveAll(dir))
	default:
		call.OK(call.Options.StartFull("capture", "run", "--session", call.State.ID))
	}
}

// Session captures what changed since a session began. If the command works, earlier diffs get another try.
func Session(ctx context.Context, k *kernel.Kernel, sessionID string) (result Result, err error) {
	defer func() { logError(k, err) }()

	result = newResult()
	command, err := enabledCommand(ctx, k)
	if err != nil {
		return result, err
	}
	if err := kernel.CheckID("session", sessionID); err != nil {
		return result, err
	}

	own, err := queueSession(ctx, k, sessionID)
	sweepBaselines(ctx, k, baselineAge)
	if err != nil || own == "" {
		return result, err
	}

	if err := withWaitingDiff(ctx, own, func(waiting waitingDiff) error {
		return proposeFrom(ctx, k, command, waiting, &result)
	}); err != nil {
		return result, err
	}

	retries := 0
	for _, entry := range journal.List(waitingFolder(k.Home())) {
		err := withWaitingDiff(ctx, entry.Dir, func(waiting waitingDiff) error {
			if waiting.Attempts == 0 || waiting.Attempts >= maxAttempts || retries == maxRetries {
				return errNotTried
			}
			retries++
			return proposeFrom(ctx, k, command, waiting, &result)
		})
		logError(k, err)
	}

	if len(result.Invalid) > 0 {
		logError(k, errors.New("some items were left out: "+strings.Join(result.Invalid, "; ")))
	}
	return result, nil
}

// queueSession turns a session's changes into a waiting diff, and returns its folder, or "" if there are none.
func queueSession(ctx context.Context, k *kernel.Kernel, sessionID string) (dir string, err error) {
	baseline, err := journal.Open[baseline](ctx, filepath.Join(baselinesFolder(k.Home()), sessionID), time.Minute)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, baseline.Close()) }()

	began := &baseline.State
	if began.Snapshot == nil { // a hook that is registered twice has been here
		baseline.Remove()
		return "", nil
	}

	now, err := snapshotOfWork(ctx, k.SeenFrom(began.Root), sessionID)
	if err != nil {
		return "", err
	}

	now.Mask(k.SecretsIn(began.Root))
	changes, err := worktree.Compare(ctx, began.Root, began.Snapshot, now)
	if err != nil {
		return "", err
	}

	if diff := Diff(changes); diff != "" {
		dir = filepath.Join(waitingFolder(k.Home()), kernel.Digest(began.Root + diff)[:16])
		waiting, err := journal.Open[waitingDiff](ctx, dir, 0)
		if err != nil {
			return "", err
		}
		waiting.State = waitingDiff{Root: began.Root, Diff: diff, Agent: string(began.Host)}
		if err := waiting.Close(); err != nil {
			return "", err
		}
	}

	began.Snapshot = now
	if began.Host != host.OpenCode {
		baseline.Remove()
	}
	return dir, nil
}

// snapshotOfWork looks at the working folder's checkout, with the new files that a session wrote.
// Without an id, that is the session that was last active here.
func snapshotOfWork(ctx context.Context, k *kernel.Kernel, sessionID string) (*worktree.Snapshot, error) {
	here, err := k.Workspace(ctx)
	if err != nil {
		return nil, err
	}
	work, err := kernel.View(ctx, k, func(r *db.Reader) (session.Work, error) {
		return session.CurrentWork(k, r, here, sessionID)
	})
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return nil, err
	}

	return worktree.Take(ctx, kernel.CheckoutAt(k.Options.Dir).Repository.Root, work.Written(here.Root))
}

// sweepBaselines drops those older than age. What has changed since then is no longer that session's work.
func sweepBaselines(ctx context.Context, k *kernel.Kernel, age time.Duration) {
	for _, old := range journal.List(baselinesFolder(k.Home())) {
		if time.Since(old.ChangedAt) < age {
			continue
		}
		if j, err := journal.Open[baseline](ctx, old.Dir, 0); err == nil {
			j.Remove()
			logError(k, j.Close())
		}
	}
}
