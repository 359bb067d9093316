package db

// excludedPrefix starts the name of the setting that marks a session as excluded.
const excludedPrefix = "excluded:"

// ErasedSessions is the topic of the erasures that name excluded sessions.
const ErasedSessions = "session"

// IsExcluded reports whether a session is one of which nothing may be kept or told.
func (r *Reader) IsExcluded(sessionID string) (bool, error) {
	value, err := r.Setting(excludedPrefix + sessionID)
	return value != "", err
}

// Exclude marks a session, which may yet be resumed, and erases its observations and its summary.
func (tx *Tx) Exclude(sessionID string) error {
	already, err := tx.IsExcluded(sessionID)
	if err == nil && !already {
		err = tx.NoteErasure(ErasedSessions, sessionID)
	}
	if err != nil {
		return err
	}

	if err := tx.SetSetting(excludedPrefix+sessionID, "yes"); err != nil {
		return err
	}
	if err := tx.EraseObservations(sessionID); err != nil {
		return err
	}
	return tx.exec("UPDATE sessions SET summary = '', observations = 0 WHERE id = ?", sessionID)
}

// EraseObservations is DeleteObservations that also takes the session's encounters, and overwrites the space of both.
func (tx *Tx) EraseObservations(sessionID string) error {
	return tx.overwritingDeleted(func() error {
		if err := tx.exec("DELETE FROM encounters WHERE session_id = ?", sessionID); err != nil {
			return err
		}
		return tx.DeleteObservations(sessionID)
	})
}

// LatestSessions returns the last active sessions that have observations and are not excluded: of a project, or
// without one, of a folder.
func (r *Reader) LatestSessions(projectID, folder string, limit int) (sessions []*Session, err error) {
	const where = `r.project_id = ? AND (r.project_id <> '' OR r.folder = ?) AND r.observations > 0
		AND NOT EXISTS (SELECT 1 FROM settings WHERE name = '` + excludedPrefix + `' || r.id)
		ORDER BY r.updated_at DESC LIMIT ?`

	err = r.each(KindSession, where, []any{projectID, folder, limit}, false, func(record Record) error {
		sessions = append(sessions, record.(*Session))
		return nil
	})
	return sessions, err
}

// SessionTranscripts returns the transcripts of a host's session, and those of its subagents.
func (r *Reader) SessionTranscripts(hostSession string) ([]Transcript, error) {
	return r.transcripts("?1 <> '' AND ?1 IN (session, parent)", hostSession)
}

// EpisodeTranscripts returns the transcripts that an episode was made of.
func (r *Reader) EpisodeTranscripts(episodeID string) ([]Transcript, error) {
	return r.transcripts("episode_id = ?", episodeID)
}

// HasErasedText reports whether a session is excluded, or has an observation with the marker of a purge.
func (r *Reader) HasErasedText(sessionID, marker string) (erased bool, err error) {
	err = r.row(`SELECT EXISTS (SELECT 1 FROM settings WHERE name = ?1 || ?2
		UNION ALL SELECT 1 FROM observations WHERE session_id = ?2 AND instr(text || command, ?3))`,
		excludedPrefix, sessionID, marker).Scan(&erased)
	return erased, err
}
