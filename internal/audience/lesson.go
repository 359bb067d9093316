package audience

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/errorlog"
)

// Owns reports whether a lesson was learnt where the audience works.
func (a Audience) Owns(l *db.Lesson) bool { return a.worksIn(l.ProjectID, l.Project, l.Evidence.Cwd) }

// Lesson is View for a lesson that the audience is allowed.
func (a Audience) Lesson(l *db.Lesson) *db.Lesson {
	if a.Owns(l) {
		return a.ownLesson(l)
	}

	shown := *l
	shown.Carried = ""
	shown.Evidence.Command = travellingCommand(l.Evidence.Command)
	if a.Circle != PersonalRemote {
		shown.Evidence.Cwd = ""
	}

	if l.Evidence.OutputExcerpt != "" {
		keepErrorLines(&shown)
	}

	if l.Repair != nil {
		// To another machine, a lesson without a repair would say that its fix was taken back.
		repair := a.travellingRepair(l.Repair)
		setRepair(&shown, repair, isBlank(repair) && !a.isOffMachine())
	}
	return &shown
}

// keepErrorLines reduces a lesson's output, and all that the lesson repeats of it, to the error itself.
// Of an output that shows no error, nothing is left but that the command failed.
func keepErrorLines(l *db.Lesson) {
	whole := errorlog.Parse(l.Evidence.OutputExcerpt)
	kept := whole.ErrorLines()
	titleIsOutput := l.ErrorSignature == whole.Headline() && !strings.Contains(kept, l.ErrorSignature)

	failed := FailedLine(l.Evidence.Command)
	if kept == "" || l.Evidence.OutputExcerpt == failed {
		kept = failed
		// The title may be from an earlier occurrence's output, which the symptoms still have.
		titleIsOutput = slices.Contains(l.Symptoms, l.ErrorSignature) || l.ErrorSignature == whole.Headline() ||
			strings.Contains(l.Evidence.OutputExcerpt, l.ErrorSignature)
	}

	report := errorlog.Parse(kept)
	l.Evidence.OutputExcerpt = kept
	l.Signature = report.Signature()
	l.Symptoms = append([]string{}, report.Symptoms(len(l.Symptoms))...)

	if titleIsOutput && l.ErrorSignature != report.Headline() {
		isTitle := func(tag string) bool { return strings.EqualFold(tag, l.ErrorSignature) }
		l.Tags = slices.DeleteFunc(slices.Clone(l.Tags), isTitle)
		l.ErrorSignature = report.Headline()
	}
}

// FailedLine stands for an output that shows no error.
func FailedLine(command string) string {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(command), "\n")
	return cmp.Or(firstLine, "A command") + " failed"
}

// ownLesson takes out of an unattributed repair the files that git does not track: anybody may have saved those.
func (a Audience) ownLesson(l *db.Lesson) *db.Lesson {
	if l.Repair == nil || l.Repair.Attributed || len(l.Repair.Files) == 0 {
		return l
	}

	repair := *l.Repair
	repair.Files = worktree.Tracked(context.Background(), cmp.Or(a.Root, a.Dir), l.Repair.Files)
	repair.Diff = diffOf(repair.Files, l.Repair.Diff)
	if len(repair.Files) == len(l.Repair.Files) && repair.Diff == l.Repair.Diff {
		return l
	}
	repair.Summary = db.RepairSummary(repair.Files, repair.Commands)

	shown := *l
	setRepair(&shown, &repair, isBlank(&repair))
	return &shown
}

// diffOf returns the parts of a repair's diff that are about these files. Each part starts with "@@ FILE".
func diffOf(files []string, diff string) string {
	var kept []string
	keeping := false
	for line := range strings.SplitSeq(diff, "\n") {
		if file, starts := strings.CutPrefix(line, "@@ "); starts {
			keeping = slices.Contains(files, file)
		}
		if keeping {
			kept = append(kept, line)
		}
	}

	return strings.Join(kept, "\n")
}

// travellingRepair returns a repair as it may leave its project or this machine: its commands, and for those who work
// on the same code, the names of its files.
func (a Audience) travellingRepair(whole *db.Repair) *db.Repair {
	repair := *whole
	repair.Diff = ""
	repair.Commands = slices.DeleteFunc(slices.Clone(whole.Commands), cmdline.HoldsFileContent)
	repair.Files = slices.DeleteFunc(slices.Clone(whole.Files), func(file string) bool {
		return !whole.Attributed || !a.isOffMachine() || !filepath.IsLocal(file)
	})

	repair.Failed = travellingCommand(whole.Failed)
	repair.Instead = travellingCommand(whole.Instead)
	for i, command := range repair.Commands {
		repair.Commands[i] = travellingCommand(command)
	}

	losesEdits := len(repair.Files) < len(whole.Files) || (whole.Diff != "" && len(whole.Files) == 0)
	if !losesEdits && slices.Equal(repair.Commands, whole.Commands) && repair.Instead == whole.Instead {
		return &repair
	}

	repair.Summary = repair.Describe()
	isPartial := losesEdits || len(repair.Commands) < len(whole.Commands) || LacksEdits(whole)
	if isBlank(&repair) {
		repair.Summary = strings.TrimSuffix(repair.Summary, ".") + "editing files."
	} else if len(repair.Files) == 0 && isPartial {
		repair.Summary += editedToo
	}
	return &repair
}

// travellingCommand returns a command without any file's content. A variable's name stays, and its value goes.
func travellingCommand(command string) string {
	const plainWord = "%file%" // a shell would read the placeholder as two redirections

	command = strings.ReplaceAll(command, db.AnyFile, plainWord)
	command = cmdline.WithoutValues(cmdline.WithoutFileContent(command))
	return strings.ReplaceAll(command, plainWord, db.AnyFile)
}

const (
	// onlyEdited is the summary of a repair of which nothing may be named.
	onlyEdited = db.RepairSummaryStart + "editing files."
	// editedToo tells the reader that the commands alone may not be the whole remedy.
	editedToo = " Files were edited too."
)

// LacksEdits reports whether a view of a repair has its commands, and not the edits that went with them.
func LacksEdits(repair *db.Repair) bool { return strings.HasSuffix(repair.Summary, editedToo) }

func isBlank(repair *db.Repair) bool {
	return len(repair.Files)+len(repair.Commands) == 0 && repair.Instead == ""
}

// setRepair replaces a lesson's repair, and all that the lesson repeats of it. With isEmpty, it is left with none.
func setRepair(l *db.Lesson, repair *db.Repair, isEmpty bool) {
	wholeSummary := l.Repair.Summary

	fixes := []string{}
	for _, fix := range l.FixRecipe {
		switch {
		case fix != wholeSummary:
			fixes = append(fixes, fix)
		case !isEmpty:
			fixes = append(fixes, repair.Summary)
		}
	}
	l.FixRecipe = fixes

	// A recurrence copies the repair's files into the lesson's own.
	l.Files = slices.DeleteFunc(slices.Clone(l.Files), func(file string) bool {
		return !slices.Contains(repair.Files, file)
	})
	l.Evidence.FilesTouched = append([]string{}, repair.Files...)

	l.Repair = repair
	if isEmpty {
		l.Repair = nil
	}
}
