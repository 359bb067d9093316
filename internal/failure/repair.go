package failure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/text/visible"
)

const (
	// Bytes of diff that a lesson keeps, and that are shown of it before anything has failed.
	maxRepairDiff, briefDiff          = 2000, 400
	maxRepairFiles, maxRepairCommands = 20, 6
	// provenAfter is how often a fix must work to be proposed.
	provenAfter = 2
)

// cutDiff keeps the first whole lines of a diff.
func cutDiff(diff string, limit int) string {
	var kept strings.Builder
	for line := range strings.SplitSeq(diff, "\n") {
		line = visible.Shorten(line, 160)
		if kept.Len()+len(line) > limit {
			return kept.String() + "…"
		}
		kept.WriteString(line + "\n")
	}
	return strings.TrimSuffix(kept.String(), "\n")
}

// joinDiffs puts the small diffs first, so that a lock file or generated code cannot crowd out the fix.
func joinDiffs(diffs []string) string {
	slices.SortStableFunc(diffs, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	for i, diff := range diffs {
		diffs[i] = cutDiff(diff, maxRepairDiff/min(len(diffs), 3))
	}
	return cutDiff(strings.Join(diffs, "\n"), maxRepairDiff)
}

func changeLesson(ctx context.Context, k *kernel.Kernel, id string, change func(*db.Tx, *db.Lesson) error) error {
	return k.Write(ctx, func(tx *db.Tx) error {
		lesson, err := db.Get[*db.Lesson](&tx.Reader, id)
		if err != nil {
			return err
		}
		return change(tx, lesson)
	})
}

// closeLesson records that a failing command passed. Without a repair, nothing had changed: the command is flaky.
func closeLesson(ctx context.Context, k *kernel.Kernel, f openFailure, repair *db.Repair, agent string) error {
	here, err := k.Workspace(ctx)
	if err != nil {
		return err
	}

	var proven *db.Lesson
	err = changeLesson(ctx, k, f.Lesson, func(tx *db.Tx, l *db.Lesson) error {
		tx.Actor = agent
		l.PassedAt = tx.Now()
		l.UpdatedAt = tx.Now()
		if repair == nil {
			l.FlakyPasses++
			return tx.Put(l)
		}

		if len(repair.Files)+len(repair.Commands) == 0 {
			return tx.Put(l) // somebody changed something, but nothing that may be told
		}

		shown, err := db.Get[*db.Lesson](&tx.Reader, cmp.Or(f.AnsweredBy, l.ID))
		if errors.Is(err, db.ErrNotFound) {
			shown = l
		} else if err != nil {
			return err
		}

		files := here.Paths(repair.Files)
		repair.Summary = db.RepairSummary(files, repair.Commands)
		repair.Files = files[:min(len(files), maxRepairFiles)]
		repair.Agent = agent
		repair.At = tx.Now()
		repair.Worked = 1 + max(timesWorked(l, repair), timesWorked(shown, repair))
		if !hasWrittenFix(l) {
			l.FixRecipe = []string{repair.Summary}
		}

		l.Repair = repair
		l.Evidence.FilesTouched = repair.Files
		l.Version = max(l.Version, 1) + 1

		if repair.Worked >= provenAfter && shown.ProposedAt == 0 {
			proposed, err := errorWasProposed(&tx.Reader, l)
			if err != nil {
				return err
			}
			if !proposed {
				proven = l
			}
		}

		return kernel.Revise(tx, "repair", l, "")
	})
	if err != nil || proven == nil {
		return err
	}

	return proposeRepair(ctx, k, proven)
}

// hasWrittenFix tells a fix that somebody wrote from the summary of a repair.
func hasWrittenFix(l *db.Lesson) bool {
	if l.Repair == nil {
		return len(l.FixRecipe) > 0
	}

	// The summary may be that of another machine's repair.
	return slices.ContainsFunc(l.FixRecipe, func(fix string) bool {
		return !strings.HasPrefix(fix, db.RepairSummaryStart)
	})
}

// timesWorked returns how often a lesson's fix has worked, if the new repair is another use of it, and otherwise 0.
// A written fix cannot be compared with what was done, so any repair counts for it.
func timesWorked(l *db.Lesson, repair *db.Repair) int {
	earlier := l.Repair
	if earlier == nil {
		return 0
	}

	share := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(item string) bool { return slices.Contains(b, item) })
	}
	before := changedLines(earlier.Diff)
	now := changedLines(repair.Diff)
	alike := share(before, now) || share(earlier.Commands, repair.Commands) ||
		((len(before) == 0 || len(now) == 0) && share(earlier.Files, repair.Files))
	if alike || hasWrittenFix(l) {
		return max(earlier.Worked, 1)
	}

	return 0
}

// changedLines returns the lines that a diff adds, or if it only removes, those. Lone brackets say nothing.
func changedLines(diff string) (lines []string) {
	for _, sign := range []string{"+", "-"} {
		for line := range strings.SplitSeq(diff, "\n") {
			if text, found := strings.CutPrefix(line, sign); found && strings.Trim(text, " \t(){}[],;") != "" {
				lines = append(lines, sign+strings.TrimSpace(text))
			}
		}
		if len(lines) > 0 {
			break
		}
	}
	return lines
}

// errorWasProposed reports whether this lesson, or another on its error, has been proposed, whatever was decided.
func errorWasProposed(r *db.Reader, l *db.Lesson) (bool, error) {
	same, err := db.List[*db.Lesson](r, db.Filter{Signature: l.Signature, Newest: true, Limit: 100})
	return slices.ContainsFunc(append(same, l), func(other *db.Lesson) bool { return other.ProposedAt != 0 }), err
}

// proposeRepair puts a fix that keeps working in the inbox, for the project in which it did.
func proposeRepair(ctx context.Context, k *kernel.Kernel, l *db.Lesson) error {
	reason := fmt.Sprintf("The fix of %s has worked %d times.", l.ID, l.Repair.Worked)

	// A memory may be committed or sent to a team, so it holds no diff.
	l = audience.Audience{Circle: audience.Team}.Lesson(l)
	if !hasWrittenFix(l) && len(l.Repair.Files)+len(l.Repair.Commands) == 0 {
		return nil
	}

	text := lessonText(db.Headline(l), []*db.Lesson{l})
	_, err := memory.ProposeFrom(ctx, k, memory.Suggestion{
		From: db.OwnProposer,
		Draft: memory.Draft{
			Text:    text,
			Type:    db.TypeWorkflow,
			Project: l.ProjectID,
			Tags:    audience.LessonTags(l),
			Reason:  reason,
		},
	}, []string{l.ID})
	return err
}
