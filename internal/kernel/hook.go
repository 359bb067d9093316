package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/capture"
	"agent-kernel/internal/host"
	"agent-kernel/internal/journal"
	"agent-kernel/internal/redact"
)

// ErrHandOver says that an event needs the full program. Nothing has been changed.
var ErrHandOver = errors.New("this event needs the full program")

// HookOptions is what the hook front end supplies.
type HookOptions struct {
	Options
	// CanHandOver makes Hook return ErrHandOver for an event that searches, or that finds the store missing or old.
	CanHandOver bool
	// StartFull starts a command of the full program, and does not wait for it. It may be nil.
	StartFull func(args ...string) error
	// Early may be nil.
	Early EarlyStore
}

const (
	// How long a write waits for other writers: briefly, unless what it saves would be lost.
	hookBusyTimeout, hookPatientTimeout = 100 * time.Millisecond, time.Second
	// journalWait is how long a hook waits for a parallel one, which may be running git.
	journalWait = 2 * time.Second
	// maxInlineUpgrade is the size of the largest store that a hook upgrades itself.
	maxInlineUpgrade = 8 << 20
)

// hookRun is the work on one event. Its steps note their errors and carry on, because hooks fail open.
type hookRun struct {
	ctx     context.Context
	options HookOptions
	event   host.Event
	now     db.Time

	// journal is nil where the home cannot be written. state then lasts for this event alone.
	journal *journal.Journal[hookSession]
	state   *hookSession
	// packSecrets is known if the guard has read the pack. secrets is set by maskEvent.
	packSecrets packSecrets
	secrets     redact.Patterns
	// unmaskedCall is callText from before that, which is how the guard sees the call. Only its hash is kept.
	unmaskedCall string

	soughtGate  bool
	foundGate   *projectGate
	lastSite    *site
	lastSiteDir string

	opened   *Kernel
	openErr  error
	problems []error
}

// Hook answers an event of a host. The verdict holds even beside an error, which is only for the log.
func Hook(ctx context.Context, options HookOptions, event host.Event) (host.Verdict, error) {
	if event.Kind == host.Ignored || event.Session == host.ProbeSession {
		return host.Verdict{}, nil
	}
	if event.Kind != host.BeforeTool && capture.Running() { // limits still hold for a capture's own agent
		return host.Verdict{}, nil
	}
	event.Dir = cmp.Or(event.Dir, options.Dir)
	options.Dir, options.Channel, options.BusyTimeout = event.Dir, "hook", hookBusyTimeout
	h := &hookRun{ctx: ctx, options: options, event: event, now: db.TimeOf(options.now())}
	defer h.closeStore()
	verdict := h.judge()
	if errors.Is(h.openErr, ErrHandOver) && verdict.Decision == host.NoObjection {
		return verdict, ErrHandOver
	}
	return verdict, errors.Join(h.problems...)
}

// judge is the one place where an event gets its verdict. Limits decide outside the session's lock, and whatever
// becomes of the store; memory only ever adds context.
func (h *hookRun) judge() (verdict host.Verdict) {
	e := h.event
	if e.Kind == host.BeforeTool {
		if verdict = h.holdToManifest(h.guard()); h.handedOver() {
			return verdict
		} else if verdict.Decision != host.NoObjection {
			h.inSession(func() {
				h.maskEvent()
				h.observeTool("guard_block", verdict.Reason, nil)
			})
			return verdict
		}
	}
	if h.searches() && h.handOver() {
		return verdict
	}
	complaints := h.lintEdited()
	var ending *projectGate
	h.inSession(func() {
		h.maskEvent()
		if ending = h.gateAtTurnEnd(); ending != nil {
			h.bePatient()
		}
		if h.handedOver() || ending != nil && h.handOver() {
			return
		}
		h.tell("guard "+h.call(), h.secrets.Mask(verdict.Context)) // a guard may warn without objecting
		h.tell("lint", h.secrets.Mask(complaints))
		verdict = h.recall()
	})
	if ending != nil && !h.handedOver() {
		return h.judgeTurn(ending)
	}
	return verdict
}

func (h *hookRun) searches() bool { return h.event.Kind == host.Start || h.event.Kind == host.Prompt }

