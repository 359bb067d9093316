package db

// Transcript says how far one of an agent's transcripts has been read.
type Transcript struct {
	// Source is its path. Stamp changes whenever it does.
	Source, Stamp string
	// EpisodeID is the id that its episode has, had or will have.
	EpisodeID string
	// Session is the agent's own id for it, and Parent that of the session which started it.
	Session, Parent string
	// Excluded says that it must not be saved.
	Excluded bool
	// Bookmark is JSON that only its reader understands.
	Bookmark string
}

func (r *Reader) transcripts(where string, args ...any) ([]Transcript, error) {
	return collect(r, func(t *Transcript) []any {
		return []any{&t.Source, &t.Stamp, &t.EpisodeID, &t.Session, &t.Parent, &t.Excluded, &t.Bookmark}
	}, "SELECT source, stamp, episode_id, session, parent, excluded, bookmark FROM transcripts WHERE "+where, args...)
}

// Transcript returns what is known of a source: the zero value if it was never read.
func (r *Reader) Transcript(source string) (Transcript, error) {
	found, err := r.transcripts("source = ?", source)
	if len(found) == 0 {
		return Transcript{}, err
	}
	return found[0], err
}

// SubagentTranscripts returns those that a session started.
func (r *Reader) SubagentTranscripts(session string) ([]Transcript, error) {
	return r.transcripts("parent = ? AND parent <> ''", session)
}

// SessionExcluded reports whether a transcript of this session is excluded.
func (r *Reader) SessionExcluded(session string) (excluded bool, err error) {
	err = r.row("SELECT EXISTS (SELECT 1 FROM transcripts WHERE session = ? AND session <> '' AND excluded)",
		session).Scan(&excluded)
	return excluded, err
}

// PutTranscript replaces what is known of a source.
func (tx *Tx) PutTranscript(t Transcript) error {
	return tx.exec("INSERT OR REPLACE INTO transcripts "+
		"(source, stamp, episode_id, session, parent, excluded, bookmark) VALUES (?, ?, ?, ?, ?, ?, ?)",
		t.Source, t.Stamp, t.EpisodeID, t.Session, t.Parent, t.Excluded, t.Bookmark)
}

// ImportedEpisode is an episode that was made from a transcript by another program, or on another machine.
type ImportedEpisode struct{ ID, SourcePath string }

// ImportedEpisodes lists the present ones, the newest first, or else the forgotten ones.
func (r *Reader) ImportedEpisodes(forgotten bool) ([]ImportedEpisode, error) {
	query := `SELECT id, source_path FROM episodes
		WHERE source_path <> '' AND id NOT IN (SELECT episode_id FROM transcripts)
		ORDER BY updated_at DESC, pk DESC`
	if forgotten {
		query = `SELECT record_id, coalesce(h.record ->> 'sourcePath', '')
			FROM tombstones t JOIN history h USING (kind, record_id)
			WHERE kind = 'episode' AND h.action = 'forget'`
	}
	return collect(r, func(e *ImportedEpisode) []any { return []any{&e.ID, &e.SourcePath} }, query)
}

// IsLearnt reports whether the mistakes in a transcript have been read since it last changed.
func (r *Reader) IsLearnt(source string) (learnt bool, err error) {
	err = r.row("SELECT EXISTS (SELECT 1 FROM transcripts WHERE source = ? AND learnt)", source).Scan(&learnt)
	return learnt, err
}

// MarkLearnt notes that they have, unless the transcript has got another stamp meanwhile.
func (tx *Tx) MarkLearnt(source, stamp string) error {
	return tx.exec("UPDATE transcripts SET learnt = TRUE WHERE source = ? AND stamp = ?", source, stamp)
}
