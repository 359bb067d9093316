package session

import (
	"errors"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/kernel"
)

// erasePurgedTurns erases each purged turn from its own session, and from that session's episodes.
func erasePurgedTurns(tx *db.Tx) (erased erasedQuotes, err error) {
	bySession, err := audience.PurgedTurns(&tx.Reader)
	if err != nil {
		return erased, err
	}

	for sessionID, turns := range bySession {
		changed, err := eraseObservedTurns(tx, turns)
		if err != nil {
			return erased, err
		}
		if changed {
			erased.Sessions = append(erased.Sessions, sessionID)
		}

		episodes, err := eraseTranscribedTurns(tx, sessionID, turns)
		if err != nil {
			return erased, err
		}
		erased.Episodes = append(erased.Episodes, episodes...)
	}
	return erased, nil
}

// eraseObservedTurns erases the prompts and replies of turns from the hooks' record, and reports whether it had any.
func eraseObservedTurns(tx *db.Tx, turns []audience.PurgedTurn) (changed bool, err error) {
	for _, turn := range turns {
		since, err := db.List[*db.Observation](&tx.Reader, db.Filter{Session: turn.Session, Since: turn.Asked})
		if err != nil {
			return changed, err
		}

		for _, o := range since {
			if o.Type == "user_prompt" && o.Timestamp > turn.Asked {
				break
			}
			wasSaid := o.Type == "user_prompt" || o.Type == "session_summary"
			if !wasSaid || o.Text == audience.PurgedMarker {
				continue
			}

			o.Text = audience.PurgedMarker
			if err := tx.Put(o); err != nil {
				return changed, err
			}
			changed = true
		}
	}
	return changed, nil
}

// eraseTranscribedTurns erases a session's turns from its episodes, and returns those that it changed.
func eraseTranscribedTurns(tx *db.Tx, sessionID string, turns []audience.PurgedTurn) (changed []string, err error) {
	transcripts, err := tx.SessionTranscripts(hostSessionOf(sessionID))
	if err != nil {
		return nil, err
	}

	for _, transcript := range transcripts {
		episode, err := db.Get[*db.Episode](&tx.Reader, transcript.EpisodeID)
		if errors.Is(err, db.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if !PurgeEpisode(episode, nil, turns) {
			continue
		}

		if err := kernel.FirstError(tx.Put(episode), tx.PurgeHistory(db.KindEpisode, episode.ID)); err != nil {
			return nil, err
		}
		changed = append(changed, episode.ID)
	}
	return changed, nil
}

func withoutTurns(episode string, turns []audience.PurgedTurn) string {
	for _, turn := range turns {
		episode = turn.Erase(episode)
	}
	return episode
}
