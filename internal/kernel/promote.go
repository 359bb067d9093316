package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/visible"
)

// PromotionTargets lists what a lesson can be proposed as.
func PromotionTargets() []string {
	return []string{"rule", "policy", "workflow", "skill", "note", asGuardRule}
}

const asGuardRule = "guard"

func promotedType(target string) (string, error) {
	switch target {
	case "skill", db.TypeSkillTrigger:
		return db.TypeSkillTrigger, nil
	case asGuardRule:
		return db.TypePolicy, nil
	case "note", db.TypeProjectNote:
		return db.TypeProjectNote, nil
	}
	return target, oneOf("kind of memory", target, PromotionTargets())
}

// Promotion says how to propose what lessons have taught. Empty fields follow from the lessons.
type Promotion struct {
	// As is one of PromotionTargets.
	As, From, Scope, Level, Reason string
	Targets, Tags                  []string
	// Pattern says which commands a guard rule blocks. The default is the lesson's own.
	Pattern string
}

// PromoteLesson proposes a lesson as a memory. It never approves.
func (k *Kernel) PromoteLesson(ctx context.Context, id string, p Promotion) (Saved, error) {
	lesson, err := k.Lesson(ctx, id)
	if err != nil {
		return Saved{}, err
	}
	if p.From == "" && lesson.Agent != unknownAgent {
		p.From = lesson.Agent
	}
	if p.As == "" && len(lesson.PromoteTo) > 0 {
		p.As = lesson.PromoteTo[0]
	}
	if p.Scope == "" && (lesson.Scope == db.ScopeProject || lesson.ProjectID != "") {
		p.Scope = db.ScopeProject
	}
	p.Reason = cmp.Or(p.Reason, lessonReason+lesson.ID+".")

	title := Headline(audience.Audience{Circle: audience.Team}.Lesson(lesson))
	return k.promote(ctx, p, title, []*db.Lesson{lesson})
}

// lessonReason is also how a proposal of the npm tool names its lesson.
const lessonReason = "Captured from failure lesson "

func (k *Kernel) promote(ctx context.Context, p Promotion, title string, lessons []*db.Lesson) (Saved, error) {
	memoryType, err := promotedType(cmp.Or(p.As, "rule"))
	if err != nil {
		return Saved{}, err
	}
	if memoryType == db.TypePolicy {
		p.Level = cmp.Or(p.Level, db.LevelCritical)
	}

	// A memory may be committed or sent to a team.
	lessons = slices.Clone(lessons)
	command := lessons[0].Evidence.Command
	for i, lesson := range lessons {
		lessons[i] = audience.Audience{Circle: audience.Team}.Lesson(lesson)
	}

	first := lessons[0]
	d := Draft{Text: lessonText(title, lessons), Reason: p.Reason, Type: memoryType, Scope: p.Scope, Level: p.Level,
		Targets: orElse(p.Targets, first.Targets),
		Tags:    union(orElse(p.Tags, first.Tags), audience.LessonTags(lessons...))}
	if p.As == asGuardRule {
		pattern, err := guardPattern(p.Pattern, command)
		if err != nil {
			return Saved{}, err
		}
		// A command that fails in one project may be right in another.
		if p.Scope == "" && first.ProjectID != "" {
			p.Scope, d.Scope = db.ScopeProject, db.ScopeProject
		}
		d.Text, d.Level = visible.Shorten(guardLine+pattern+"\n"+d.Text, MaxProposalText), db.LevelCritical
	} else if p.Pattern != "" {
		return Saved{}, errors.New("a pattern is for a guard rule: add --as guard")
	}
	if p.Scope == db.ScopeProject {
		d.Project = first.ProjectID
	}
	return k.propose(ctx, Suggestion{Draft: d, From: p.From}, idsOf(lessons))
}

func orElse(list, fallback []string) []string {
	if len(list) == 0 {
		return fallback
	}
	return list
}

