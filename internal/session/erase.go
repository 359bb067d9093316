package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/host"
	"agent-kernel/internal/jsonstore/recordjson"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session/journal"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

// promptLead is how long before a proposal the prompt that led to it may lie.
const promptLead = time.Hour

// erasedQuotes names the sessions and episodes that a purge changed, perhaps more than once.
type erasedQuotes struct{ Sessions, Episodes []string }

// PurgeQuotes erases the conversation that a purged record came from, as far as it says the same. For a memory that
// is its words and the turn that led to it, and for an episode the hooks' record of the same session.
func PurgeQuotes(tx *db.Tx, versions []db.Revision) (erasedQuotes, error) {
	var anyStatement bool
	for _, version := range versions {
		var err error
		switch record := version.Record.(type) {
		case *db.Episode:
			err = eraseSessionsOf(tx, record)
		case *db.Memory, *db.Proposal:
			err = notePurgedStatement(tx, recordjson.StatementOf(record))
			anyStatement = true
		}

		if err != nil {
			return erasedQuotes{}, err
		}
	}

	if !anyStatement {
		return erasedQuotes{}, nil
	}
	return erasePurgedTexts(tx)
}

func notePurgedStatement(tx *db.Tx, s *db.Statement) error {
	prompt, err := promptBehind(&tx.Reader, s)
	if err != nil {
		return err
	}

	if prompt != nil && prompt.Text != audience.PurgedMarker {
		if err := audience.NotePurgedTurn(tx, prompt); err != nil {
			return err
		}
	}
	return audience.NotePurged(tx, s.Text)
}

// erasePurgedTexts takes the turns first, since their prompts are known by their words.
func erasePurgedTexts(tx *db.Tx) (erasedQuotes, error) {
	erased, err := erasePurgedTurns(tx)
	if err != nil {
		return erased, err
	}
	purged, err := audience.Purged(&tx.Reader)
	if err != nil || len(purged) == 0 {
		return erased, err
	}

	sessions, err := purgeObservations(tx, purged)
	if err != nil {
		return erased, err
	}
	episodes, err := purgeEpisodes(tx, purged)
	return erasedQuotes{append(erased.Sessions, sessions...), append(erased.Episodes, episodes...)}, err
}

// RepeatErasures erases again what a restore or a rescue has brought back of excluded sessions and purged texts.
func RepeatErasures(tx *db.Tx) error {
	sessions, err := tx.Erasures(db.ErasedSessions)
	if err != nil {
		return err
	}
	for _, session := range sessions {
		if _, err := ExcludeSession(tx, session.Name); err != nil {
			return err
		}
	}

	_, err = erasePurgedTexts(tx)
	return err
}

// promptBehind returns the prompt that an agent was answering when it proposed a statement, or nil.
// The agent may have put the user's words in its own.
func promptBehind(r *db.Reader, s *db.Statement) (*db.Observation, error) {
	if s.Source.ProposedBy == "" || s.Source.Channel == "import" || s.Source.ProposedBy == db.OwnProposer {
		return nil, nil
	}

	said, err := db.List[*db.Observation](r, db.Filter{
		Agents: lists.Distinct([]string{s.Source.ProposedBy, s.AgentID}),
		Since:  db.TimeOf(s.CreatedAt.UTC().Add(-promptLead)),
		Until:  s.CreatedAt + 1,
		Newest: true,
	})
	if err != nil {
		return nil, err
	}

	var finished []string // the sessions whose turn had ended by then
	for _, o := range said {
		sameFolder := fspath.Within(o.Cwd, s.Source.Cwd) || fspath.Within(s.Source.Cwd, o.Cwd)
		switch {
		case !sameFolder || slices.Contains(finished, o.SessionID):
		case o.Type == "session_summary":
			finished = append(finished, o.SessionID)
		case o.Type == "user_prompt":
			return o, nil
		}
	}
	return nil, nil
}

// purgeObservation erases purged texts from an observation, and reports whether it had any.
func purgeObservation(o *db.Observation, purged audience.PurgedTexts) bool {
	text := purged.Erase(o.Text, o.Timestamp)
	command := purged.Erase(o.Command, o.Timestamp)
	changed := text != o.Text || command != o.Command

	o.Text = text
	o.Command = command
	return changed
}

// PurgeEpisode is purgeObservation for an episode. turns are those of the session that it was made of.
func PurgeEpisode(e *db.Episode, purged audience.PurgedTexts, turns []audience.PurgedTurn) bool {
	// A prompt is known by what the hooks had of it, from which an earlier purge may have taken some words.
	text := withoutTurns(e.Text, turns)
	text = purged.Erase(text, e.CreatedAt)
	text = withoutTurns(text, turns)
	if text == e.Text {
		return false
	}

	// A title is the start of the first prompt, and may end in the middle of what was purged.
	e.Title = purged.Erase(e.Title, e.CreatedAt)
	if quotesStart := len(e.Title) > 0 && visible.FirstLine(text) != visible.FirstLine(e.Text); quotesStart {
		e.Title = visible.OneLine(visible.FirstLine(text), 90)
	}
	e.Summary = purged.Erase(e.Summary, e.CreatedAt)
	e.Text = text
	return true
}

