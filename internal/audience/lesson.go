package audience

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/cmdline"
	"agent-kernel/internal/errorlog"
	"agent-kernel/internal/worktree"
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
	shown.Evidence.Command = cmdline.WithoutFileContent(l.Evidence.Command)
	if a.Circle != PersonalRemote {
		shown.Evidence.Cwd = ""
	}

	if l.Evidence.OutputExcerpt != "" {
		errorLines := errorlog.Parse(l.Evidence.OutputExcerpt).ErrorLines()
		shown.Evidence.OutputExcerpt = errorLines
		report := errorlog.Parse(errorLines)
		shown.Signature = report.Signature()
		shown.Symptoms = append([]string{}, report.Symptoms(len(l.Symptoms))...)
	}

	if l.Repair != nil {
		setRepair(&shown, a.travellingRepair(l.Repair))
	}
	return &shown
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
	setRepair(&shown, &repair)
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
	if len(repair.Files) == len(whole.Files) && len(repair.Commands) == len(whole.Commands) {
		return &repair
	}

	repair.Summary = db.RepairSummary(repair.Files, repair.Commands)
	if len(repair.Files) == 0 {
		// The commands alone may not be the whole remedy, and the reader must know that.
		repair.Summary += " Files were edited too."
	}
	return &repair
}

// setRepair replaces a lesson's repair, and all that the lesson repeats of it. A repair with nothing left is none.
func setRepair(l *db.Lesson, repair *db.Repair) {
	wholeSummary := l.Repair.Summary
	isEmpty := len(repair.Files)+len(repair.Commands) == 0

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
	l.Files = slices.DeleteFunc(slices.Clone(l.Files), func(file string) bool { return !slices.Contains(repair.Files, file) })
	l.Evidence.FilesTouched = append([]string{}, repair.Files...)

	l.Repair = repair
	if isEmpty {
		l.Repair = nil
	}
}
