package failure

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
)

// Stamp changes with a lesson's cause, fix and rule, but not when its error comes back.
func Stamp(l *db.Lesson) string {
	return kernel.Digest(fmt.Sprintf("%q %q %q", l.RootCause, l.FixRecipe, l.PreventionRule))[:16]
}

// Correction is the whole of what a lesson should say. What it leaves empty is cleared.
type Correction struct {
	Remedy
	// ID is the lesson's whole id, and Seen its Stamp when the person read it.
	ID, Seen string
	// repair is the observed remedy that an undo puts back.
	repair *db.Repair
}

// Correct rewrites a lesson's cause, fix and rule, and returns the correction that undoes that.
func Correct(ctx context.Context, k *kernel.Kernel, c Correction) (undo Correction, err error) {
	k.Redact(c.texts()...)
	if err := c.check(); err != nil {
		return undo, err
	}

	err = k.Write(ctx, func(tx *db.Tx) error {
		lesson, err := db.Get[*db.Lesson](&tx.Reader, c.ID)
		if err != nil {
			return err
		}
		if Stamp(lesson) != c.Seen {
			return fault.Invalidf("the lesson %s has changed since you read it, so nothing was done: read it again",
				c.ID)
		}

		undo.ID = c.ID
		undo.Remedy = Remedy{Cause: lesson.RootCause, Rule: lesson.PreventionRule, Fixes: lesson.FixRecipe}

		// An observed remedy is also one step of the fix. Striking that out must stop agents from being told it.
		if r := lesson.Repair; r != nil && holdsStep(lesson.FixRecipe, r.Summary) && !holdsStep(c.Fixes, r.Summary) {
			undo.repair = r
			lesson.Repair = nil
		}

		lesson.Repair = cmp.Or(lesson.Repair, c.repair)
		lesson.RootCause = c.Cause
		lesson.PreventionRule = c.Rule
		lesson.FixRecipe = c.Fixes
		lesson.Version = max(lesson.Version, 1) + 1
		lesson.UpdatedAt = tx.Now()
		if err := kernel.Revise(tx, "resolve", lesson, ""); err != nil {
			return err
		}

		undo.Seen = Stamp(lesson)
		return nil
	})
	return undo, err
}

func holdsStep(fixes []string, step string) bool {
	return strings.Contains(strings.Join(fixes, "\n"), strings.TrimSpace(step))
}
