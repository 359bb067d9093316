package kernel

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/cmdline"
	"agent-kernel/internal/host"
	"agent-kernel/internal/journal"
	"agent-kernel/internal/redact"
)

// HookOptions is what the hook front end supplies.
type HookOptions struct {
	Options
	// StartFull starts a command of the full program, and does not wait for it. It may be nil.
	StartFull func(args ...string) error
	// Early may be nil.
	Early EarlyStore
	// SaveFailures is called whenever a journal moves into the store.
	SaveFailures SaveFailures
}

const (
	// hookBusyTimeout is how long a write waits for other writers.
	hookBusyTimeout = 100 * time.Millisecond
	// hookPatientTimeout replaces it where what is saved would otherwise be lost.
	hookPatientTimeout = time.Second
	// journalWait is how long a hook waits for a parallel one, which may be running git.
	journalWait = 2 * time.Second
	// maxInlineUpgrade is the size of the largest store that a hook upgrades itself.
	maxInlineUpgrade = 8 << 20
)

// hookRun is the work on one event of a host. The features' steps share it: they read the event and the session's
// state, open the store through it, queue text for the model, and note their errors and carry on, because hooks fail open.
type hookRun struct {
	ctx     context.Context
	options HookOptions
	event   host.Event
	now     db.Time

	// journal is nil where the home cannot be written. The state then lasts for this event alone.
	journal *journal.Journal[hookSession]
	state   *hookSession
	// ownStates holds the features' parts of the state that have been decoded.
	ownStates map[string]any

	// packSecrets is known if the guard has read the policy pack.
	packSecrets packSecrets
	// secrets are the user's own patterns, once the event has been masked with them.
	secrets redact.Patterns
	// unmaskedCall is the tool's call from before that, which is how the guard sees it. Only its hash is kept.
	unmaskedCall string

	// verdict is the answer, unless a limit gives another.
	verdict host.Verdict
	// skipsRest is set by a step after which the event's other steps have nothing to do.
	skipsRest bool

	// What has been worked out once for this event.
	memos       map[string]any
	here        *Workspace
	outcome     *cmdline.Result
	lastSite    *site
	lastSiteDir string

	opened   *Kernel
	openErr  error
	problems []error
}

// newHookRun starts the work on an event.
func newHookRun(ctx context.Context, options HookOptions, event host.Event) *hookRun {
	options.Dir = event.Dir
	options.Channel = "hook"
	options.BusyTimeout = hookBusyTimeout
	return &hookRun{ctx: ctx, options: options, event: event, now: db.TimeOf(options.now())}
}

// commandCall lets a command take steps that are written for hooks, as a session that lasts for this call alone.
func commandCall(ctx context.Context, k *Kernel, agent string) *hookRun {
	return &hookRun{
		ctx:     ctx,
		options: HookOptions{Options: k.options},
		event:   host.Event{Host: host.Name(agent), Dir: k.options.Dir},
		now:     db.TimeOf(time.Now()),
		state:   &hookSession{Dir: k.options.Dir},
		opened:  k,
	}
}

func (h *hookRun) journalDir() string {
	return filepath.Join(sessionJournals(h.options.Home), hookSessionID(h.event))
}

// inSession runs work with the session's journal locked. A panic in it costs only that work.
func (h *hookRun) inSession(work func()) {
	h.state = new(hookSession)
	h.ownStates = nil

	var err error
	h.journal, err = journal.Open[hookSession](h.ctx, h.journalDir(), journalWait)
	if h.ok(err) {
		h.state = &h.journal.State
		defer func() {
			h.ok(h.encodeOwnStates())
			h.ok(h.journal.Close())
		}()
	}

	if h.state.ID == "" {
		dir, _ := clean(h.event.Dir)
		*h.state = hookSession{ID: hookSessionID(h.event), Host: h.event.Host, Dir: dir, StartedAt: h.now}
	}
	h.ok(surviving(func() error {
		work()
		return nil
	}))
}

// peekState reads the session's state without its lock, for a decision that changes nothing.
func (h *hookRun) peekState() {
	h.state = journal.PeekState[hookSession](h.journalDir())
	h.ownStates = nil
}

// ownState returns the part of the session's state that one feature keeps under a name.
// Changes to it are saved when the journal is unlocked.
func ownState[T any](h *hookRun, name string) *T {
	if decoded, found := h.ownStates[name]; found {
		return decoded.(*T)
	}

	own := new(T)
	if json.Unmarshal(h.state.Features[name], own) != nil {
		own = new(T) // there is none yet, or it is damaged
	}
	if h.ownStates == nil {
		h.ownStates = map[string]any{}
	}
	h.ownStates[name] = own
	return own
}