// purgeObservations returns the sessions that it changed.
func purgeObservations(tx *db.Tx, purged audience.PurgedTexts) (sessions []string, err error) {
	var changed []*db.Observation
	err = tx.Each(db.KindObservation, db.Filter{}, func(record db.Record) error {
		if observation := record.(*db.Observation); purgeObservation(observation, purged) {
			changed = append(changed, observation)
		}
		return nil
	})

	for _, observation := range changed {
		sessions = append(sessions, observation.SessionID)
		err = kernel.FirstError(err, tx.Put(observation))
	}
	return sessions, err
}

// purgeEpisodes returns the episodes that it changed.
func purgeEpisodes(tx *db.Tx, purged audience.PurgedTexts) (ids []string, err error) {
	var changed []*db.Episode
	err = tx.Each(db.KindEpisode, db.Filter{}, func(record db.Record) error {
		if episode := record.(*db.Episode); PurgeEpisode(episode, purged, nil) {
			changed = append(changed, episode)
		}
		return nil
	})

	for _, episode := range changed {
		ids = append(ids, episode.ID)
		err = kernel.FirstError(err, tx.Put(episode), tx.PurgeHistory(db.KindEpisode, episode.ID))
	}
	return ids, err
}

// WipePurged removes from the database's files and the indexes what the tables no longer hold.
func WipePurged(ctx context.Context, k *kernel.Kernel) error {
	return kernel.FirstError(removeStaleCheckpoints(ctx, k), k.Store.Compact(ctx), k.RebuildIndexAndWait(ctx),
		k.Vectors.Sweep(ctx))
}

// ExcludeSession erases what was said and done in a session, and keeps it from being saved again.
// It returns the ids of the episodes that it erased.
func ExcludeSession(tx *db.Tx, sessionID string) ([]string, error) {
	if err := PurgeOwnLessons(tx, sessionID); err != nil {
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
		if err := kernel.FirstError(err, tx.PutTranscript(transcript)); err != nil {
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

// RecordedSessionID returns the id under which the hooks record a host's session, or "" if that is not named.
func RecordedSessionID(hostName, hostSession string) string {
	if hostName == "" || hostSession == "" {
		return ""
	}
	return sessionID(host.Event{Host: host.Name(hostName), Session: hostSession})
}

// eraseSessionsOf erases the hooks' record of the conversation that an episode was made of.
func eraseSessionsOf(tx *db.Tx, episode *db.Episode) error {
	transcripts, err := tx.EpisodeTranscripts(episode.ID)
	if err != nil {
		return err
	}

	for _, transcript := range transcripts {
		sessionID := RecordedSessionID(episode.Agent, transcript.Session)
		if sessionID == "" || transcript.Parent != "" {
			continue
		}
		if err := tx.Exclude(sessionID); err != nil {
			return err
		}
	}
	return nil
}

// FoldJournals moves all that the hooks have noted into the store, where it can be erased.
func FoldJournals(ctx context.Context, k *kernel.Kernel, saveFailures SaveFailures) error {
	for _, summary := range journal.List(sessionJournals(k.Options.Home)) {
		if !summary.HasEntries {
			continue
		}

		j, err := journal.Open[State](ctx, summary.Dir, JournalWait)
		if err != nil {
			return err
		}
		if err := errors.Join(foldJournal(ctx, k, j, 0, saveFailures), j.Close()); err != nil {
			return err
		}
	}
	return nil
}

// checkpointsFolder holds a folder for each checkout, and in that the automatic checkpoint of each session.
func checkpointsFolder(home string) string { return filepath.Join(home, "manifests", "checkpoints") }

// RemoveCheckpoints removes a session's automatic checkpoints, which quote its prompts.
func RemoveCheckpoints(home, sessionID string) error {
	parent := checkpointsFolder(home)
	checkouts, _ := os.ReadDir(parent) // it is missing until the first is made

	var err error
	for _, checkout := range checkouts {
		err = errors.Join(err, os.RemoveAll(filepath.Join(parent, checkout.Name(), filepath.Base(sessionID)+".json")))
	}
	return err
}

// removeStaleCheckpoints removes the automatic checkpoints of excluded sessions, and those that quote a purged text.
func removeStaleCheckpoints(ctx context.Context, k *kernel.Kernel) error {
	parent := checkpointsFolder(k.Options.Home)
	checkouts, _ := os.ReadDir(parent) // it is missing until the first is made

	return k.Store.View(ctx, func(r *db.Reader) error {
		for _, checkout := range checkouts {
			files, _ := os.ReadDir(filepath.Join(parent, checkout.Name()))
			for _, file := range files {
				sessionID := strings.TrimSuffix(file.Name(), ".json")
				erased, err := r.HasErasedText(sessionID, audience.PurgedMarker)
				if err == nil && erased {
					err = RemoveCheckpoints(k.Options.Home, sessionID)
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}
