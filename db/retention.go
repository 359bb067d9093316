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

// DeleteObservations removes a session's observations, and keeps no history of them.
func (tx *Tx) DeleteObservations(session string) error {
	return tx.exec("DELETE FROM observations WHERE session_id = ?", session)
}
