package kernel

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/cmdline"
	"agent-kernel/internal/host"
	"agent-kernel/internal/journal"
	"agent-kernel/internal/visible"
	"agent-kernel/internal/worktree"
)

// hookSession is what the hooks of one session remember between events. Its texts are free of secrets.
type hookSession struct {
	ID        string
	Host      host.Name
	Dir       string
	StartedAt db.Time
	Started   bool
	// Excluded is set once a prompt has the exclusion marker. Nothing of the session is kept then.
	Excluded bool `json:",omitempty"`
	// Shown holds what each model has been given: by subagent, with "" for the main one.
	Shown map[string][]string `json:",omitempty"`
	// Waiting is context that no event has been able to carry yet.
	Waiting []hookNote `json:",omitempty"`
	// Running has the commands that have started, and LastEdit the latest edit, which may overlap with one.
	Running  []runningCommand `json:",omitempty"`
	LastEdit *recentEdit      `json:",omitempty"`
	// LastResult identifies the latest result of a tool, which comes twice if the hook is registered twice.
	LastResult string `json:",omitempty"`
	// EvidenceLog says whether the session's tools go into the gate's log, and into which checkout's.
	EvidenceLog struct {
		On   bool   `json:",omitempty"`
		Root string `json:",omitempty"`
	} `json:",omitzero"`
	// Features holds what single features remember, by their names: see ownState.
	Features map[string]json.RawMessage `json:",omitempty"`
	Secrets  packSecrets                `json:",omitzero"`
}

// hookNote is a piece of context for one model.
type hookNote struct {
	Subagent string `json:",omitempty"`
	// Topic lets a later note replace or withdraw this one.
	Topic string `json:",omitempty"`
	Text  string
}

// journalEntry is an observation that the store does not have yet. Its files are absolute.
type journalEntry struct {
	ID, Type           string
	At                 db.Time
	Dir, Command, Text string   `json:",omitempty"`
	Subagent, Lesson   string   `json:",omitempty"`
	Files              []string `json:",omitempty"`
	ExitCode           *int     `json:",omitempty"`
	// Unsaved is set for a failure that has yet to be captured.
	Unsaved *unsavedFailure `json:",omitempty"`
}

const (
	maxShown, maxWaiting, maxModels = 2000, 12, 32
	maxObservedText                 = 2000
	// abandonedAfter is how long a journal may lie untouched before its session counts as over.
	abandonedAfter = 24 * time.Hour
	// maxSwept bounds the other sessions' journals that one start folds.
	maxSwept = 8
)

// errUntrusted stops the recording for a host that is registered as read-only. That is a choice, not a fault.
var errUntrusted = errors.New("the agent may not save evidence")

func sessionJournals(home string) string { return filepath.Join(home, "journal", "sessions") }

// hookSessionID keeps the host's own id where that is safe as a file name, so that users can look it up.
func hookSessionID(e host.Event) string {
	id := e.Session
	if checkID("session", id) != nil || len(id) > 80 || strings.HasSuffix(id, ".") {
		id = digest(cmp.Or(id, e.Dir))[:16]
	}
	return "session_" + string(e.Host) + "_" + id
}

func (h *hookRun) shown() []string { return h.state.Shown[h.event.Subagent] }

func (h *hookRun) markShown(ids ...string) {
	s := h.state
	if _, known := s.Shown[h.event.Subagent]; s.Shown == nil || !known && len(s.Shown) >= maxModels {
		s.Shown = map[string][]string{"": s.Shown[""]}
	}
	s.Shown[h.event.Subagent] = lastOf(union(h.shown(), ids), maxShown)
}

