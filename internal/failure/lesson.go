package failure

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/lists"
)

// Limits on a lesson.
const (
	MaxLessonText = 4000 // characters in a cause, a fix step, a rule or a command
	maxFixes      = 12
	MaxSymptoms   = 8
)

// Remedy is what has been learnt about a failure.
type Remedy struct {
	Cause, Rule string
	// Fixes are steps, in order.
	Fixes []string
}

func (r *Remedy) texts() []*string { return append(lists.Pointers(r.Fixes), &r.Cause, &r.Rule) }

func (r *Remedy) check() error {
	r.Fixes = lists.Distinct(r.Fixes)
	if len(r.Fixes) > maxFixes {
		return fault.Invalidf("the fix has %d steps, and the limit is %d: join some", len(r.Fixes), maxFixes)
	}
	return kernel.FirstError(kernel.AtMost("cause", MaxLessonText, r.Cause),
		kernel.AtMost("rule", MaxLessonText, r.Rule), kernel.AtMost("fix", MaxLessonText, r.Fixes...))
}

// ApplyTo replaces a lesson's cause and rule and adds to its fix. It reports whether that changed anything.
func (r Remedy) applyTo(l *db.Lesson) bool {
	before := *l
	l.RootCause = cmp.Or(r.Cause, l.RootCause)
	l.PreventionRule = cmp.Or(r.Rule, l.PreventionRule)
	if len(r.Fixes) > 0 {
		fixes := lists.Distinct(l.FixRecipe, r.Fixes)
		l.FixRecipe = fixes[max(0, len(fixes)-maxFixes):] // the history keeps the oldest steps
	}
	return l.RootCause != before.RootCause || l.PreventionRule != before.PreventionRule ||
		!slices.Equal(l.FixRecipe, before.FixRecipe)
}

// Resolution adds a remedy to a lesson after the fact.
type Resolution struct {
	Remedy
	ID string
	// Replace drops the earlier steps of the fix.
	Replace bool
}

// Resolve records a lesson's cause, fix or rule. It does not count as an occurrence.
func Resolve(ctx context.Context, k *kernel.Kernel, r Resolution) (lesson *db.Lesson, err error) {
	k.Redact(r.texts()...)
	if err := r.check(); err != nil {
		return nil, err
	}
	if len(r.Fixes) == 0 && (r.Replace || (r.Cause == "" && r.Rule == "")) {
		return nil, fault.Invalid("nothing to record: give a fix, a cause or a rule")
	}

	err = k.Write(ctx, func(tx *db.Tx) error {
		if lesson, err = findLesson(&tx.Reader, r.ID); err != nil {
			return err
		}
		if r.Replace {
			lesson.FixRecipe = nil
		}
		if !r.applyTo(lesson) {
			return nil
		}

		lesson.Version = max(lesson.Version, 1) + 1
		lesson.UpdatedAt = tx.Now()
		return kernel.Revise(tx, "resolve", lesson, "")
	})
	if err != nil {
		return nil, err
	}

	return kernel.OneShownToCaller(ctx, k, lesson)
}

// Lessons lists lessons, the most recently seen first.
func Lessons(ctx context.Context, k *kernel.Kernel, which kernel.Selection) ([]*db.Lesson, error) {
	return kernel.List[*db.Lesson](ctx, k, which, true)
}

// Lesson returns a lesson by id, signature or fingerprint.
func Lesson(ctx context.Context, k *kernel.Kernel, id string) (*db.Lesson, error) {
	lesson, err := kernel.View(ctx, k, func(r *db.Reader) (*db.Lesson, error) { return findLesson(r, id) })
	if err != nil {
		return nil, err
	}
	return kernel.OneShownToCaller(ctx, k, lesson)
}

func findLesson(r *db.Reader, id string) (*db.Lesson, error) {
	lesson, missing := kernel.Find[*db.Lesson](r, id)
	if !errors.Is(missing, db.ErrNotFound) || id == "" {
		return lesson, missing
	}

	for _, filter := range []db.Filter{{ErrorSignature: id}, {Signature: id}, {Fingerprint: id}} {
		filter.Limit = 5
		found, err := db.List[*db.Lesson](r, filter)
		if err != nil || len(found) == 1 {
			return cmp.Or(found...), err
		}
		if len(found) > 1 {
			return nil, fault.Invalidf("several lessons have the signature %q (%s): give an id", id,
				strings.Join(idsOf(found), ", "))
		}
	}

	return nil, missing
}

func idsOf(lessons []*db.Lesson) (ids []string) {
	for _, l := range lessons {
		ids = append(ids, l.ID)
	}
	return ids
}

// ForgetLesson removes a lesson.
func ForgetLesson(ctx context.Context, k *kernel.Kernel, id string) (*db.Lesson, error) {
	lesson, err := Lesson(ctx, k, id)
	if err != nil {
		return nil, err
	}
	return kernel.Forget[*db.Lesson](ctx, k, lesson.ID)
}
