package db

import (
	"slices"
	"strings"
)

// RepairSummaryStart opens every Summary, which tells one from a step that somebody wrote.
const RepairSummaryStart = "It passed after "

// Repair is what the hooks saw change between a failure and the next pass of its command.
type Repair struct {
	// Summary names the files and commands in a sentence. It is also the lesson's fix, until somebody writes one.
	Summary  string   `json:"summary"`
	Files    []string `json:"files"`
	Commands []string `json:"commands"`
	Diff     string   `json:"diff"`
	Agent    string   `json:"agent"`
	At       Time     `json:"at"`
	// Worked counts the times that this fix, or one like it, ended the failure.
	Worked int `json:"worked"`
}

// RepairNote returns what a lesson's Repair adds to its fix, in about limit bytes of diff, or "".
func (l *Lesson) RepairNote(limit int) string {
	if l.Repair == nil {
		return ""
	}
	diff := l.Repair.Diff
	if len(diff) > limit { // the unchanged lines go first
		diff = strings.Join(slices.DeleteFunc(strings.Split(diff, "\n"), func(line string) bool { return strings.HasPrefix(line, " ") }), "\n")
	}
	if len(diff) > limit {
		diff = diff[:strings.LastIndexByte(diff[:limit], '\n')+1] + "…"
	}
	if slices.Contains(l.FixRecipe, l.Repair.Summary) {
		return diff
	}
	return strings.TrimSpace(l.Repair.Summary + "\n" + diff)
}

const fixedCommand = "r.fix_recipe <> '[]' AND r.command IN (SELECT value FROM json_each(?)) AND r.status NOT IN ('archived', 'rejected')"

// HasFixFor reports whether a lesson of any project has a fix for a failure of one of these commands.
func (r *Reader) HasFixFor(commands []string) (has bool, err error) {
	err = r.row("SELECT EXISTS (SELECT 1 FROM lessons r INDEXED BY fixed_lessons_by_command WHERE "+fixedCommand+")", jsonList(commands)).Scan(&has)
	return has, err
}

// FixesFor returns those lessons of a project, or of none: the ones with a stated cause first, then the most frequent.
func (r *Reader) FixesFor(commands []string, projectID string, limit int) (lessons []*Lesson, err error) {
	err = r.each(KindLesson, fixedCommand+" AND coalesce(r.project_id, '') IN ('', ?) ORDER BY r.root_cause = '', r.occurrences DESC, r.last_seen_at DESC LIMIT ?",
		[]any{jsonList(commands), projectID, limit}, false, func(record Record) error {
			lessons = append(lessons, record.(*Lesson))
			return nil
		})
	return lessons, err
}

// FailureCount sums up the lessons on one error.
type FailureCount struct {
	// LessonID is the most frequent of them.
	LessonID                                           string
	Lessons, Fixed, Occurrences, Answered, FlakyPasses int
}

// FailureCounts sums up the lessons that pass a filter, by signature.
func (r *Reader) FailureCounts(filter Filter) ([]FailureCount, error) {
	where, args, err := r.conditions(KindLesson, filter)
	if err != nil {
		return nil, err
	}
	return collect(r, func(c *FailureCount) []any {
		return []any{&c.LessonID, new(int), &c.Lessons, &c.Fixed, &c.Occurrences, &c.Answered, &c.FlakyPasses}
	}, `SELECT r.id, max(r.occurrences), count(*), sum(r.fix_recipe <> '[]'), sum(max(r.occurrences, 1)), sum(r.answered), sum(r.flaky_passes)
		FROM lessons r WHERE `+where+` GROUP BY iif(r.signature = '', r.id, r.signature)`, args...)
}

// LatestSessions returns the last active sessions that have observations: of a project, or without one, of a folder.
func (r *Reader) LatestSessions(projectID, folder string, limit int) (sessions []*Session, err error) {
	err = r.each(KindSession, "r.project_id = ? AND (r.project_id <> '' OR r.folder = ?) AND r.observations > 0 ORDER BY r.updated_at DESC LIMIT ?",
		[]any{projectID, folder, limit}, false, func(record Record) error {
			sessions = append(sessions, record.(*Session))
			return nil
		})
	return sessions, err
}
