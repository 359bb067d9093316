package failure

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/failure/learn"
	"agent-kernel/internal/guard/rules"
	"agent-kernel/internal/kernel"
)

// recentEncounters is how many of a mistake's encounters its remedy is made from.
const recentEncounters = 20

// settle saves what has become of a session's failure, and makes its lesson's remedy anew. It returns that lesson, or
// nil if the failure has none: it may have been forgotten meanwhile.
func settle(ctx context.Context, k *kernel.Kernel, sessionID, agent string, f *learn.Failure) (*db.Lesson, error) {
	var stored db.Encounter
	var isKnown bool
	err := k.Store.View(ctx, func(r *db.Reader) (err error) {
		stored, isKnown, err = encounterOf(r, sessionID, f.Key)
		return err
	})
	if err != nil || !isKnown {
		return nil, err
	}
	if !f.IsOver && !stored.IsOver && f.Recovery == nil && stored.Recovery == nil && len(f.Futile) == 0 {
		return nil, nil
	}

	here, err := k.WorkspaceAt(ctx, stored.Folder)
	if err != nil {
		return nil, err
	}

	var lesson *db.Lesson
	err = k.Write(ctx, func(tx *db.Tx) (err error) {
		tx.Actor = agent
		lesson, err = settleIn(tx, here, stored, f, tx.Now())
		return err
	})
	if errors.Is(err, db.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return lesson, proposeIfProven(ctx, k, lesson)
}

func encounterOf(r *db.Reader, sessionID, mistake string) (_ db.Encounter, isKnown bool, _ error) {
	encounters, err := r.EncountersOf(sessionID)
	for _, encounter := range encounters {
		if encounter.Mistake == mistake {
			return encounter, true, err
		}
	}
	return db.Encounter{}, false, err
}

func settleIn(tx *db.Tx, here kernel.Workspace, stored db.Encounter, f *learn.Failure, at db.Time) (*db.Lesson, error) {
	lesson, err := db.Get[*db.Lesson](&tx.Reader, stored.LessonID)
	if err != nil {
		return nil, err
	}
	before, err := remedyOf(&tx.Reader, lesson.ID)
	if err != nil {
		return nil, err
	}

	if f.IsOver && !stored.IsOver {
		lesson.PassedAt = max(lesson.PassedAt, at)
		if f.Recovery != nil && f.Recovery.Retry {
			lesson.FlakyPasses++
		}
	}

	stored.IsOver = f.IsOver
	stored.Recovery = withProjectsPaths(here, f.Recovery)
	stored.Futile = f.Futile
	if err := tx.SettleEncounter(stored); err != nil {
		return nil, err
	}
	after, err := remedyOf(&tx.Reader, lesson.ID)
	if err != nil {
		return nil, err
	}

	lesson.UpdatedAt = tx.Now()
	if !replacesRemedy(lesson.Repair, before, after) {
		return lesson, tx.Put(lesson)
	}

	isReworded := after == nil || lesson.Repair == nil || !isSameRemedy(lesson.Repair, after)
	lesson.SetRepair(after)
	if after != nil {
		after.Agent = tx.Actor
		after.At = at
	}
	if !isReworded {
		return lesson, tx.Put(lesson)
	}
	lesson.Version = max(lesson.Version, 1) + 1
	return lesson, kernel.Revise(tx, "repair", lesson, "")
}

// withProjectsPaths names a recovery's files from the top of the checkout, since other sessions work in other ones.
func withProjectsPaths(here kernel.Workspace, recovery *db.Recovery) *db.Recovery {
	if recovery == nil {
		return nil
	}

	copied := *recovery
	copied.Files = here.Paths(recovery.Files)
	copied.Lines = slices.Clone(recovery.Lines)
	for i, line := range copied.Lines {
		if line.File != "" {
			copied.Lines[i].File = here.Path(line.File)
		}
	}
	return &copied
}

func remedyOf(r *db.Reader, lessonID string) (*db.Repair, error) {
	encounters, err := r.Encounters(lessonID, recentEncounters)
	remedy := learn.RemedyOf(encounters)
	if remedy != nil {
		remedy.Summary = remedy.Describe()
	}
	return remedy, err
}

func isSameRemedy(a, b *db.Repair) bool { return a.Summary == b.Summary && a.Diff == b.Diff }

// replacesRemedy reports whether a lesson's remedy gives way to what this machine's encounters now show. One that they
// did not show before came from elsewhere, and yields only to a better one.
func replacesRemedy(current, before, after *db.Repair) bool {
	switch {
	case current == nil:
		return after != nil
	case before != nil && isSameRemedy(current, before):
		return true
	}
	return after != nil && (!isTellable(current) || (!after.OneOff && after.Worked >= current.Worked))
}

// isTellable reports whether an observed remedy is likely to help the next session that meets its error.
func isTellable(remedy *db.Repair) bool {
	if remedy == nil || remedy.OneOff {
		return false
	}

	// The first release took every change for the fix, so its edits must have worked twice.
	isUnsifted := strings.HasPrefix(remedy.Summary, db.RepairSummaryStart)
	return !isUnsifted || len(remedy.Files) == 0 || remedy.Worked >= learn.SharedBy
}

// isProven reports whether several sessions have got past an error by a remedy.
func isProven(remedy *db.Repair) bool { return isTellable(remedy) && remedy.Worked >= learn.SharedBy }

// commandsOf returns the commands that a remedy advises, in a form that a shell could read.
func commandsOf(remedy *db.Repair) []string {
	commands := slices.Clone(remedy.Commands)
	if remedy.Instead != "" {
		commands = append(commands, strings.ReplaceAll(remedy.Instead, db.AnyFile, "file"))
	}
	return commands
}

// isRisky reports whether the guard's built-in rules would stop a command.
func isRisky(ctx context.Context, k *kernel.Kernel, dir, command string) bool {
	home, _ := os.UserHomeDir() // without one, paths outside the project are still guarded
	setting := rules.Setting{Dir: dir, Home: home, StoreHome: k.Options.Home, Agent: true}
	return rules.Command(ctx, command, setting).Level.Stops()
}
