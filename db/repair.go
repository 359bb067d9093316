package db

import (
	"fmt"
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
	// Attributed says that Files and Diff hold only what git tracks or an agent changed.
	// Without it they may hold any file that somebody saved while the command was failing.
	Attributed bool `json:"attributed,omitempty"`
}

// RepairSummary words the files and commands of a repair as one sentence.
func RepairSummary(files, commands []string) string {
	const mostNamed = 6

	var done []string
	if len(files) > mostNamed {
		done = append(done, fmt.Sprintf("editing %s and %d more", strings.Join(files[:mostNamed], ", "),
			len(files)-mostNamed))
	} else if len(files) > 0 {
		done = append(done, "editing "+strings.Join(files, ", "))
	}
	if len(commands) > 0 {
		done = append(done, "running `"+strings.Join(commands, "`, `")+"`")
	}

	return RepairSummaryStart + strings.Join(done, " and ") + "."
}

// RepairNote returns what a lesson's Repair adds to its fix, in about limit bytes of diff, or "".
func (l *Lesson) RepairNote(limit int) string {
	if l.Repair == nil {
		return ""
	}

	diff := l.Repair.Diff
	if len(diff) > limit { // the unchanged lines go first
		diff = strings.Join(slices.DeleteFunc(strings.Split(diff, "\n"), func(line string) bool {
			return strings.HasPrefix(line, " ")
		}), "\n")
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
	err = r.row("SELECT EXISTS (SELECT 1 FROM lessons r INDEXED BY fixed_lessons_by_command WHERE "+fixedCommand+")",
		jsonList(commands)).Scan(&has)
	return has, err
}

// FixesFor returns those lessons of a project, or of none: the ones with a stated cause first, then the most frequent.
func (r *Reader) FixesFor(commands []string, projectID string, limit int) (lessons []*Lesson, err error) {
	err = r.each(KindLesson, fixedCommand+
		" AND coalesce(r.project_id, '') IN ('', ?) ORDER BY r.root_cause = '', r.occurrences DESC, r.last_seen_at DESC LIMIT ?",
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
