package session

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session/journal"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/redact"
)

// CallOptions is what the hook front end supplies.
type CallOptions struct {
	kernel.Options
	// StartFull starts a command of the full program, and does not wait for it. It may be nil.
	StartFull func(args ...string) error
	// Early may be nil.
	Early EarlyStore
	// SaveFailures is called whenever a journal moves into the store.
	SaveFailures SaveFailures
	// GuardStops reports whether the guard would stop a command. It may be nil.
	GuardStops func(call *Call, command string) bool
}

const (
	// BusyTimeout is how long a write waits for other writers.
	BusyTimeout = 100 * time.Millisecond
	// LongTimeout replaces it where what is saved would otherwise be lost.
	LongTimeout = time.Second
	// JournalWait is how long a hook waits for a parallel one, which may be running git.
	JournalWait = 2 * time.Second
	// maxInlineUpgrade is the size of the largest store that a hook upgrades itself.
	maxInlineUpgrade = 8 << 20
)

// Call is the work on one event of a host. The features' steps share it: they read the event and the session's state,
// open the store through it, queue text for the model, and note their errors and carry on, because hooks fail open.
type Call struct {
	Ctx     context.Context
	Options CallOptions
	Event   host.Event
	Now     db.Time

	// Journal is nil where the home cannot be written. The state then lasts for this event alone.
	Journal *journal.Journal[State]
	State   *State
	// ownStates holds the features' parts of the state that have been decoded.
	ownStates map[string]any

	// PackSecrets is known if the guard has read the policy pack.
	PackSecrets PackSecrets
	// Secrets are the user's own patterns, once the event has been masked with them.
	Secrets redact.Patterns
	// UnmaskedCall is the tool's call from before that, which is how the guard sees it. Only its hash is kept.
	UnmaskedCall string

	// Verdict is the answer, unless a limit gives another.
	Verdict host.Verdict
	// SkipsRest is set by a step after which the event's other steps have nothing to do.
	SkipsRest bool

	// job is set if the event is the late result of one.
	job *runningJob

	// What has been worked out once for this event.
	memos           map[string]any
	Here            *kernel.Workspace
	outcome         *cmdline.Result
	lastCheckout    *kernel.Checkout
	lastCheckoutDir string

	Opened   *kernel.Kernel
	OpenErr  error
	problems []error
}

// NewCall starts the work on an event.
func NewCall(ctx context.Context, options CallOptions, event host.Event) *Call {
	options.Dir = event.Dir
	options.Channel = "hook"
	options.BusyTimeout = BusyTimeout
	return &Call{Ctx: ctx, Options: options, Event: event, Now: db.TimeOf(options.Clock())}
}

// CommandCall lets a command take steps that are written for hooks, as a session that lasts for this call alone.
func CommandCall(ctx context.Context, k *kernel.Kernel, agent string) *Call {
	return &Call{
		Ctx:     ctx,
		Options: CallOptions{Options: k.Options},
		Event:   host.Event{Host: host.Name(agent), Dir: k.Options.Dir},
		Now:     db.TimeOf(time.Now()),
		State:   &State{Dir: k.Options.Dir},
		Opened:  k,
	}
}

func (call *Call) journalDir() string {
	return filepath.Join(sessionJournals(call.Options.Home), sessionID(call.Event))
}

// InSession runs work with the session's journal locked. A panic in it costs only that work.
func (call *Call) InSession(work func()) {
	call.State = new(State)
	call.ownStates = nil

	var err error
	call.Journal, err = journal.Open[State](call.Ctx, call.journalDir(), JournalWait)
	if call.OK(err) {
		call.State = &call.Journal.State
		defer func() {
			call.OK(call.encodeOwnStates())
			call.OK(call.Journal.Close())
		}()
	}

	if call.State.ID == "" {
		dir, _ := redact.Storable(call.Event.Dir)
		*call.State = State{ID: sessionID(call.Event), Host: call.Event.Host, Dir: dir, StartedAt: call.Now}
	}
	call.OK(fault.RecoverPanic(func() error {
		work()
		return nil
	}))
}

// PeekState reads the session's state without its lock, for a decision that changes nothing.
func (call *Call) PeekState() {
	call.State = journal.PeekState[State](call.journalDir())
	call.ownStates = nil
}

// OwnState returns the part of the session's state that one feature keeps under a name.
// Changes to it are saved when the journal is unlocked.
func OwnState[T any](call *Call, name string) *T {
	if decoded, found := call.ownStates[name]; found {
		return decoded.(*T)
	}

	own := new(T)
	if json.Unmarshal(call.State.Features[name], own) != nil {
		own = new(T) // there is none yet, or it is damaged
	}
	if call.ownStates == nil {
		call.ownStates = map[string]any{}
	}
	call.ownStates[name] = own
	return own
}

// PeekOwnState reads a feature's state as it was saved, into a type that may leave most of it out.
func PeekOwnState[T any](call *Call, name string) (outline T) {
	_ = json.Unmarshal(call.State.Features[name], &outline) // as for OwnState, what is missing or damaged is empty
	return outline
}

