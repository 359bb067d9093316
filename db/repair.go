package db

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// RemedyStart opens every Summary, which tells one from a step that somebody wrote.
	RemedyStart = "What worked: "
	// RepairSummaryStart opens the summaries that the first release stored. They name all that anybody changed.
	RepairSummaryStart = "It passed after "
)

// AnyFile stands in a remedy's command for the file that belongs to the task at hand.
const AnyFile = "<file>"

// IsObservedFix tells the summary of a repair from a step that somebody wrote.
func IsObservedFix(fix string) bool {
	return strings.HasPrefix(fix, RemedyStart) || strings.HasPrefix(fix, RepairSummaryStart)
}

// WrittenFixes returns the steps of a lesson's fix that a person or an agent wrote.
func (l *Lesson) WrittenFixes() []string {
	return slices.DeleteFunc(slices.Clone(l.FixRecipe), func(fix string) bool {
		return fix == "" || (l.Repair != nil && (fix == l.Repair.Summary || IsObservedFix(fix)))
	})
}

// IsWritten reports whether somebody has written down a cause, a fix or a rule for the lesson.
func (l *Lesson) IsWritten() bool {
	return l.RootCause != "" || l.PreventionRule != "" || len(l.WrittenFixes()) > 0
}

// SetRepair replaces what was observed, and leaves what somebody wrote. repair may be nil.
func (l *Lesson) SetRepair(repair *Repair) {
	l.FixRecipe = l.WrittenFixes()
	l.Repair = repair
	l.Evidence.FilesTouched = nil
	if repair == nil {
		return
	}

	l.Evidence.FilesTouched = repair.Files
	if len(l.FixRecipe) == 0 {
		l.FixRecipe = []string{repair.Summary}
	}
}

// Repair is the remedy that was observed for a mistake: what the sessions that recovered from it did.
type Repair struct {
	// Summary names the files and commands in a sentence. It is also the lesson's fix, until somebody writes one.
	Summary string `json:"summary"`
	// Failed and Error are the command and the error of the recovery that serves as the example.
	Failed string `json:"failed,omitempty"`
	Error  string `json:"error,omitempty"`
	// Instead is the command that worked in place of Failed, and Commands are those to run first.
	Instead  string   `json:"instead,omitempty"`
	Files    []string `json:"files"`
	Commands []string `json:"commands"`
	Diff     string   `json:"diff"`
	Agent    string   `json:"agent"`
	At       Time     `json:"at"`
	// Worked counts the sessions in which this remedy ended the failure.
	Worked int `json:"worked"`
	// AcrossFiles says that the sessions made the edit in different files, so the next may need it in yet another.
	AcrossFiles bool `json:"acrossFiles,omitempty"`
	// OneOff marks what mended one task and is unlikely to help another. It is found by a search, and never told unasked.
	OneOff bool `json:"oneOff,omitempty"`
	// Attributed says that Files and Diff hold only what git tracks or an agent changed.
	// Without it they may hold any file that somebody saved while the command was failing.
	Attributed bool `json:"attributed,omitempty"`
}

// Describe words a repair as one sentence that holds no file's content.
func (r *Repair) Describe() string {
	if strings.HasPrefix(r.Summary, RepairSummaryStart) {
		return RepairSummary(r.Files, r.Commands)
	}

	var done []string
	if len(r.Files) > 0 {
		done = append(done, editing(r.Files))
	} else if r.Diff != "" {
		done = append(done, "changing the command's own program")
	}
	if len(r.Commands) > 0 {
		done = append(done, running(r.Commands)+" first")
	}
	if r.Instead != "" {
		done = append(done, "running `"+r.Instead+"` instead")
	}
	return RemedyStart + strings.Join(done, " and ") + "."
}

// RepairSummary words files and commands as the first release did.
func RepairSummary(files, commands []string) string {
	var done []string
	if len(files) > 0 {
		done = append(done, editing(files))
	}
	if len(commands) > 0 {
		done = append(done, running(commands))
	}
	return RepairSummaryStart + strings.Join(done, " and ") + "."
}

func editing(files []string) string {
	const mostNamed = 6
	if len(files) > mostNamed {
		return fmt.Sprintf("editing %s and %d more", strings.Join(files[:mostNamed], ", "), len(files)-mostNamed)
	}
	return "editing " + strings.Join(files, ", ")
}

func running(commands []string) string { return "running `" + strings.Join(commands, "`, `") + "`" }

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

// FailureCount sums up the lessons on one error.
type FailureCount struct {
	// LessonID stands for them: one with a fix that is not muted, else one with a cause or fix, and then the most frequent.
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
		return []any{&c.LessonID, new(string), &c.Lessons, &c.Fixed, &c.Occurrences, &c.Answered, &c.FlakyPasses}
	}, `SELECT r.id, -- SQLite takes it from the row that has the maximum
		max(printf('%d %d %12d', r.fix_recipe <> '[]' AND r.status <> 'rejected', r.fix_recipe <> '[]' OR r.root_cause <> '', r.occurrences)),
		count(*), sum(r.fix_recipe <> '[]'), sum(max(r.occurrences, 1)), sum(r.answered), sum(r.flaky_passes)
		FROM lessons r WHERE `+where+` GROUP BY iif(r.signature = '', r.id, r.signature)`, args...)
}
