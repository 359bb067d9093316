package kernel

import (
	"slices"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/recordjson"
)

// promptLead is how long before a proposal the prompt that led to it may lie.
const promptLead = time.Hour

// erasedQuotes names the sessions and episodes that a purge changed, perhaps more than once.
type erasedQuotes struct{ sessions, episodes []string }

// purgeQuotes erases the conversation that a purged record came from, as far as it says the same. For a memory that
// is its words and the turn that led to it, and for an episode the hooks' record of the same session.
func purgeQuotes(tx *db.Tx, versions []db.Revision) (erasedQuotes, error) {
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
	return erasedQuotes{append(erased.sessions, sessions...), append(erased.episodes, episodes...)}, err
}

// repeatErasures erases again what a restore or a rescue has brought back of excluded sessions and purged texts.
func repeatErasures(tx *db.Tx) error {
	sessions, err := tx.Erasures(db.ErasedSessions)
	if err != nil {
		return err
	}
	for _, session := range sessions {
		if _, err := excludeSession(tx, session.Name); err != nil {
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
		Agents: union([]string{s.Source.ProposedBy, s.AgentID}),
		Since:  db.TimeOf(s.CreatedAt.UTC().Add(-promptLead)),
		Until:  s.CreatedAt + 1,
		Newest: true,
	})
	if err != nil {
		return nil, err
	}

	var finished []string // the sessions whose turn had ended by then
	for _, o := range said {
		sameFolder := within(o.Cwd, s.Source.Cwd) || within(s.Source.Cwd, o.Cwd)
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

// purgeEpisode is purgeObservation for an episode. turns are those of the session that it was made of.
func purgeEpisode(e *db.Episode, purged audience.PurgedTexts, turns []audience.PurgedTurn) bool {
	// A prompt is known by what the hooks had of it, from which an earlier purge may have taken some words.
	text := withoutTurns(e.Text, turns)
	text = purged.Erase(text, e.CreatedAt)
	text = withoutTurns(text, turns)
	if text == e.Text {
		return false
	}

	// A title is the start of the first prompt, and may end in the middle of what was purged.
	e.Title = purged.Erase(e.Title, e.CreatedAt)
	if quotesStart := len(e.Title) > 0 && firstLine(text) != firstLine(e.Text); quotesStart {
		e.Title = flat(firstLine(text), 90)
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
		err = firstError(err, tx.Put(observation))
	}
	return sessions, err
}

// purgeEpisodes returns the episodes that it changed.
func purgeEpisodes(tx *db.Tx, purged audience.PurgedTexts) (ids []string, err error) {
	var changed []*db.Episode
	err = tx.Each(db.KindEpisode, db.Filter{}, func(record db.Record) error {
		if episode := record.(*db.Episode); purgeEpisode(episode, purged, nil) {
			changed = append(changed, episode)
		}
		return nil
	})

	for _, episode := range changed {
		ids = append(ids, episode.ID)
		err = firstError(err, tx.Put(episode), tx.PurgeHistory(db.KindEpisode, episode.ID))
	}
	return ids, err
}