func (call *Call) encodeOwnStates() error {
	for name, own := range call.ownStates {
		encoded, err := json.Marshal(own)
		if err != nil {
			return err
		}
		if call.State.Features == nil {
			call.State.Features = map[string]json.RawMessage{}
		}
		call.State.Features[name] = encoded
	}
	return nil
}

// Once returns what work gives, and does that work only the first time that an event asks for it by this name.
func Once[T any](call *Call, name string, work func() T) T {
	if known, found := call.memos[name]; found {
		return known.(T)
	}

	value := work()
	if call.memos == nil {
		call.memos = map[string]any{}
	}
	call.memos[name] = value
	return value
}

// OK notes an error for the log, and reports whether there was none.
func (call *Call) OK(err error) bool {
	if err != nil && !errors.Is(err, errUntrusted) {
		call.problems = append(call.problems, err)
	}
	return err == nil
}

// Err returns all that the steps have noted.
func (call *Call) Err() error { return errors.Join(call.problems...) }

// CheckoutAt looks at a folder once.
func (call *Call) CheckoutAt(dir string) *kernel.Checkout {
	if call.lastCheckout == nil || call.lastCheckoutDir != dir {
		call.lastCheckout = kernel.CheckoutAt(dir)
		call.lastCheckoutDir = dir
	}
	return call.lastCheckout
}

// Absolute resolves a path of the event.
func (call *Call) Absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(call.Event.Dir, path)
}

// Kernel opens the store the first time that it is needed. It returns nil if that fails.
func (call *Call) Kernel() *kernel.Kernel {
	if call.Opened != nil || call.OpenErr != nil {
		return call.Opened
	}

	options := call.Options.Options
	call.Opened = call.Options.Early.take(options)
	if call.Opened != nil {
		call.Opened.KnownCheckout = call.lastCheckout
		return call.Opened
	}

	large := call.storeIsLarge()
	if large {
		options.Upgrade = nil
	}

	call.Opened, call.OpenErr = kernel.Open(call.Ctx, options)
	if large && errors.Is(call.OpenErr, db.ErrNeedsUpgrade) {
		call.inBackground()
	}
	call.OK(call.OpenErr)
	return call.Opened
}

// StoreIsOld reports whether the store has to be created or upgraded, and is small enough for a hook to wait for that.
func (call *Call) StoreIsOld() bool {
	call.OK(fault.RecoverPanic(func() error {
		call.Kernel()
		return nil
	}))
	return errors.Is(call.OpenErr, db.ErrNeedsUpgrade) && !call.storeIsLarge()
}

// storeIsLarge reports whether upgrading the store could take longer than a host waits.
func (call *Call) storeIsLarge() bool {
	info, err := os.Stat(filepath.Join(call.Options.Home, db.FileName))
	return err == nil && info.Size() > maxInlineUpgrade
}

// Workspace returns where the agent works. It reports false if the store cannot tell.
func (call *Call) Workspace() (kernel.Workspace, bool) {
	if call.Here != nil {
		return *call.Here, true
	}
	k := call.Kernel()
	if k == nil {
		return kernel.Workspace{}, false
	}

	here, err := k.Workspace(call.Ctx)
	if !call.OK(err) {
		return kernel.Workspace{}, false
	}
	call.Here = &here
	return here, true
}

// RequireStore is the step before those that can do nothing without the store.
func RequireStore(call *Call) {
	call.SkipsRest = call.Kernel() == nil
}

// CloseStore leaves a store that was opened early to the program's exit, which is quicker, unless its log waits for a
// checkpoint.
func (call *Call) CloseStore() {
	if call.Opened == nil {
		return
	}

	log, err := os.Stat(call.Opened.Store.Path() + "-wal")
	if call.Options.Early == nil || err != nil || log.Size() > 0 {
		call.Opened.Close()
	}
}

// UseLongTimeout has the store wait longer for other writers. It must come before the store is opened.
func (call *Call) UseLongTimeout() { call.Options.BusyTimeout = LongTimeout }

// RefreshIndexIfDue is the step that has the search index brought up to date, by another process.
func RefreshIndexIfDue(call *Call) {
	k := call.Kernel()

	state, err := k.IndexState(call.Ctx, false)
	if err == nil && state.Due && k.SearchIndex != nil && !k.Store.ReadOnly() {
		call.inBackground()
	}
	IndexMeaningsIfDue(call)
}

// IndexMeaningsIfDue is the step that has new records indexed by their meaning, by another process.
func IndexMeaningsIfDue(call *Call) {
	if k := call.Kernel(); k != nil && k.Vectors.IsDue(call.Ctx) {
		call.inBackground()
	}
}

// inBackground starts a process that upgrades the store and refreshes the index, at most once a minute.
func (call *Call) inBackground() {
	if call.Options.RefreshInBackground == nil {
		return
	}

	stamp := filepath.Join(call.Options.Home, "journal", "upkeep")
	info, err := os.Stat(stamp)
	if err == nil && time.Since(info.ModTime()).Abs() < time.Minute {
		return
	}
	if call.OK(os.WriteFile(stamp, []byte(call.Now.String()), 0o600)) {
		call.OK(call.Options.RefreshInBackground())
	}
}
