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

// purgeQuotes erases the conversation that a purged record came from, as far as it says the same. For a memory that
// is its words and the prompt that led to it, and for an episode the hooks' record of the same session.
func purgeQuotes(tx *db.Tx, versions []db.Revision) error {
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
			return err
		}
	}

	if !anyStatement {
		return nil
	}
	return erasePurgedTexts(tx)
}

func notePurgedStatement(tx *db.Tx, s *db.Statement) error {
	prompt, err := promptBehind(&tx.Reader, s)
	if err != nil {
		return err
	}
	return firstError(audience.NotePurged(tx, prompt), audience.NotePurged(tx, s.Text))
}

func erasePurgedTexts(tx *db.Tx) error {
	purged, err := audience.Purged(&tx.Reader)
	if err != nil || len(purged) == 0 {
		return err
	}
	return firstError(purgeObservations(tx, purged), purgeEpisodes(tx, purged))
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
	return erasePurgedTexts(tx)
}

// promptBehind returns the prompt that an agent was answering when it proposed a statement, or "".
// The agent may have put the user's words in its own.
func promptBehind(r *db.Reader, s *db.Statement) (string, error) {
	if s.Source.ProposedBy == "" || s.Source.Channel == "import" || s.Source.ProposedBy == db.OwnProposer {
		return "", nil
	}

	said, err := db.List[*db.Observation](r, db.Filter{
		Agents: union([]string{s.Source.ProposedBy, s.AgentID}),
		Since:  db.TimeOf(s.CreatedAt.UTC().Add(-promptLead)),
		Until:  s.CreatedAt + 1,
		Newest: true,
	})
	if err != nil {
		return "", err
	}

	var finished []string // the sessions whose turn had ended by then
	for _, o := range said {
		sameFolder := within(o.Cwd, s.Source.Cwd) || within(s.Source.Cwd, o.Cwd)
		switch {
		case !sameFolder || slices.Contains(finished, o.SessionID):
		case o.Type == "session_summary":
			finished = append(finished, o.SessionID)
		case o.Type == "user_prompt":
			return o.Text, nil
		}
	}
	return "", nil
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

// purgeEpisode is purgeObservation for an episode.
func purgeEpisode(e *db.Episode, purged audience.PurgedTexts) bool {
	text := purged.Erase(e.Text, e.CreatedAt)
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

func purgeObservations(tx *db.Tx, purged audience.PurgedTexts) error {
	var changed []db.Record
	err := tx.Each(db.KindObservation, db.Filter{}, func(record db.Record) error {
		if purgeObservation(record.(*db.Observation), purged) {
			changed = append(changed, record)
		}
		return nil
	})

	for _, record := range changed {
		err = firstError(err, tx.Put(record))
	}
	return err
}

func purgeEpisodes(tx *db.Tx, purged audience.PurgedTexts) error {
	var changed []*db.Episode
	err := tx.Each(db.KindEpisode, db.Filter{}, func(record db.Record) error {
		if episode := record.(*db.Episode); purgeEpisode(episode, purged) {
			changed = append(changed, episode)
		}
		return nil
	})

	for _, episode := range changed {
		err = firstError(err, tx.Put(episode), tx.PurgeHistory(db.KindEpisode, episode.ID))
	}
	return err
}
