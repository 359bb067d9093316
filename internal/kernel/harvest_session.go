package kernel

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/capture"
	"agent-kernel/internal/host"
	"agent-kernel/internal/journal"
	"agent-kernel/internal/worktree"
)

// baselineAge is how long the baseline of a session that never ended is kept.
const baselineAge = 7 * 24 * time.Hour

// harvestBaseline is a checkout as a session found it.
type harvestBaseline struct {
	Root     string
	Host     host.Name
	Snapshot *worktree.Snapshot
}

func harvestBaselines(home string) string { return filepath.Join(home, "journal", "capture") }

// noteBaseline looks at the checkout when a session starts, if capture is on. A compaction keeps the first look.
func noteBaseline(h *hookRun) {
	k := h.kernel()
	command, err := view(h.ctx, k, readHarvestCommand)
	dir := filepath.Join(harvestBaselines(h.options.Home), h.state.ID)
	if !h.ok(err) || command.Line == "" || h.event.Subagent != "" || h.journal == nil || journal.Exists(dir) {
		return
	}
	s := siteOf(h.event.Dir)
	_, err = view(h.ctx, k, func(r *db.Reader) (*db.Agent, error) { return recordingAgent(r, h.event.Host) })
	if !h.ok(err) || !s.git || tooWide(s.checkout.Root) {
		return
	}
	snapshot, err := worktree.Take(h.ctx, s.checkout.Root, nil)
	if !h.ok(err) {
		return
	}
	snapshot.Mask(h.secrets)
	if j, err := journal.Open[harvestBaseline](h.ctx, dir, 0); h.ok(err) {
		j.State = harvestBaseline{s.checkout.Root, h.event.Host, snapshot}
		h.ok(j.Close())
	}
}

// startHarvest leaves all the work to another process. OpenCode tells only when it is idle, so there each turn counts.
func (h *hookRun) startHarvest() {
	over := h.event.Kind == host.SessionEnd || h.event.Host == host.OpenCode
	dir := filepath.Join(harvestBaselines(h.options.Home), h.state.ID)
	switch {
	case !over || h.event.Subagent != "" || h.options.StartFull == nil || !journal.Exists(dir):
	case h.state.Excluded:
		h.ok(os.RemoveAll(dir))
	default:
		h.ok(h.options.StartFull("capture", "run", "--session", h.state.ID))
	}
}

// HarvestSession captures what changed since a session began. If the command works, earlier diffs get another try.
func (k *Kernel) HarvestSession(ctx context.Context, sessionID string) (result Harvest, err error) {
	defer func() { k.logHarvest(err) }()
	result = newHarvest()
	command, err := k.harvestCommand(ctx)
	if err = firstError(err, checkID("session", sessionID)); err != nil {
		return result, err
	}
	own, err := k.shelveSession(ctx, sessionID)
	if k.sweepBaselines(ctx, baselineAge); err != nil || own == "" {
		return result, err
	}
	if err := withJob(ctx, own, func(job harvestJob) error { return k.harvest(ctx, command, job, &result) }); err != nil {
		return result, err
	}
	retries := 0
	for _, waiting := range journal.List(harvestJobs(k.Home())) {
		k.logHarvest(withJob(ctx, waiting.Dir, func(job harvestJob) error {
			if job.Attempts == 0 || job.Attempts >= maxHarvestAttempts || retries == maxHarvestRetries {
				return errNotTried
			}
			retries++
			return k.harvest(ctx, command, job, &result)
		}))
	}
	if len(result.Invalid) > 0 {
		k.logHarvest(errors.New("some items were left out: " + strings.Join(result.Invalid, "; ")))
	}
	return result, nil
}

// shelveSession turns a session's changes into a waiting diff, and returns its folder, or "" if there are none.
func (k *Kernel) shelveSession(ctx context.Context, sessionID string) (dir string, err error) {
	baseline, err := journal.Open[harvestBaseline](ctx, filepath.Join(harvestBaselines(k.Home()), sessionID), time.Minute)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, baseline.Close()) }()
	began := &baseline.State
	if began.Snapshot == nil { // a hook that is registered twice has been here
		baseline.Remove()
		return "", nil
	}
	now, err := k.seenFrom(began.Root).snapshotOfWork(ctx, sessionID)
	if err != nil {
		return "", err
	}
	now.Mask(k.secretsIn(began.Root))
	changes, err := worktree.Compare(ctx, began.Root, began.Snapshot, now)
	if err != nil {
		return "", err
	}
	if diff := capture.Diff(changes); diff != "" {
		dir = filepath.Join(harvestJobs(k.Home()), digest(began.Root + diff)[:16])
		job, err := journal.Open[harvestJob](ctx, dir, 0)
		if err != nil {
			return "", err
		}
		job.State = harvestJob{Root: began.Root, Diff: diff, Agent: string(began.Host)}
		if err := job.Close(); err != nil {
			return "", err
		}
	}
	if began.Snapshot = now; began.Host != host.OpenCode {
		baseline.Remove()
	}
	return dir, nil
}

// snapshotOfWork looks at the working folder's checkout, with the new files that a session wrote.
// Without an id, that is the session that was last active here.
func (k *Kernel) snapshotOfWork(ctx context.Context, sessionID string) (*worktree.Snapshot, error) {
	here, err := k.Workspace(ctx)
	if err != nil {
		return nil, err
	}
	work, err := view(ctx, k, func(r *db.Reader) (sessionWork, error) { return k.currentWork(r, here, sessionID) })
	if err != nil && !errors.Is(err, db.ErrNotFound) {
		return nil, err
	}

	return worktree.Take(ctx, siteOf(k.options.Dir).checkout.Root, work.written(here.Root))
}

// sweepBaselines drops those older than age. What has changed since then is no longer that session's work.
func (k *Kernel) sweepBaselines(ctx context.Context, age time.Duration) {
	for _, old := range journal.List(harvestBaselines(k.Home())) {
		if time.Since(old.ChangedAt) < age {
			continue
		}
		if j, err := journal.Open[harvestBaseline](ctx, old.Dir, 0); err == nil {
			j.Remove()
			k.logHarvest(j.Close())
		}
	}
}