// recall does what memory has to do for the event. A step that hands over must do so before it changes anything.
func (h *hookRun) recall() (verdict host.Verdict) {
	switch h.event.Kind {
	case host.Start:
		h.start()
	case host.BeforeModel:
		if !h.state.Started && !h.handOver() {
			h.start()
		}
	case host.Prompt:
		verdict = h.prompt()
		h.beginTurn()
	case host.BeforeTool:
		h.beforeTool()
	case host.AfterTool:
		h.afterTool()
	case host.TurnEnd, host.SessionEnd:
		h.end()
	case host.Compact:
		h.checkpoint()
	}
	if h.event.TakesContext() && verdict.Decision == host.NoObjection && !h.handedOver() {
		verdict.Context = h.deliver()
	}
	return verdict
}

// inSession runs work with the session's journal locked. A panic in it costs only that work.
func (h *hookRun) inSession(work func()) {
	var err error
	h.journal, err = journal.Open[hookSession](h.ctx, filepath.Join(sessionJournals(h.options.Home), hookSessionID(h.event)), journalWait)
	if h.state = new(hookSession); h.ok(err) {
		h.state = &h.journal.State
		defer func() { h.ok(h.journal.Close()) }()
	}
	if h.state.ID == "" {
		dir, _ := clean(h.event.Dir)
		*h.state = hookSession{ID: hookSessionID(h.event), Host: h.event.Host, Dir: dir, StartedAt: h.now}
	}
	h.ok(surviving(func() error { work(); return nil }))
}

// surviving turns a panic into an error.
func surviving(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

// ok notes an error for the log, and reports whether there was none.
func (h *hookRun) ok(err error) bool {
	if err != nil && !errors.Is(err, errUntrusted) {
		h.problems = append(h.problems, err)
	}
	return err == nil
}

// handOver asks for the full program, and reports whether there is one to ask for.
func (h *hookRun) handOver() bool {
	if h.options.CanHandOver {
		h.openErr = ErrHandOver
	}
	return h.options.CanHandOver
}

func (h *hookRun) handedOver() bool { return errors.Is(h.openErr, ErrHandOver) }

// kernel opens the store the first time that it is needed. It returns nil if that fails or hands over.
func (h *hookRun) kernel() *Kernel {
	if h.opened != nil || h.openErr != nil {
		return h.opened
	}
	options := h.options.Options
	if h.opened = h.options.Early.take(options); h.opened != nil {
		h.opened.seen = h.lastSite
		return h.opened
	}
	info, err := os.Stat(filepath.Join(options.Home, db.FileName))
	large := err == nil && info.Size() > maxInlineUpgrade
	if large {
		options.Upgrade = nil
	}
	h.opened, h.openErr = Open(h.ctx, options)
	if errors.Is(h.openErr, db.ErrNeedsUpgrade) {
		if large {
			h.inBackground()
		} else if h.handOver() {
			return nil
		}
	}
	h.ok(h.openErr)
	return h.opened
}

// closeStore leaves a store that was opened early to the program's exit, which is quicker, unless its log waits for a checkpoint.
func (h *hookRun) closeStore() {
	if h.opened == nil {
		return
	}
	if log, err := os.Stat(h.opened.store.Path() + "-wal"); h.options.Early == nil || err != nil || log.Size() > 0 {
		h.opened.Close()
	}
}

// bePatient must come before the store is opened.
func (h *hookRun) bePatient() { h.options.BusyTimeout = hookPatientTimeout }

// inBackground starts a process that upgrades the store and refreshes the index, at most once a minute.
func (h *hookRun) inBackground() {
	stamp := filepath.Join(h.options.Home, "journal", "upkeep")
	if info, err := os.Stat(stamp); h.options.RefreshInBackground == nil || err == nil && time.Since(info.ModTime()).Abs() < time.Minute {
		return
	}
	if h.ok(os.WriteFile(stamp, []byte(h.now.String()), 0o600)) {
		h.ok(h.options.RefreshInBackground())
	}
}

// seenFrom returns the same store, seen from another working folder.
func (k *Kernel) seenFrom(dir string) *Kernel {
	moved := *k
	moved.options.Dir = dir
	return &moved
}

// absolute resolves a path of the event.
func (h *hookRun) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(h.event.Dir, path)
}

func (h *hookRun) toolFiles() (paths []string) {
	for _, file := range h.event.Tool.Files {
		path, _ := clean(h.absolute(file.Path))
		paths = append(paths, path)
	}
	return union(paths)
}
