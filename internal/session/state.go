package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session/journal"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/visible"
)

// State is what the hooks of one session remember between events. Its texts are free of secrets.
type State struct {
	ID        string
	Host      host.Name
	Dir       string
	StartedAt db.Time
	Started   bool
	// InTurn is set from a prompt until the agent stops.
	InTurn bool `json:",omitempty"`
	// Excluded is set once a prompt has the exclusion marker. Nothing of the session is kept then.
	Excluded bool `json:",omitempty"`
	// Shown holds what each model has been given: by subagent, with "" for the main one.
	Shown map[string][]string `json:",omitempty"`
	// Waiting is context that no event has been able to carry yet.
	Waiting []note `json:",omitempty"`
	// Running has the commands that have started, and LastEdit the latest edit, which may overlap with one.
	Running  []runningCommand `json:",omitempty"`
	LastEdit *recentEdit      `json:",omitempty"`
	// Jobs are the commands that go on in the background.
	Jobs []runningJob `json:",omitempty"`
	// LastResult identifies the latest result of a tool, which comes twice if the hook is registered twice.
	LastResult string `json:",omitempty"`
	// EvidenceLog says whether the session's tools go into the gate's log, and into which checkout's.
	EvidenceLog struct {
		On   bool   `json:",omitempty"`
		Root string `json:",omitempty"`
	} `json:",omitzero"`
	// Features holds what single features remember, by their names: see OwnState.
	Features map[string]json.RawMessage `json:",omitempty"`
	Secrets  PackSecrets                `json:",omitzero"`
}

// JournalEntry is an observation that the store does not have yet. Its files are absolute.
type JournalEntry struct {
	ID, Type           string
	At                 db.Time
	Dir, Command, Text string   `json:",omitempty"`
	Subagent, Lesson   string   `json:",omitempty"`
	Files              []string `json:",omitempty"`
	ExitCode           *int     `json:",omitempty"`
	// Unsaved is set for a failure that has yet to be captured.
	Unsaved *UnsavedFailure `json:",omitempty"`
	// Told is set for an entry that is no observation, but something that the model was told.
	Told *db.Telling `json:",omitempty"`
}

const (
	maxShown, maxWaiting, MaxModels = 2000, 12, 32
	maxObservedText                 = 2000
	// AbandonedAfter is how long a journal may lie untouched before its session counts as over.
	AbandonedAfter = 24 * time.Hour
	// maxSwept bounds the other sessions' journals that one start folds.
	maxSwept = 8
)

// errUntrusted stops the recording for a host that is registered as read-only. That is a choice, not a fault.
var errUntrusted = fault.Invalid("the agent may not save evidence")

func sessionJournals(home string) string { return filepath.Join(home, "journal", "sessions") }

// sessionID keeps the host's own id where that is safe as a file name, so that users can look it up.
func sessionID(e host.Event) string {
	id := e.Session
	if kernel.CheckID("session", id) != nil || len(id) > 80 || strings.HasSuffix(id, ".") {
		id = kernel.Digest(cmp.Or(id, e.Dir))[:16]
	}
	return "session_" + string(e.Host) + "_" + id
}

// Observe adds to the journal. It removes secrets before it shortens, since half a secret is not recognised.
func (call *Call) Observe(entry JournalEntry) {
	var random [8]byte
	rand.Read(random[:])
	entry.ID = "obs_" + hex.EncodeToString(random[:])
	entry.At = call.Now
	entry.Subagent = call.Event.Subagent
	entry.Dir = call.Event.Dir
	entry.Command = cmdline.Withhold(entry.Command, worktree.Sensitive)
	for _, text := range []*string{&entry.Command, &entry.Text, &entry.Dir} {
		cleaned, _ := redact.StorableWith(call.Secrets, *text)
		*text = visible.Shorten(cleaned, maxObservedText)
	}

	if call.Journal != nil {
		call.OK(journal.Append(call.Journal, entry))
	}
}

func (call *Call) ObserveTool(kind, text string, exitCode *int) {
	call.Observe(JournalEntry{
		Type:     kind,
		Command:  call.Event.Tool.Command,
		Files:    call.ToolFiles(),
		Text:     text,
		ExitCode: exitCode,
	})
}

// Fold moves the session's journal into the store.
func (call *Call) Fold(k *kernel.Kernel, endedAt db.Time) bool {
	if call.Journal == nil {
		return false
	}
	err := foldJournal(call.Ctx, k, call.Journal, endedAt, call.Options.SaveFailures)
	call.OK(err)
	return err == nil
}

// SaveFailures makes lessons of the failures among a journal's entries that met a locked store.
// It is handed in, because lessons are a feature that builds on sessions.
type SaveFailures func(context.Context, *kernel.Kernel, *State, []JournalEntry) error

