package db

// Telling is one text that a hook put before a model. It holds none of the words.
type Telling struct {
	SessionID string `json:"-"`
	At        Time   `json:"at"`
	// Moment is the event that carried it.
	Moment string `json:"moment"`
	// About is one of the words below, or the name of the feature that spoke.
	About string `json:"about"`
	// Records are the ids of the memories and lessons in it.
	Records []string `json:"records"`
	Tokens  int      `json:"tokens"`
}

// What a telling is about.
const (
	// AboutMistakes is the recurring mistakes at a start, and AboutRemedy the answer to a failure.
	AboutMistakes = "mistakes"
	AboutRemedy   = "remedy"
	AboutRoute    = "route"
	AboutRules    = "rules"
	AboutWork     = "work"
	// AboutReminder is a rule that was told because an action broke it, and AboutBlock one that stopped the action.
	AboutReminder = "reminder"
	AboutBlock    = "block"
)

// AddTelling records a telling, unless its id is known.
func (tx *Tx) AddTelling(id string, t Telling) error {
	return tx.exec("INSERT OR IGNORE INTO tellings VALUES (?, ?, ?, ?, ?, ?, ?)",
		id, t.SessionID, t.At, t.Moment, t.About, jsonList(t.Records), t.Tokens)
}

func (r *Reader) tellings(where string, args ...any) ([]Telling, error) {
	return collect(r, func(t *Telling) []any {
		return []any{&t.SessionID, &t.At, &t.Moment, &t.About, asJSON(&t.Records).target(), &t.Tokens}
	}, "SELECT session_id, at, moment, about, records, tokens FROM tellings WHERE "+where+" ORDER BY at, rowid", args...)
}

// TellingsOf returns what a session was told, in order.
func (r *Reader) TellingsOf(sessionID string) ([]Telling, error) {
	return r.tellings("session_id = ?", sessionID)
}

// TellingsSince returns what the sessions of a project, or of all, were told from a time on.
func (r *Reader) TellingsSince(since Time, projectID string) ([]Telling, error) {
	return r.tellings("at >= ?1 AND (?2 = '' OR session_id IN (SELECT id FROM sessions WHERE project_id = ?2))",
		since, projectID)
}

// TellingsNaming returns the tellings that held a record.
func (r *Reader) TellingsNaming(id string) ([]Telling, error) {
	return r.tellings("instr(records, json_quote(?))", id)
}

// RemediesGiven returns the ids of the lessons with which hooks answered a lesson's error, in any project, the most
// often given first. An answer may come from a lesson with another signature, and is then known by its time.
func (r *Reader) RemediesGiven(lesson *Lesson) ([]string, error) {
	return values[string](r, `WITH twins AS (SELECT id FROM lessons WHERE id = ?1 OR signature = ?2 AND ?2 <> '')
		SELECT given.id FROM encounters e
		CROSS JOIN tellings t ON t.session_id = e.session_id AND t.about = ?3
		CROSS JOIN json_each(t.records) told
		CROSS JOIN lessons given ON given.id = told.value
		WHERE e.lesson_id IN twins AND (given.id IN twins OR t.at = e.at)
		GROUP BY given.id ORDER BY count(*) DESC, max(t.at) DESC`, lesson.ID, lesson.Signature, AboutRemedy)
}
