package db

import (
	"database/sql"
	"errors"
)

// Encounter is one session's meeting with one mistake. Its texts are free of secrets.
type Encounter struct {
	SessionID, Mistake, LessonID, Folder string
	// At is when it last failed, and Times how often.
	At    Time
	Times int
	// Founded says that it made its lesson, which therefore holds nothing older.
	Founded bool
	IsOver  bool
	// Recovery is nil unless the session's own agent ended the failure.
	Recovery *Recovery
	// Futile holds the traits of what the session tried in vain.
	Futile []string
}

// Recovery is what a session did between a failure and its end. Two recoveries that share a trait did the same thing.
type Recovery struct {
	Failed string `json:"failed"`
	Error  string `json:"error,omitempty"`
	// Instead is another spelling of the failed command.
	Instead      string `json:"instead,omitempty"`
	InsteadTrait string `json:"insteadTrait,omitempty"`
	// Steps are the commands that were run first.
	Steps []RecoveryStep `json:"steps,omitempty"`
	Files []string       `json:"files,omitempty"`
	Lines []EditedLine   `json:"lines,omitempty"`
	// Retry says that nothing had changed.
	Retry bool `json:"retry,omitempty"`
	// Passed is false if the job went on to another error.
	Passed bool `json:"passed,omitempty"`
	// IsOrdinary says that the failure belonged to its task, and IsPartial that more was done than could be seen.
	IsOrdinary bool `json:"ordinary,omitempty"`
	IsPartial  bool `json:"partial,omitempty"`
	// IsSlip says that the command had only got a file's path wrong.
	IsSlip bool `json:"slip,omitempty"`
}

// RecoveryStep is a command of a recovery.
type RecoveryStep struct {
	Command string `json:"command"`
	Trait   string `json:"trait"`
}

// EditedLine is a line that a recovery put in or took out.
type EditedLine struct {
	File    string   `json:"file,omitempty"`
	Text    string   `json:"text"`
	Removed bool     `json:"removed,omitempty"`
	Traits  []string `json:"traits,omitempty"`
	// NamesError says that the line has the error's own words, and IsInErrorsFile that the error names its file.
	NamesError     bool `json:"namesError,omitempty"`
	IsInErrorsFile bool `json:"inErrorsFile,omitempty"`
	// IsInOwnFile says that the line is in the failed command's own program, or in a script of the agent's that it ran.
	IsInOwnFile bool `json:"inOwnFile,omitempty"`
}

// NoteEncounter records that a session has met a mistake, or met it again. What it knows of a recovery stays.
func (tx *Tx) NoteEncounter(e Encounter) error {
	return tx.exec(`INSERT INTO encounters VALUES (?, ?, ?, ?, ?, ?, ?, FALSE, 'null', '[]')
		ON CONFLICT DO UPDATE SET lesson_id = excluded.lesson_id, at = excluded.at, times = times + 1, is_over = FALSE`,
		e.SessionID, e.Mistake, e.LessonID, e.Folder, e.At, max(e.Times, 1), e.Founded)
}

// SettleEncounter records what has become of an encounter.
func (tx *Tx) SettleEncounter(e Encounter) error {
	secrets, err := tx.redactor(e.Folder)
	if err != nil {
		return err
	}
	recovery, err := asJSON(&e.Recovery).value(secrets)
	if err != nil {
		return err
	}

	return tx.exec("UPDATE encounters SET is_over = ?, recovery = ?, futile = ? WHERE session_id = ? AND mistake = ?",
		e.IsOver, recovery, jsonList(e.Futile), e.SessionID, e.Mistake)
}

func (r *Reader) encounters(where string, args ...any) ([]Encounter, error) {
	return collect(r, func(e *Encounter) []any {
		return []any{
			&e.SessionID, &e.Mistake, &e.LessonID, &e.Folder, &e.At, &e.Times, &e.Founded, &e.IsOver,
			asJSON(&e.Recovery).target(), asJSON(&e.Futile).target(),
		}
	}, "SELECT session_id, mistake, lesson_id, folder, at, times, founded, is_over, recovery, futile "+
		"FROM encounters WHERE "+where, args...)
}

// Encounters returns a lesson's encounters, the newest first. A limit of 0 is none.
func (r *Reader) Encounters(lessonID string, limit int) ([]Encounter, error) {
	if limit == 0 {
		limit = -1
	}
	return r.encounters("lesson_id = ? ORDER BY at DESC, session_id LIMIT ?", lessonID, limit)
}

// EncountersOf returns a session's encounters, the oldest first.
func (r *Reader) EncountersOf(sessionID string) ([]Encounter, error) {
	return r.encounters("session_id = ? ORDER BY at", sessionID)
}

// MoveEncounters gives another lesson those of a lesson's encounters whose folder passes a test.
func (tx *Tx) MoveEncounters(from, to string, moves func(folder string) bool) error {
	encounters, err := tx.Encounters(from, 0)
	if err != nil {
		return err
	}

	for _, e := range encounters {
		if !moves(e.Folder) {
			continue
		}
		err := tx.exec("UPDATE encounters SET lesson_id = ?, founded = FALSE WHERE session_id = ? AND mistake = ?",
			to, e.SessionID, e.Mistake)
		if err != nil {
			return err
		}
	}
	return nil
}

// LessonOfMistake returns the lesson on a mistake in a project or, outside any, in a folder. It is nil if there is none.
func (r *Reader) LessonOfMistake(mistake, projectID, folder string) (*Lesson, error) {
	var id string
	err := r.row(`SELECT l.id FROM encounters e CROSS JOIN lessons l ON l.id = e.lesson_id
		WHERE e.mistake = ?1 AND coalesce(l.project_id, '') = ?2 AND (?2 <> '' OR e.folder = ?3)
		ORDER BY l.occurrences DESC, l.pk LIMIT 1`, mistake, projectID, folder).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return Get[*Lesson](r, id)
}

// RecurringLesson names a lesson, and counts the sessions that met it.
type RecurringLesson struct {
	ID       string
	Sessions int
}

// RecurringLessons returns a project's lessons that have a remedy and that several sessions have met, here or on
// another machine. The commonest come first.
func (r *Reader) RecurringLessons(projectID string, limit int) ([]RecurringLesson, error) {
	return collect(r, func(l *RecurringLesson) []any { return []any{&l.ID, &l.Sessions} }, `
		SELECT id, max(sessions) AS most FROM (
			SELECT l.id, e.sessions FROM (
				SELECT lesson_id, count(*) AS sessions FROM encounters GROUP BY lesson_id HAVING sessions >= 2
			) e CROSS JOIN lessons l ON l.id = e.lesson_id
			WHERE l.project_id = ?1 AND (l.fix_recipe <> '[]' OR l.root_cause <> '' OR l.prevention_rule <> '')
			UNION ALL
			SELECT id, json_extract(repair, '$.worked') FROM lessons INDEXED BY proven_lessons
			WHERE project_id = ?1 AND repair <> 'null' AND json_extract(repair, '$.worked') >= 2
		) GROUP BY id ORDER BY most DESC, id LIMIT ?2`, projectID, limit)
}