func (h *hookRun) encodeOwnStates() error {
	for name, own := range h.ownStates {
		encoded, err := json.Marshal(own)
		if err != nil {
			return err
		}
		if h.state.Features == nil {
			h.state.Features = map[string]json.RawMessage{}
		}
		h.state.Features[name] = encoded
	}
	return nil
}

// once returns what work gives, and does that work only the first time that an event asks for it by this name.
func once[T any](h *hookRun, name string, work func() T) T {
	if known, found := h.memos[name]; found {
		return known.(T)
	}

	value := work()
	if h.memos == nil {
		h.memos = map[string]any{}
	}
	h.memos[name] = value
	return value
}

// ok notes an error for the log, and reports whether there was none.
func (h *hookRun) ok(err error) bool {
	if err != nil && !errors.Is(err, errUntrusted) {
		h.problems = append(h.problems, err)
	}
	return err == nil
}

// err returns all that the steps have noted.
func (h *hookRun) err() error { return errors.Join(h.problems...) }

// site looks at a folder once.
func (h *hookRun) site(dir string) *site {
	if h.lastSite == nil || h.lastSiteDir != dir {
		h.lastSite = siteOf(dir)
		h.lastSiteDir = dir
	}
	return h.lastSite
}

// absolute resolves a path of the event.
func (h *hookRun) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(h.event.Dir, path)
}

// kernel opens the store the first time that it is needed. It returns nil if that fails.
func (h *hookRun) kernel() *Kernel {
	if h.opened != nil || h.openErr != nil {
		return h.opened
	}

	options := h.options.Options
	h.opened = h.options.Early.take(options)
	if h.opened != nil {
		h.opened.seen = h.lastSite
		return h.opened
	}

	large := h.storeIsLarge()
	if large {
		options.Upgrade = nil
	}

	h.opened, h.openErr = Open(h.ctx, options)
	if large && errors.Is(h.openErr, db.ErrNeedsUpgrade) {
		h.inBackground()
	}
	h.ok(h.openErr)
	return h.opened
}

// storeIsOld reports whether the store has to be created or upgraded, and is small enough for a hook to wait for that.
func (h *hookRun) storeIsOld() bool {
	h.ok(surviving(func() error {
		h.kernel()
		return nil
	}))
	return errors.Is(h.openErr, db.ErrNeedsUpgrade) && !h.storeIsLarge()
}

// storeIsLarge reports whether upgrading the store could take longer than a host waits.
func (h *hookRun) storeIsLarge() bool {
	info, err := os.Stat(filepath.Join(h.options.Home, db.FileName))
	return err == nil && info.Size() > maxInlineUpgrade
}

// workspace returns where the agent works. It reports false if the store cannot tell.
func (h *hookRun) workspace() (Workspace, bool) {
	if h.here != nil {
		return *h.here, true
	}
	k := h.kernel()
	if k == nil {
		return Workspace{}, false
	}

	here, err := k.Workspace(h.ctx)
	if !h.ok(err) {
		return Workspace{}, false
	}
	h.here = &here
	return here, true
}

// requireStore is the step before those that can do nothing without the store.
func requireStore(h *hookRun) {
	h.skipsRest = h.kernel() == nil
}

// closeStore leaves a store that was opened early to the program's exit, which is quicker, unless its log waits for a checkpoint.
func (h *hookRun) closeStore() {
	if h.opened == nil {
		return
	}

	log, err := os.Stat(h.opened.store.Path() + "-wal")
	if h.options.Early == nil || err != nil || log.Size() > 0 {
		h.opened.Close()
	}
}

// bePatient has the store wait longer for other writers. It must come before the store is opened.
func (h *hookRun) bePatient() { h.options.BusyTimeout = hookPatientTimeout }

// refreshIndexIfDue is the step that has the search index brought up to date, by another process.
func refreshIndexIfDue(h *hookRun) {
	k := h.kernel()

	state, err := k.IndexState(h.ctx, false)
	if err == nil && state.Due && k.index != nil && !k.store.ReadOnly() {
		h.inBackground()
	}
}

// inBackground starts a process that upgrades the store and refreshes the index, at most once a minute.
func (h *hookRun) inBackground() {
	if h.options.RefreshInBackground == nil {
		return
	}

	stamp := filepath.Join(h.options.Home, "journal", "upkeep")
	info, err := os.Stat(stamp)
	if err == nil && time.Since(info.ModTime()).Abs() < time.Minute {
		return
	}
	if h.ok(os.WriteFile(stamp, []byte(h.now.String()), 0o600)) {
		h.ok(h.options.RefreshInBackground())
	}
}
