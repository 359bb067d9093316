package failure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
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
	return target, kernel.OneOf("kind of memory", target, PromotionTargets())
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
func PromoteLesson(ctx context.Context, k *kernel.Kernel, id string, p Promotion) (memory.Saved, error) {
	lesson, err := Lesson(ctx, k, id)
	if err != nil {
		return memory.Saved{}, err
	}
	if p.From == "" && lesson.Agent != kernel.UnknownAgent {
		p.From = lesson.Agent
	}
	if p.As == "" && len(lesson.PromoteTo) > 0 {
		p.As = lesson.PromoteTo[0]
	}
	if p.Scope == "" && (lesson.Scope == db.ScopeProject || lesson.ProjectID != "") {
		p.Scope = db.ScopeProject
	}
	p.Reason = cmp.Or(p.Reason, memory.LessonReason+lesson.ID+".")

	title := db.Headline(audience.Audience{Circle: audience.Team}.Lesson(lesson))
	return promote(ctx, k, p, title, []*db.Lesson{lesson})
}

func promote(
	ctx context.Context,
	k *kernel.Kernel,
	p Promotion,
	title string,
	lessons []*db.Lesson,
) (memory.Saved, error) {
	memoryType, err := promotedType(cmp.Or(p.As, "rule"))
	if err != nil {
		return memory.Saved{}, err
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
	d := memory.Draft{
		Text:    lessonText(title, lessons),
		Reason:  p.Reason,
		Type:    memoryType,
		Scope:   p.Scope,
		Level:   p.Level,
		Targets: orElse(p.Targets, first.Targets),
		Tags:    lists.Distinct(orElse(p.Tags, first.Tags), audience.LessonTags(lessons...)),
	}
	if p.As == asGuardRule {
		pattern, err := GuardPattern(p.Pattern, command)
		if err != nil {
			return memory.Saved{}, err
		}

		// A command that fails in one project may be right in another.
		if p.Scope == "" && first.ProjectID != "" {
			p.Scope = db.ScopeProject
			d.Scope = db.ScopeProject
		}
		d.Text = visible.Shorten(GuardLine+pattern+"\n"+d.Text, memory.MaxProposalText)
		d.Level = db.LevelCritical
	} else if p.Pattern != "" {
		return memory.Saved{}, fault.Invalid("a pattern is for a guard rule: add --as guard")
	}
	if p.Scope == db.ScopeProject {
		d.Project = first.ProjectID
	}
	return memory.ProposeFrom(ctx, k, memory.Suggestion{Draft: d, From: p.From}, idsOf(lessons))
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
		rules = lists.Distinct(rules, []string{l.PreventionRule})
		causes = lists.Distinct(causes, []string{l.RootCause})
		fixes = lists.Distinct(fixes, l.FixRecipe)
	}

	lines := append(rules, "Failure lesson: "+title)
	if command := lessons[0].Evidence.Command; len(lessons) == 1 && command != "" {
		lines = append(lines, "Command: "+visible.Shorten(visible.FirstLine(command), 200))
	}
	for _, cause := range causes {
		lines = append(lines, "Root cause: "+cause)
	}
	for _, fix := range fixes {
		lines = append(lines, "Fix: "+fix)
	}

	// The longest lines give way first, so that a long cause cannot crowd out the fix.
	for room := memory.MaxProposalText; ; room = room * 9 / 10 {
		fitted := slices.Clone(lines)
		for i := range fitted {
			fitted[i] = visible.Shorten(fitted[i], room)
		}
		if text := strings.Join(fitted, "\n"); utf8.RuneCountInString(text) <= memory.MaxProposalText || room < 120 {
			return visible.Shorten(text, memory.MaxProposalText)
		}
	}
}

// Learned is a captured failure and the proposal that was made of it.
type Learned struct {
	Recorded
	Proposal memory.Saved `json:"proposal"`
}

// Learn captures a failure and proposes its lesson.
func Learn(ctx context.Context, k *kernel.Kernel, f Occurrence, p Promotion) (learned Learned, err error) {
	_, err = promotedType(cmp.Or(p.As, "rule"))
	if err := kernel.FirstError(err, kernel.OneOf("level", cmp.Or(p.Level, db.LevelStandard), db.Levels()),
		kernel.AtMost("reason", memory.MaxReason, p.Reason)); err != nil {
		return learned, err
	}
	if learned.Recorded, err = Record(ctx, k, f); err != nil {
		return learned, err
	}
	if learned.Proposal, err = PromoteLesson(ctx, k, learned.ID, p); err != nil {
		return learned, fmt.Errorf("the lesson is saved as %s, but was not proposed: %w", learned.ID, err)
	}

	learned.Lesson, err = Lesson(ctx, k, learned.ID)
	return learned, err
}

const (
	PackName = "the policy pack"
	// GuardLine starts the line that makes a critical policy a guard rule. What a person approves is thus exactly
	// what blocks.
	GuardLine = "Blocks commands that match: "
)

// GuardPattern returns the pattern for a lesson's guard rule: the one given, or else its exact command.
func GuardPattern(given, command string) (string, error) {
	if given == "" {
		if strings.TrimSpace(command) == "" {
			return "", fault.Invalid("the lesson has no command: say what to block with --pattern")
		}
		spelling, ok := policy.Spelling(command)
		if !ok {
			return "", fault.Invalid("the lesson's command has several parts, or only prints or searches: say what to block with --pattern")
		}
		given = "^" + regexp.QuoteMeta(spelling) + "$"
	}

	if err := kernel.FirstError(policy.CheckPattern(given),
		kernel.AtMost("pattern", 500, given)); err != nil || strings.Contains(given, "\n") {
		return "", errors.Join(fault.Invalid("the pattern must be one line of a JavaScript regular expression"), err)
	}
	return given, nil
}
