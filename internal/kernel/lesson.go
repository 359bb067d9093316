package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
)

// Limits on a lesson.
const (
	maxLessonText = 4000 // characters in a cause, a fix step, a rule or a command
	maxFixes      = 12
	maxSymptoms   = 8
)

func lessonStatuses() []string {
	return []string{db.StatusCaptured, db.StatusProposed, db.StatusApproved, db.StatusRejected, db.StatusArchived}
}

// Remedy is what has been learnt about a failure.
type Remedy struct {
	Cause, Rule string
	// Fixes are steps, in order.
	Fixes []string
}

func (r *Remedy) texts() []*string { return append(pointers(r.Fixes), &r.Cause, &r.Rule) }

func (r *Remedy) check() error {
	if r.Fixes = union(r.Fixes); len(r.Fixes) > maxFixes {
		return fmt.Errorf("the fix has %d steps, and the limit is %d: join some", len(r.Fixes), maxFixes)
	}
	return firstError(atMost("cause", maxLessonText, r.Cause), atMost("rule", maxLessonText, r.Rule), atMost("fix", maxLessonText, r.Fixes...))
}

// applyTo replaces a lesson's cause and rule and adds to its fix. It reports whether that changed anything.
func (r Remedy) applyTo(l *db.Lesson) bool {
	before := *l
	l.RootCause, l.PreventionRule = cmp.Or(r.Cause, l.RootCause), cmp.Or(r.Rule, l.PreventionRule)
	if len(r.Fixes) > 0 {
		fixes := union(l.FixRecipe, r.Fixes)
		l.FixRecipe = fixes[max(0, len(fixes)-maxFixes):] // the history keeps the oldest steps
	}
	return l.RootCause != before.RootCause || l.PreventionRule != before.PreventionRule || !slices.Equal(l.FixRecipe, before.FixRecipe)
}

// Resolution adds a remedy to a lesson after the fact.
type Resolution struct {
	Remedy
	ID string
	// Replace drops the earlier steps of the fix.
	Replace bool
}

// ResolveFailure records a lesson's cause, fix or rule. It does not count as an occurrence.
func (k *Kernel) ResolveFailure(ctx context.Context, r Resolution) (lesson *db.Lesson, err error) {
	k.scrub(r.texts()...)
	if err := r.check(); err != nil {
		return nil, err
	}
	if len(r.Fixes) == 0 && (r.Replace || r.Cause == "" && r.Rule == "") {
		return nil, errors.New("nothing to record: give a fix, a cause or a rule")
	}
	err = k.write(ctx, func(tx *db.Tx) error {
		if lesson, err = findLesson(&tx.Reader, r.ID); err != nil {
			return err
		}
		if r.Replace {
			lesson.FixRecipe = nil
		}
		if !r.applyTo(lesson) {
			return nil
		}
		lesson.Version, lesson.UpdatedAt = max(lesson.Version, 1)+1, tx.Now()
		return revise(tx, "resolve", lesson, "")
	})
	if err != nil {
		return nil, err
	}
	return oneShownToCaller(ctx, k, lesson)
}

// Lessons lists lessons, the most recently seen first.
func (k *Kernel) Lessons(ctx context.Context, which Selection) ([]*db.Lesson, error) {
	return list[*db.Lesson](ctx, k, which, true)
}

// Lesson returns a lesson by id, signature or fingerprint.
func (k *Kernel) Lesson(ctx context.Context, id string) (*db.Lesson, error) {
	lesson, err := view(ctx, k, func(r *db.Reader) (*db.Lesson, error) { return findLesson(r, id) })
	if err != nil {
		return nil, err
	}
	return oneShownToCaller(ctx, k, lesson)
}

func findLesson(r *db.Reader, id string) (*db.Lesson, error) {
	lesson, missing := find[*db.Lesson](r, id)
	if !errors.Is(missing, db.ErrNotFound) || id == "" {
		return lesson, missing
	}
	for _, filter := range []db.Filter{{ErrorSignature: id}, {Signature: id}, {Fingerprint: id}} {
		filter.Limit = 5
		found, err := db.List[*db.Lesson](r, filter)
		if err != nil || len(found) == 1 {
			return cmp.Or(found...), err
		} else if len(found) > 1 {
			return nil, fmt.Errorf("several lessons have the signature %q (%s): give an id", id, strings.Join(idsOf(found), ", "))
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
func (k *Kernel) ForgetLesson(ctx context.Context, id string) (*db.Lesson, error) {
	lesson, err := k.Lesson(ctx, id)
	if err != nil {
		return nil, err
	}
	return forget[*db.Lesson](ctx, k, lesson.ID)
}

// Headline returns the line that best tells a lesson's error.
func Headline(l *db.Lesson) string {
	for _, symptom := range l.Symptoms {
		if strings.Contains(symptom, l.ErrorSignature) {
			return symptom
		}
	}
	return l.ErrorSignature
}
