package db

// SessionLog sums up the observations of one session.
type SessionLog struct {
	SessionID string `json:"sessionId"`
	// UpdatedAt is the latest time that the session or any of its observations has.
	UpdatedAt    Time `json:"updatedAt"`
	Bytes        int  `json:"bytes"`
	Observations int  `json:"observationCount"`
}

// SessionLogs returns one entry for each session that has observations, the longest idle first.
func (r *Reader) SessionLogs() ([]SessionLog, error) {
	return collect(r, func(l *SessionLog) []any { return []any{&l.SessionID, &l.UpdatedAt, &l.Bytes, &l.Observations} },
		`SELECT o.session_id, max(max(o.at), coalesce(max(s.updated_at, s.ended_at, s.started_at), 0)),
			sum(octet_length(o.text) + octet_length(o.command) + octet_length(o.files)
				+ octet_length(o.metadata) + octet_length(o.carried)),
			count(*)
		FROM observations o LEFT JOIN sessions s ON s.id = o.session_id GROUP BY 1 ORDER BY 2, 1`)
}

// DeleteObservations removes a session's observations and the list of what it was told, and keeps no history of them.
func (tx *Tx) DeleteObservations(session string) error {
	if err := tx.exec("DELETE FROM tellings WHERE session_id = ?", session); err != nil {
		return err
	}
	return tx.exec("DELETE FROM observations WHERE session_id = ?", session)
}

// StaleEvidence returns the lessons that are mere evidence: made from one session's failure before a time, and never
// met again, written on, decided on or told.
func (r *Reader) StaleEvidence(before Time) (ids []string, err error) {
	const where = `r.status = 'captured' AND r.answered = 0 AND r.updated_at < ?1 AND r.id IN (
		SELECT lesson_id FROM encounters GROUP BY lesson_id
		HAVING count(*) = 1 AND max(founded) AND max(at) < ?1)
		AND r.occurrences <= (SELECT times FROM encounters WHERE lesson_id = r.id)`

	err = r.each(KindLesson, where, []any{before}, false, func(record Record) error {
		if lesson := record.(*Lesson); !lesson.IsWritten() {
			ids = append(ids, lesson.ID)
		}
		return nil
	})
	return ids, err
}

// PruneLesson removes a lesson with its history.
func (tx *Tx) PruneLesson(id string) error {
	if err := tx.Forget(KindLesson, id); err != nil {
		return err
	}
	return tx.EraseHistory(KindLesson, id)
}