func lastOf[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

// tell queues context for the model. It goes out with this event if the host allows, and otherwise with the next that can carry it.
func (h *hookRun) tell(topic, text string) {
	if h.withdraw(topic); strings.TrimSpace(text) != "" {
		h.state.Waiting = lastOf(append(h.state.Waiting, hookNote{h.event.Subagent, topic, strings.TrimSpace(text)}), maxWaiting)
	}
}

// roomLeft is how many bytes a further note may have, to go out together with those that wait.
func (h *hookRun) roomLeft() int {
	room := host.MaxText - 1
	for _, n := range h.state.Waiting {
		if n.Subagent == h.event.Subagent {
			room -= len(n.Text) + 2
		}
	}
	return room
}

func (h *hookRun) withdraw(topic string) {
	h.state.Waiting = slices.DeleteFunc(h.state.Waiting, func(n hookNote) bool {
		return topic != "" && n.Topic == topic && n.Subagent == h.event.Subagent
	})
}

// deliver takes as many whole notes as the host accepts.
func (h *hookRun) deliver() (text string) {
	h.state.Waiting = slices.DeleteFunc(h.state.Waiting, func(n hookNote) bool {
		fits := n.Subagent == h.event.Subagent && (text == "" || len(text)+len(n.Text) < host.MaxText)
		if fits {
			text += n.Text + "\n"
		}
		return fits
	})
	return text
}

// observe adds to the journal. It removes secrets before it shortens, since half a secret is not recognised.
func (h *hookRun) observe(entry journalEntry) {
	var random [8]byte
	rand.Read(random[:])
	entry.ID, entry.At, entry.Subagent, entry.Dir = "obs_"+hex.EncodeToString(random[:]), h.now, h.event.Subagent, h.event.Dir
	entry.Command = cmdline.Withhold(entry.Command, worktree.Sensitive)
	for _, text := range []*string{&entry.Command, &entry.Text, &entry.Dir} {
		cleaned, _ := cleanWith(h.secrets, *text)
		*text = visible.Shorten(cleaned, maxObservedText)
	}
	if h.journal != nil {
		h.ok(journal.Append(h.journal, entry))
	}
}

func (h *hookRun) observeTool(kind, text string, exitCode *int) {
	h.observe(journalEntry{Type: kind, Command: h.event.Tool.Command, Files: h.toolFiles(), Text: text, ExitCode: exitCode})
}

// fold moves the session's journal into the store.
func (h *hookRun) fold(k *Kernel, endedAt db.Time) bool {
	if h.journal == nil {
		return false
	}
	err := k.foldJournal(h.ctx, h.journal, endedAt, h.options.SaveFailures)
	h.ok(err)
	return err == nil
}

// SaveFailures makes lessons of the failures among a journal's entries that met a locked store.
// It is handed in, because lessons are a feature that builds on sessions.
type SaveFailures func(context.Context, *Kernel, *hookSession, []journalEntry) error

// foldJournal saves a journal's entries as observations of its session, which ends if endedAt is set.
// Doing it twice, as after a crash before the journal was cleared, adds nothing.
func (k *Kernel) foldJournal(ctx context.Context, j *journal.Journal[hookSession], endedAt db.Time, saveFailures SaveFailures) error {
	state, entries := &j.State, journal.Entries[journalEntry](j)
	if state.ID == "" {
		return j.ClearEntries()
	}
	if err := saveFailures(ctx, k, state, entries); err != nil {
		return err
	}
	err := k.writeAt(ctx, state.Dir, false, func(tx *db.Tx, here Workspace) error {
		if forgotten, err := tx.Forgotten(db.KindSession, state.ID); err != nil || forgotten {
			return err
		}

		// The journal ends with the session, which may be resumed, so the store remembers an exclusion.
		if state.Excluded {
			if _, err := excludeSession(tx, state.ID); err != nil {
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
			if saved, err := tx.Has(db.KindObservation, entry.ID); err != nil {
				return err
			} else if saved {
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
			session.UpdatedAt, session.LinkedFailures = max(session.UpdatedAt, entry.At), union(session.LinkedFailures, []string{entry.Lesson})
		}

		// A turn's reply may come after its proposal was purged.
		purgedTurns, err := audience.PurgedTurns(&tx.Reader)
		if err != nil {
			return err
		}
		if _, err := eraseObservedTurns(tx, purgedTurns[state.ID]); err != nil {
			return err
		}

		if session.Status, session.EndedAt = "active", endedAt; endedAt != 0 {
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
func journalSession(tx *db.Tx, state *hookSession, here Workspace) (*db.Session, error) {
	agent, err := recordingAgent(&tx.Reader, state.Host)
	if err != nil {
		return nil, err
	}
	session, err := db.Get[*db.Session](&tx.Reader, state.ID)
	if errors.Is(err, db.ErrNotFound) {
		session, err = &db.Session{ID: state.ID, Cwd: here.Dir, AgentID: agent.ID, AgentRole: "coding-agent", TrustLevel: agent.TrustLevel,
			StartedAt: state.StartedAt, UpdatedAt: state.StartedAt, CreatedBy: agent.ID}, nil
	}
	if err == nil {
		session.ProjectID = cmp.Or(session.ProjectID, here.ProjectID())
	}
	return session, err
}

// recordingAgent returns a host's entry in the registry, or errUntrusted.
func recordingAgent(r *db.Reader, name host.Name) (*db.Agent, error) {
	agent, err := lookUpAgent(r, string(name))
	if err == nil && agent != nil && !hasTrust(agent, TrustCaptureOnly) {
		err = errUntrusted
	}
	return cmp.Or(agent, &db.Agent{ID: string(name), TrustLevel: TrustCaptureOnly}), err
}

func (e journalEntry) observation(session *db.Session, here Workspace) *db.Observation {
	metadata, _ := json.Marshal(struct { // strings always encode
		Subagent string `json:"subagent,omitempty"`
		Lesson   string `json:"lessonId,omitempty"`
	}{e.Subagent, e.Lesson})
	return &db.Observation{ID: e.ID, SessionID: session.ID, Timestamp: e.At, AgentID: session.AgentID, Type: e.Type, ProjectID: session.ProjectID,
		Cwd: e.Dir, Files: here.Paths(e.Files), Command: e.Command, ExitCode: e.ExitCode, Text: e.Text, Metadata: metadata}
}

// end is the step that closes a turn or the session.
func (h *hookRun) end() {
	k := h.kernel()
	if h.event.Text != "" && !h.state.Excluded {
		h.observe(journalEntry{Type: "session_summary", Text: h.event.Text})
	}
	if k != nil && h.event.Kind == host.TurnEnd {
		h.fold(k, 0)
	} else if k != nil && h.fold(k, h.now) {
		h.journal.Remove()
	}
}

// sweep folds what other sessions have left in their journals, since a host that is killed sends no last event.
func (h *hookRun) sweep(k *Kernel) {
	swept := 0
	for _, other := range journal.List(sessionJournals(h.options.Home)) {
		abandoned := h.now.UTC().Sub(other.ChangedAt) > abandonedAfter
		if filepath.Base(other.Dir) == h.state.ID || !abandoned && !other.HasEntries {
			continue
		}
		j, err := journal.Open[hookSession](h.ctx, other.Dir, 0)
		if err != nil {
			continue // one of its hooks is at work
		}
		var endedAt db.Time
		if abandoned {
			endedAt = db.TimeOf(other.ChangedAt)
		}
		if err = k.foldJournal(h.ctx, j, endedAt, h.options.SaveFailures); err == nil && abandoned {
			j.Remove()
		}
		if swept++; !h.ok(errors.Join(err, j.Close())) || swept == maxSwept {
			break
		}
	}
}

// resetModel is the first step of a start: the model knows nothing of ours, whatever it was told before a compaction.
func resetModel(h *hookRun) {
	h.state.Started = true
	delete(h.state.Shown, h.event.Subagent)
	h.state.Waiting = slices.DeleteFunc(h.state.Waiting, func(n hookNote) bool { return n.Subagent == h.event.Subagent })
}

// saveJournals is the step that moves this session's journal into the store, and then those that others have left.
func saveJournals(h *hookRun) {
	k := h.kernel()
	if h.fold(k, 0) && h.event.Subagent == "" {
		h.sweep(k)
	}
}

// foldInBackground is fold for a caller that has other work meanwhile. It must call wait before it changes the journal.
func (h *hookRun) foldInBackground(k *Kernel) (wait func()) {
	if h.journal == nil {
		return func() {}
	}

	folded := make(chan error, 1)
	go func() {
		folded <- surviving(func() error { return k.foldJournal(h.ctx, h.journal, 0, h.options.SaveFailures) })
	}()
	return func() { h.ok(<-folded) }
}
