package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/memory/likeness"
	"agent-kernel/internal/recall"
)

// Records are described by a heading at the margin and indented details, so that no stored line can pass for a heading.

func heading(id string, facts ...string) string {
	facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
	return fmt.Sprintf("%s  (%s)\n", brief(id, 200), brief(strings.Join(facts, ", "), 400))
}

// detail returns an indented, labelled text, or "" for an empty one.
func detail(label, text string) string {
	if text == "" {
		return ""
	}
	if label != "" {
		label += ": "
	}
	return "  " + label + strings.ReplaceAll(text, "\n", "\n    ") + "\n"
}

func day(t db.Time) string {
	if t == 0 {
		return ""
	}
	return t.UTC().Local().Format(time.DateOnly)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func statementHeading(s *db.Statement, more ...string) string {
	where := s.Scope
	if s.Scope == db.ScopeProject {
		where = "project " + cmp.Or(s.ProjectID, "unknown")
	}
	if s.Personal {
		where += ", personal"
	}

	status := s.Status
	if status == db.StatusApproved {
		status = ""
	}
	return heading(s.ID, append([]string{strings.ToUpper(status), s.Type, s.Level, where}, more...)...)
}

func statementLabels(s *db.Statement) string {
	return detail("Tags", strings.Join(s.Tags, ", ")) + detail("Files", strings.Join(s.Files, ", "))
}

func describeMemory(m recall.Listed) string {
	stale := ""
	if m.Stale {
		stale = staleMark
	}
	return statementHeading(&m.Statement, stale) + detail("", m.Text) + statementLabels(&m.Statement) +
		detail("Blocks", describePatterns(m.Blocks)) + detail("Superseded by", m.SupersededBy) +
		detail("Overrides", strings.Join(m.Overrides, ", "))
}

func describeLookalikes(similar []memory.Lookalike) (text string) {
	for _, other := range similar {
		label := "Close to"
		if other.Relation == likeness.Conflict {
			label = "May contradict"
		}
		if other.Kind == db.KindProposal {
			label += " the pending"
		}
		text += detail(fmt.Sprintf("%s %s (%s)", label, other.ID, other.Why), brief(other.Text, 200))
	}
	return text
}

func lessonHeading(l *db.Lesson, more ...string) string {
	seen := "seen " + count(l.Occurrences, "time")
	if last := day(l.LastSeenAt); last != "" {
		seen += ", last on " + last
	}
	return heading(l.ID, append(more, seen, cmp.Or(l.ProjectID, l.Project), l.Status)...)
}

func describeRemedy(l *db.Lesson) string {
	text := detail("Cause", l.RootCause)
	for _, step := range l.FixRecipe {
		text += detail("Fix", step)
	}
	const diffBytes = 2000
	return text + detail("Rule", l.PreventionRule) + detail("Changed", l.RepairNote(diffBytes))
}

func lessonDetails(l *db.Lesson) string {
	text := detail("Error", db.Headline(l)) + detail("Command", brief(l.Evidence.Command, 200)) + describeRemedy(l)
	if len(l.FixRecipe) == 0 {
		text += detail("Fix", "none recorded yet")
	}
	return text
}

func describeLesson(l *db.Lesson) string { return lessonHeading(l) + lessonDetails(l) }

func episodeHeading(e *db.Episode, more ...string) string {
	return heading(e.ID, append(more, day(e.CreatedAt), e.Agent, cmp.Or(e.ProjectID, e.Project))...)
}

func describeEpisode(e *db.Episode) string {
	return episodeHeading(e) + detail("", brief(e.Title, 200))
}

func localTime(t db.Time) string { return t.UTC().Local().Format("2006-01-02 15:04") }
