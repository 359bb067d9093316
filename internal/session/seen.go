package session

import (
	"path/filepath"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/host"
	"agent-kernel/internal/session/journal"
)

// HasJournal reports whether a hook has been called for a session lately. That needs no store.
func HasJournal(home, sessionID string) bool {
	return journal.Exists(filepath.Join(sessionJournals(home), sessionID))
}

// WasSeen reports whether the store knows a session from the hooks, even one that has been excluded or forgotten.
func WasSeen(r *db.Reader, sessionID string) (bool, error) {
	if recorded, err := r.Has(db.KindSession, sessionID); err != nil || recorded {
		return recorded, err
	}
	if excluded, err := r.IsExcluded(sessionID); err != nil || excluded {
		return excluded, err
	}
	return r.Forgotten(db.KindSession, sessionID)
}

// LastSeen returns the host's own id of the latest session that hooks have recorded, and when that was last active.
// Only sessions in a folder that counts are looked at. Both results are zero if there is none.
// A read-only host, of which nothing is recorded, gives an error.
func LastSeen(
	r *db.Reader,
	h host.Name,
	counts func(folder string) bool,
) (hostSession string, at time.Time, err error) {
	const recent = 20 // enough to pass over sessions that were opened by a command

	agent, err := RecordingAgent(r, h)
	if err != nil {
		return "", at, err
	}

	sessions, err := db.List[*db.Session](r, db.Filter{Agents: []string{agent.ID}, Newest: true, Limit: recent})
	for _, s := range sessions {
		if strings.HasPrefix(s.ID, "session_"+string(h)+"_") && s.UpdatedAt.UTC().After(at) && counts(s.Cwd) {
			hostSession = hostSessionOf(s.ID)
			at = s.UpdatedAt.UTC()
		}
	}
	return hostSession, at, err
}
