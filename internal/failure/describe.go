package failure

import (
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/visible"
	"agent-kernel/search"
)

// errorOf returns the error that a lesson's remedy was seen to end, whose names the remedy may repeat.
func errorOf(lesson *db.Lesson) string {
	if lesson.Repair != nil && lesson.Repair.Error != "" {
		return lesson.Repair.Error
	}
	return db.Headline(lesson)
}

// Describe words a mistake in a few lines.
func (m Mistake) Describe() string { return describe(m.Lesson, briefText) }

// describe words a lesson for a model. Stored lines are indented, so that none can pass for a line of ours.
func describe(lesson *db.Lesson, textLimit int) string {
	remedy := lesson.Repair
	opening := visible.OneLine(errorOf(lesson), min(textLimit*2/3, 200))
	if remedy != nil && remedy.Failed != "" && remedy.Diff == "" {
		opening = "`" + visible.OneLine(remedy.Failed, 100) + "` failed: " + opening
	}
	text := "- " + visible.MarkdownLine(opening) + " [" + search.ShortID(lesson.ID) + "]\n"

	add := func(label, value string) {
		if value = strings.TrimSpace(errorlog.StripANSI(value)); value != "" {
			text += "  " + label + visible.Indented(value, "    ") + "\n"
		}
	}
	add("Cause: ", visible.Shorten(lesson.RootCause, min(textLimit, 600)))
	add("Fix: ", visible.Shorten(strings.Join(lesson.WrittenFixes(), "\n"), textLimit))
	add("Prevent: ", visible.Shorten(lesson.PreventionRule, min(textLimit, 400)))

	switch {
	case remedy != nil && (!lesson.IsWritten() || textLimit == fullText):
		add("", describeRemedy(remedy))
	case remedy == nil && lesson.FlakyPasses >= flakyAfter:
		add("", fmt.Sprintf("It looks flaky: a retry with nothing changed has passed %d times.", lesson.FlakyPasses))
	}
	return text
}

func describeRemedy(remedy *db.Repair) string {
	const maxLines = 6

	summary := remedy.Summary
	if rest, found := strings.CutPrefix(summary, db.RemedyStart); found && remedy.Worked > 1 {
		summary = fmt.Sprintf("Worked in %d sessions: %s", remedy.Worked, rest)
	}

	lines := slices.DeleteFunc(strings.Split(remedy.Diff, "\n"), func(line string) bool {
		isChange := strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-")
		return !isChange && (len(remedy.Files) < 2 || !strings.HasPrefix(line, "@@ "))
	})
	return strings.Join(append([]string{summary}, lines[:min(len(lines), maxLines+len(remedy.Files))]...), "\n")
}