// foldJournal saves a journal's entries as observations of its session, which ends if endedAt is set.
// Doing it twice, as after a crash before the journal was cleared, adds nothing.
func foldJournal(
	ctx context.Context,
	k *kernel.Kernel,
	j *journal.Journal[State],
	endedAt db.Time,
	saveFailures SaveFailures,
) error {
	state := &j.State
	entries := journal.Entries[JournalEntry](j)
	if state.ID == "" {
		return j.ClearEntries()
	}
	if err := saveFailures(ctx, k, state, entries); err != nil {
		return err
	}

	err := k.WriteAt(ctx, state.Dir, false, func(tx *db.Tx, here kernel.Workspace) error {
		if forgotten, err := tx.Forgotten(db.KindSession, state.ID); err != nil || forgotten {
			return err
		}

		// The journal ends with the session, which may be resumed, so the store remembers an exclusion.
		if state.Excluded {
			if _, err := ExcludeSession(tx, state.ID); err != nil {
				return err
			}
		}
		excluded, err := tx.IsExcluded(state.ID)
		if err != nil {
			return err
		}
		purged, err := audience.Purged(&tx.Reader)
		if err != nil {
			return err
		}

		session, err := journalSession(tx, state, here)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if entry.Told != nil {
				if err := saveTelling(tx, session.ID, entry, excluded); err != nil {
					return err
				}
				continue
			}

			saved, err := tx.Has(db.KindObservation, entry.ID)
			if err != nil {
				return err
			}
			if saved {
				continue
			}
			observation := entry.observation(session, here)
			purgeObservation(observation, purged)
			if err := logTool(tx, here, state, observation); err != nil {
				return err
			}
			if excluded {
				continue
			}

			if err := tx.Put(observation); err != nil {
				return err
			}
			session.ObservationCount++
			session.UpdatedAt = max(session.UpdatedAt, entry.At)
			session.LinkedFailures = lists.Distinct(session.LinkedFailures, []string{entry.Lesson})
		}

		// A turn's reply may come after its proposal was purged.
		purgedTurns, err := audience.PurgedTurns(&tx.Reader)
		if err != nil {
			return err
		}
		if _, err := eraseObservedTurns(tx, purgedTurns[state.ID]); err != nil {
			return err
		}

		session.Status = "active"
		session.EndedAt = endedAt
		if endedAt != 0 {
			session.Status = "completed"
		}
		return tx.Put(session)
	})
	if err != nil && !errors.Is(err, errUntrusted) {
		return err
	}

	return j.ClearEntries()
}

// journalSession returns the stored session of a journal, or a new one.
func journalSession(tx *db.Tx, state *State, here kernel.Workspace) (*db.Session, error) {
	agent, err := RecordingAgent(&tx.Reader, state.Host)
	if err != nil {
		return nil, err
	}

	session, err := db.Get[*db.Session](&tx.Reader, state.ID)
	if errors.Is(err, db.ErrNotFound) {
		session = &db.Session{
			ID:         state.ID,
			Cwd:        here.Dir,
			AgentID:    agent.ID,
			AgentRole:  "coding-agent",
			TrustLevel: agent.TrustLevel,
			StartedAt:  state.StartedAt,
			UpdatedAt:  state.StartedAt,
			CreatedBy:  agent.ID,
		}
		err = nil
	}

	if err == nil {
		session.ProjectID = cmp.Or(session.ProjectID, here.ProjectID())
	}
	return session, err
}

// RecordingAgent returns a host's entry in the registry, or errUntrusted.
func RecordingAgent(r *db.Reader, name host.Name) (*db.Agent, error) {
	agent, err := kernel.LookUpAgent(r, string(name))
	if err == nil && agent != nil && !kernel.HasTrust(agent, kernel.TrustCaptureOnly) {
		err = errUntrusted
	}
	return cmp.Or(agent, &db.Agent{ID: string(name), TrustLevel: kernel.TrustCaptureOnly}), err
}

func (e JournalEntry) observation(session *db.Session, here kernel.Workspace) *db.Observation {
	metadata, _ := json.Marshal(struct { // strings always encode
		Subagent string `json:"subagent,omitempty"`
		Lesson   string `json:"lessonId,omitempty"`
	}{e.Subagent, e.Lesson})
	return &db.Observation{
		ID:        e.ID,
		SessionID: session.ID,
		Timestamp: e.At,
		AgentID:   session.AgentID,
		Type:      e.Type,
		ProjectID: session.ProjectID,
		Cwd:       e.Dir,
		Files:     here.Paths(e.Files),
		Command:   e.Command,
		ExitCode:  e.ExitCode,
		Text:      e.Text,
		Metadata:  metadata,
	}
}

