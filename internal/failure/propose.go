package failure

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/text/visible"
)

// proposeIfProven puts a remedy that keeps working in the inbox, once, for the project in which it did.
func proposeIfProven(ctx context.Context, k *kernel.Kernel, lesson *db.Lesson) error {
	if !isProven(lesson.Repair) || lesson.ProposedAt != 0 || isSetAside(lesson) {
		return nil
	}
	if slices.ContainsFunc(commandsOf(lesson.Repair), func(command string) bool {
		return isRisky(ctx, k, lesson.Evidence.Cwd, command)
	}) {
		return nil
	}

	// A memory may be committed or sent to a team, so it holds no line of a file. Without those, an edit is no rule.
	view := audience.Audience{Circle: audience.Team}.Lesson(lesson)
	var text string
	switch {
	case view.IsWritten():
		text = lessonText(db.Headline(view), []*db.Lesson{view})
	case lesson.Repair.Diff == "" && len(commandsOf(view.Repair)) > 0:
		text = asRule(view)
	default:
		return nil
	}

	_, err := memory.ProposeFrom(ctx, k, memory.Suggestion{
		From: db.OwnProposer,
		Draft: memory.Draft{
			Text:    text,
			Type:    db.TypeWorkflow,
			Project: lesson.ProjectID,
			Tags:    audience.LessonTags(view),
			Reason:  fmt.Sprintf("The remedy of %s has worked in %d sessions.", lesson.ID, lesson.Repair.Worked),
		},
	}, []string{lesson.ID})
	return err
}

// asRule words a remedy of commands as something to do.
func asRule(lesson *db.Lesson) string {
	remedy := lesson.Repair
	first := "`" + strings.Join(remedy.Commands, "`, then `") + "`"
	failure := visible.OneLine(errorOf(lesson), 200)

	switch {
	case remedy.Instead == "":
		return fmt.Sprintf("Run %s before `%s`, which otherwise fails with: %s", first, remedy.Failed, failure)
	case len(remedy.Commands) == 0:
		return fmt.Sprintf("Run `%s` instead of `%s`, which fails with: %s", remedy.Instead, remedy.Failed, failure)
	}
	return fmt.Sprintf("Run %s, then `%s` instead of `%s`, which fails with: %s", first, remedy.Instead, remedy.Failed,
		failure)
}