// lessonText words lessons as a memory that fits a proposal. It leaves out how
// often they happened, so that a recurrence does not make a rejected text new.
func lessonText(title string, lessons []*db.Lesson) string {
	var rules, causes, fixes []string
	for _, l := range lessons {
		rules, causes, fixes = union(rules, []string{l.PreventionRule}), union(causes, []string{l.RootCause}), union(fixes, l.FixRecipe)
	}
	lines := append(rules, "Failure lesson: "+title)
	if command := lessons[0].Evidence.Command; len(lessons) == 1 && command != "" {
		lines = append(lines, "Command: "+visible.Shorten(firstLine(command), 200))
	}
	for _, cause := range causes {
		lines = append(lines, "Root cause: "+cause)
	}
	for _, fix := range fixes {
		lines = append(lines, "Fix: "+fix)
	}
	// The longest lines give way first, so that a long cause cannot crowd out the fix.
	for room := MaxProposalText; ; room = room * 9 / 10 {
		fitted := slices.Clone(lines)
		for i := range fitted {
			fitted[i] = visible.Shorten(fitted[i], room)
		}
		if text := strings.Join(fitted, "\n"); utf8.RuneCountInString(text) <= MaxProposalText || room < 120 {
			return visible.Shorten(text, MaxProposalText)
		}
	}
}

// Learned is a captured failure and the proposal that was made of it.
type Learned struct {
	Captured
	Proposal Saved `json:"proposal"`
}

// LearnFailure captures a failure and proposes its lesson.
func (k *Kernel) LearnFailure(ctx context.Context, f Failure, p Promotion) (learned Learned, err error) {
	_, err = promotedType(cmp.Or(p.As, "rule"))
	if err := firstError(err, oneOf("level", cmp.Or(p.Level, db.LevelStandard), Levels()), atMost("reason", maxReason, p.Reason)); err != nil {
		return learned, err
	}
	if learned.Captured, err = k.CaptureFailure(ctx, f); err != nil {
		return learned, err
	}
	if learned.Proposal, err = k.PromoteLesson(ctx, learned.ID, p); err != nil {
		return learned, fmt.Errorf("the lesson is saved as %s, but was not proposed: %w", learned.ID, err)
	}
	learned.Lesson, err = k.Lesson(ctx, learned.ID)
	return learned, err
}

// markProposed notes on lessons that they were proposed. The audit table links the proposal to them.
func markProposed(tx *db.Tx, proposal *db.Proposal, lessonIDs []string) error {
	for _, id := range lessonIDs {
		lesson, err := db.Get[*db.Lesson](&tx.Reader, id)
		if err != nil {
			return err
		}
		if lesson.Status != db.StatusApproved {
			lesson.Status = db.StatusProposed
		}
		lesson.ProposedAt, lesson.ProposedMemoryType, lesson.UpdatedAt = tx.Now(), proposal.Type, tx.Now()
		if err := firstError(tx.Put(lesson), audit(tx, actionPromote, proposal, id)); err != nil {
			return err
		}
	}
	return nil
}

const actionPromote = "promote"

// markDecided gives the lessons behind a proposal its status.
func markDecided(tx *db.Tx, proposal *db.Proposal) error {
	decisions, err := tx.Decisions(proposal.ID)
	if err != nil {
		return err
	}
	ids := []string{proposal.LessonID}
	if named, found := strings.CutPrefix(proposal.Reason, lessonReason); found {
		ids = append(ids, strings.TrimSuffix(named, "."))
	}
	for _, d := range decisions {
		if d.Action == actionPromote {
			ids = append(ids, d.Detail)
		}
	}
	for _, id := range union(ids) {
		if known, err := tx.Has(db.KindLesson, id); err != nil {
			return err
		} else if !known {
			continue
		}
		lesson, err := db.Get[*db.Lesson](&tx.Reader, id)
		if err != nil {
			return err
		}
		if lesson.Status == db.StatusProposed || lesson.Status == db.StatusRejected {
			lesson.Status, lesson.UpdatedAt = proposal.Status, tx.Now()
			if err := tx.Put(lesson); err != nil {
				return err
			}
		}
	}
	return nil
}