// EndTurn is the step that closes a turn or the session.
func EndTurn(call *Call) {
	if call.Event.Subagent == "" {
		call.State.InTurn = false
	}
	if call.Event.Text != "" && !call.State.Excluded {
		call.Observe(JournalEntry{Type: "session_summary", Text: call.closingMessage()})
	}

	k := call.Kernel()
	if k != nil && call.Event.Kind == host.TurnEnd {
		call.Fold(k, 0)
	} else if k != nil && call.Fold(k, call.Now) && !call.mayGoOn() {
		call.Journal.Remove()
	}
}

// closingMessage returns the event's text. Of a long one it keeps the end too, which says what is left to do.
func (call *Call) closingMessage() string {
	const half = maxObservedText/2 - 2

	text, _ := redact.StorableWith(call.Secrets, call.Event.Text) // before the cut, which could halve a secret
	runes := []rune(text)
	if len(runes) <= maxObservedText {
		return text
	}
	return string(runes[:half]) + " … " + string(runes[len(runes)-half:])
}

// IsInTurn reports whether a session's agent has been prompted, and has not stopped since.
func IsInTurn(home, sessionID string) bool {
	return journal.PeekState[State](filepath.Join(sessionJournals(home), filepath.Base(sessionID))).InTurn
}

// sweep folds what other sessions have left in their journals, since a host that is killed sends no last event.
func (call *Call) sweep(k *kernel.Kernel) {
	// The first release kept copies of changed files there, which must not lie about for ever.
	call.OK(os.RemoveAll(filepath.Join(call.Options.Home, "journal", "failures")))

	swept := 0
	for _, other := range journal.List(sessionJournals(call.Options.Home)) {
		abandoned := call.Now.UTC().Sub(other.ChangedAt) > AbandonedAfter
		if filepath.Base(other.Dir) == call.State.ID || (!abandoned && !other.HasEntries) {
			continue
		}

		j, err := journal.Open[State](call.Ctx, other.Dir, 0)
		if err != nil {
			continue // one of its hooks is at work
		}

		var endedAt db.Time
		if abandoned {
			endedAt = db.TimeOf(other.ChangedAt)
		}

		err = foldJournal(call.Ctx, k, j, endedAt, call.Options.SaveFailures)
		if err == nil && abandoned {
			j.Remove()
		}

		swept++
		if !call.OK(errors.Join(err, j.Close())) || swept == maxSwept {
			break
		}
	}
}

// ResetModel is the first step of a start: the model knows nothing of ours, whatever it was told before a compaction.
func ResetModel(call *Call) {
	call.State.Started = true
	delete(call.State.Shown, call.Event.Subagent)
	call.State.Waiting = slices.DeleteFunc(call.State.Waiting, func(n note) bool {
		return n.Subagent == call.Event.Subagent
	})
}

// SaveJournals is the step that moves this session's journal into the store, and then those that others have left.
func SaveJournals(call *Call) {
	k := call.Kernel()
	if call.Fold(k, 0) && call.Event.Subagent == "" {
		call.sweep(k)
	}
}

// FoldInBackground is fold for a caller that has other work meanwhile. It must call wait before it changes the journal.
func (call *Call) FoldInBackground(k *kernel.Kernel) (wait func()) {
	if call.Journal == nil {
		return func() {}
	}

	folded := make(chan error, 1)
	go func() {
		folded <- fault.RecoverPanic(func() error {
			return foldJournal(call.Ctx, k, call.Journal, 0, call.Options.SaveFailures)
		})
	}()
	return func() { call.OK(<-folded) }
}

// logTool puts a tool's call into the evidence log of the checkout that it works in.
func logTool(tx *db.Tx, here kernel.Workspace, state *State, o *db.Observation) error {
	if !state.EvidenceLog.On || (o.Command == "" && len(o.Files) == 0) {
		return nil
	}

	_, err := kernel.AppendLog(tx, cmp.Or(state.EvidenceLog.Root, here.Root), db.LogEntry{
		At:      o.Timestamp,
		Kind:    kernel.LogCall,
		Actor:   o.AgentID,
		Subject: o.SessionID,
	}, struct {
		Type     string   `json:"type"`
		Command  string   `json:"command,omitempty"`
		Files    []string `json:"files,omitempty"`
		ExitCode *int     `json:"exitCode,omitempty"`
	}{o.Type, o.Command, o.Files, o.ExitCode})

	return err
}

// UnsavedFailure is a failure that met a locked store. It waits in its session's journal, free of secrets.
type UnsavedFailure struct {
	Dir, Command, Log string
	Encounter         db.Encounter
}
