package audience

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agent-kernel/db"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/shell/cmdline"
)

// The first release made proposals of whole lessons, so their text is read back and given the rule for lessons.

const (
	lessonTag = "failure-lesson"
	// attributedTag is to a statement what Attributed is to a repair.
	attributedTag = "own-edits"

	commandLabel = "Command: "
	fixLabel     = "Fix: "
)

// LessonTags returns the tags of a statement that is made from the team's view of some lessons.
func LessonTags(views ...*db.Lesson) []string {
	namesFiles := func(l *db.Lesson) bool { return l.Repair != nil && len(l.Repair.Files) > 0 }
	if slices.ContainsFunc(views, namesFiles) {
		return []string{lessonTag, attributedTag}
	}
	return []string{lessonTag}
}

func isFromLesson(s *db.Statement) bool {
	return s.Source.ProposedBy == db.OwnProposer || slices.Contains(s.Tags, lessonTag)
}

// textView says what a reader may have of the repairs in a statement.
type textView struct {
	// isOwn is set if the reader works where the lesson was learnt.
	isOwn bool
	// nameable returns those of some files that may be named.
	nameable func(files []string) []string
}

// lessonText returns the text of a statement that was made from a lesson, as the audience may have it.
func (a Audience) lessonText(s *db.Statement) string {
	v := textView{isOwn: a.worksIn(s.ProjectID, "", s.Source.Cwd)}
	v.nameable = func(files []string) []string {
		switch {
		case slices.Contains(s.Tags, attributedTag):
			return files
		case v.isOwn && len(files) > 0:
			return worktree.Tracked(context.Background(), cmp.Or(a.Root, a.Dir), files)
		}
		return nil
	}

	text, diff, _ := strings.Cut(s.Text, diffHeading)
	parts := strings.Split("\n"+text, "\n"+fixLabel)
	parts[0] = v.opening(parts[0])
	for i := 1; i < len(parts); i++ {
		parts[i] = v.fix(parts[i])
	}
	text = strings.Join(parts, "\n"+fixLabel)[1:]

	diff = v.diff(diff)
	if diff != "" {
		return text + diffHeading + diff
	}
	return text
}

// opening narrows the lines before the first fix, one of which has the command that failed.
func (v textView) opening(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if command, found := strings.CutPrefix(line, commandLabel); found && !v.isOwn {
			lines[i] = commandLabel + cmdline.WithoutFileContent(command)
		}
	}
	return strings.Join(lines, "\n")
}

func (v textView) diff(diff string) string {
	if !v.isOwn {
		return ""
	}

	var files []string
	for line := range strings.SplitSeq(diff, "\n") {
		if file, starts := strings.CutPrefix(line, "@@ "); starts {
			files = append(files, file)
		}
	}
	return diffOf(v.nameable(files), diff)
}

// fix narrows one fix if it is the summary of a repair. Any lines after the summary are somebody's own, and stay.
func (v textView) fix(fix string) string {
	if !strings.HasPrefix(fix, db.RepairSummaryStart) {
		return fix
	}
	whole, rest, isCut := readSummary(fix)

	files := v.nameable(whole.Files)
	commands := slices.Clone(whole.Commands)
	if !v.isOwn {
		commands = slices.DeleteFunc(commands, cmdline.HoldsFileContent)
	}

	switch {
	case (v.isOwn || !isCut) && len(files) == len(whole.Files) && len(commands) == len(whole.Commands):
		return fix
	case len(files)+len(commands) == 0:
		return onlyEdited + rest
	case len(files) == 0:
		return db.RepairSummary(nil, commands) + editedToo + rest
	}
	return db.RepairSummary(files, commands) + rest
}

var (
	moreFiles   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` and \d+ more$`) })
	commandsEnd = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?s)^(.*)`\\.(?:" + editedToo + ")?(\n.*)?$")
	})
)

// readSummary undoes db.RepairSummary, and returns the lines after the summary too.
func readSummary(fix string) (repair db.Repair, rest string, isCut bool) {
	done := strings.TrimPrefix(fix, db.RepairSummaryStart)

	edited, run, hasCommands := strings.Cut(done, "running `")
	if hasCommands && !strings.Contains(edited, "\n") {
		if match := commandsEnd().FindStringSubmatch(run); match != nil {
			run = match[1]
			rest = match[2]
			repair.Commands = strings.Split(run, "`, `")
		} else {
			// It was cut short, and what its last command did cannot be told.
			repair.Commands = strings.Split(run, "`, `")
			repair.Commands = repair.Commands[:len(repair.Commands)-1]
			isCut = true
		}
		edited = strings.TrimSuffix(edited, " and ")
	} else {
		edited, _, _ = strings.Cut(done, "\n")
		rest = done[len(edited):]
		edited = strings.TrimSuffix(edited, ".")
	}

	if files, found := strings.CutPrefix(edited, "editing "); found {
		repair.Files = strings.Split(moreFiles().ReplaceAllString(files, ""), ", ")
	}
	return repair, rest, isCut
}
