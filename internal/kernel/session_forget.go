package kernel

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/host"
	"agent-kernel/internal/journal"
)

// ForgottenSession is a session that was erased.
type ForgottenSession struct {
	ID string `json:"id"`
	// Episodes are the ids of the episodes that went with it.
	Episodes []string `json:"episodes"`
	Holders  []Holder `json:"stillHeldBy"`
}

// ForgetSession erases a session for good: its observations, its episodes, its automatic checkpoint and the lessons
// that it alone has met. Nothing more is kept of it if it goes on. The proposals that came of it stay.
func (k *Kernel) ForgetSession(ctx context.Context, id string) (forgotten ForgottenSession, err error) {
	if err := k.foldJournals(ctx, captureUnsaved); err != nil {
		return forgotten, err
	}

	err = k.write(ctx, func(tx *db.Tx) error {
		session, err := find[*db.Session](&tx.Reader, id)
		if err != nil {
			return err
		}
		forgotten.ID = session.ID

		if forgotten.Episodes, err = excludeSession(tx, session.ID); err != nil {
			return err
		}
		for _, episode := range forgotten.Episodes {
			if err := tx.Purge(db.KindEpisode, episode); err != nil {
				return err
			}
		}

		if _, err := tx.Erase(db.KindSession, session.ID); err != nil {
			return err
		}
		return audit(tx, "forget", session, "")
	})
	if err != nil {
		return forgotten, err
	}

	if err := k.wipePurged(ctx); err != nil {
		return forgotten, fmt.Errorf("%s is forgotten, but its text may still be in the store's files: %w", forgotten.ID, err)
	}

	forgotten.Holders = []Holder{}
	backups, err := Backups(k.options)
	for _, backup := range backups {
		// One that cannot be read may hold anything.
		if holds, err := db.HoldsTraceOf(ctx, backup.Path, db.KindSession, forgotten.ID); holds || err != nil {
			forgotten.Holders = append(forgotten.Holders, Holder{"backup", backup.Path})
		}
	}
	return forgotten, err
}

// excludeSession erases what was said and done in a session, and keeps it from being saved again.
// It returns the ids of the episodes that it erased.
func excludeSession(tx *db.Tx, sessionID string) ([]string, error) {
	if err := purgeOwnLessons(tx, sessionID); err != nil {
		return nil, err
	}
	if err := tx.Exclude(sessionID); err != nil {
		return nil, err
	}

	transcripts, err := tx.SessionTranscripts(hostSessionOf(sessionID))
	if err != nil {
		return nil, err
	}

	erased := []string{}
	for _, transcript := range transcripts {
		transcript.Excluded = true
		existed, err := tx.Erase(db.KindEpisode, transcript.EpisodeID)
		if err := firstError(err, tx.PutTranscript(transcript)); err != nil {
			return nil, err
		}
		if existed {
			erased = append(erased, transcript.EpisodeID)
		}
	}
	return erased, nil
}

// hostSessionOf returns the ID by which a transcript names the session that the hooks call session_HOST_ID.
func hostSessionOf(sessionID string) string {
	_, hostSession, _ := strings.Cut(strings.TrimPrefix(sessionID, "session_"), "_")
	return hostSession
}

// recordedSessionID returns the id under which the hooks record a host's session, or "" if that is not named.
func recordedSessionID(hostName, hostSession string) string {
	if hostName == "" || hostSession == "" {
		return ""
	}
	return hookSessionID(host.Event{Host: host.Name(hostName), Session: hostSession})
}

// eraseSessionsOf erases the hooks' record of the conversation that an episode was made of.
func eraseSessionsOf(tx *db.Tx, episode *db.Episode) error {
	transcripts, err := tx.EpisodeTranscripts(episode.ID)
	if err != nil {
		return err
	}

	for _, transcript := range transcripts {
		sessionID := recordedSessionID(episode.Agent, transcript.Session)
		if sessionID == "" || transcript.Parent != "" {
			continue
		}
		if err := tx.Exclude(sessionID); err != nil {
			return err
		}
	}
	return nil
}

// foldJournals moves all that the hooks have noted into the store, where it can be erased.
func (k *Kernel) foldJournals(ctx context.Context, saveFailures SaveFailures) error {
	for _, summary := range journal.List(sessionJournals(k.options.Home)) {
		if !summary.HasEntries {
			continue
		}

		j, err := journal.Open[hookSession](ctx, summary.Dir, journalWait)
		if err != nil {
			return err
		}
		if err := errors.Join(k.foldJournal(ctx, j, 0, saveFailures), j.Close()); err != nil {
			return err
		}
	}
	return nil
}

// checkpointsFolder holds a folder for each checkout, and in that the automatic checkpoint of each session.
func checkpointsFolder(home string) string { return filepath.Join(home, "manifests", "checkpoints") }

// removeCheckpoints removes a session's automatic checkpoints, which quote its prompts.
func removeCheckpoints(home, sessionID string) error {
	parent := checkpointsFolder(home)
	checkouts, _ := os.ReadDir(parent) // it is missing until the first is made

	var err error
	for _, checkout := range checkouts {
		err = errors.Join(err, os.RemoveAll(filepath.Join(parent, checkout.Name(), filepath.Base(sessionID)+".json")))
	}
	return err
}

// removeStaleCheckpoints removes the automatic checkpoints of excluded sessions, and those that quote a purged text.
func (k *Kernel) removeStaleCheckpoints(ctx context.Context) error {
	parent := checkpointsFolder(k.options.Home)
	checkouts, _ := os.ReadDir(parent) // it is missing until the first is made

	return k.store.View(ctx, func(r *db.Reader) error {
		for _, checkout := range checkouts {
			files, _ := os.ReadDir(filepath.Join(parent, checkout.Name()))
			for _, file := range files {
				sessionID := strings.TrimSuffix(file.Name(), ".json")
				erased, err := r.HasErasedText(sessionID, audience.PurgedMarker)
				if err == nil && erased {
					err = removeCheckpoints(k.options.Home, sessionID)
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}
