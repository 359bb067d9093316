package failure

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

// DefaultPatternCount is how often something must have happened to be a pattern.
const DefaultPatternCount = 3

// Pattern is a group of lessons that share an error, an error code or a cause, whatever their command and project.
type Pattern struct {
	ID string `json:"id"`
	// Status is "detected", or "rejected" once a person has called it a coincidence.
	Status string `json:"status"`
	// SignalType says what the lessons share: "error", "error-signature" or "root-cause".
	SignalType  string   `json:"signalType"`
	Label       string   `json:"label"`
	Occurrences int      `json:"occurrenceCount"`
	LessonCount int      `json:"lessonCount"`
	LessonIDs   []string `json:"evidenceReferences"`
	Commands    []string `json:"commands"`
	Agents      []string `json:"agents"`
	Projects    []string `json:"projects"`
	Files       []string `json:"files"`
	Fixes       []string `json:"fixes"`
	FirstSeenAt db.Time  `json:"firstSeenAt"`
	LastSeenAt  db.Time  `json:"lastSeenAt"`

	lessons []*db.Lesson
}

// PatternQuery selects patterns.
type PatternQuery struct {
	Project string
	// MinCount is the fewest occurrences. It defaults to DefaultPatternCount.
	MinCount        int
	IncludeRejected bool
}

func patternSetting(id string) string { return "rejected " + id }

// Patterns returns what keeps going wrong, the most frequent first.
func Patterns(ctx context.Context, k *kernel.Kernel, q PatternQuery) ([]*Pattern, error) {
	groups, err := groupLessons(ctx, k, q.Project, cmp.Or(q.MinCount, DefaultPatternCount))
	if err != nil {
		return nil, err
	}

	patterns := []*Pattern{}
	holders := map[string][]*Pattern{} // by lesson id
	for _, p := range groups {
		// The same lessons often share their error, its code and their cause; that is one pattern.
		covered := slices.ContainsFunc(holders[p.LessonIDs[0]], func(wider *Pattern) bool {
			return !slices.ContainsFunc(p.LessonIDs, func(id string) bool {
				return !slices.Contains(holders[id], wider)
			})
		})
		if covered {
			continue
		}
		for _, id := range p.LessonIDs {
			holders[id] = append(holders[id], p)
		}
		if p.Status != db.StatusRejected || q.IncludeRejected {
			patterns = append(patterns, p)
		}
	}

	return patterns, nil
}

// groupLessons returns every group with enough occurrences, the widest first.
func groupLessons(ctx context.Context, k *kernel.Kernel, project string, minCount int) ([]*Pattern, error) {
	lessons, err := Lessons(ctx, k, kernel.Selection{Project: project})
	if err != nil {
		return nil, err
	}

	groups := map[string]*Pattern{}
	for _, l := range lessons {
		if l.Status == db.StatusArchived {
			continue
		}
		for _, signal := range []struct{ kind, key, label string }{
			{"error", l.Signature, db.Headline(l)},
			{"error-signature", strings.ToLower(l.ErrorSignature), l.ErrorSignature},
			{"root-cause", strings.Join(memory.TermsOf(l.RootCause), " "), l.RootCause},
		} {
			// The npm tool titled any log that held this word with it.
			if signal.key == "" || signal.key == "error" || signal.key == "unknown-failure" {
				continue
			}

			id := "failure_pattern_" + kernel.Digest(signal.kind + "\n" + signal.key)[:12]
			if groups[id] == nil {
				groups[id] = &Pattern{
					ID:         id,
					Status:     "detected",
					SignalType: signal.kind,
					Label:      visible.Shorten(visible.FirstLine(signal.label), 180),
				}
			}

			groups[id].lessons = append(groups[id].lessons, l)
			groups[id].Occurrences += max(l.Occurrences, 1)
		}
	}

	maps.DeleteFunc(groups, func(_ string, p *Pattern) bool { return p.Occurrences < minCount })
	patterns := slices.SortedFunc(maps.Values(groups), func(a, b *Pattern) int {
		return cmp.Or(b.Occurrences-a.Occurrences, cmp.Compare(a.SignalType, b.SignalType), cmp.Compare(a.ID, b.ID))
	})
	return patterns, k.Store.View(ctx, func(r *db.Reader) error {
		for _, p := range patterns {
			p.summarise()
			rejected, err := r.Setting(patternSetting(p.ID))
			if err != nil {
				return err
			}
			if rejected != "" {
				p.Status = db.StatusRejected
			}
		}
		return nil
	})
}

func (p *Pattern) summarise() {
	gather := func(of func(*db.Lesson) []string) []string {
		var all []string
		for _, l := range p.lessons {
			all = append(all, of(l)...)
		}
		return lists.Distinct(all)
	}

	p.LessonIDs = idsOf(p.lessons)
	p.LessonCount = len(p.lessons)
	p.Commands = gather(func(l *db.Lesson) []string { return []string{l.Evidence.Command} })
	p.Agents = gather(func(l *db.Lesson) []string { return []string{l.Agent} })
	p.Projects = gather(func(l *db.Lesson) []string { return []string{cmp.Or(l.ProjectID, l.Project)} })
	p.Files = gather(func(l *db.Lesson) []string { return db.NamedFiles(l) })
	p.Fixes = gather(func(l *db.Lesson) []string { return l.FixRecipe })
	p.FirstSeenAt = slices.MinFunc(p.lessons, func(a, b *db.Lesson) int {
		return cmp.Compare(a.FirstSeenAt, b.FirstSeenAt)
	}).FirstSeenAt
	p.LastSeenAt = p.lessons[0].LastSeenAt
}

// FindPattern returns the pattern whose id is, or alone contains, id.
func FindPattern(ctx context.Context, k *kernel.Kernel, id string, q PatternQuery) (*Pattern, error) {
	groups, err := groupLessons(ctx, k, q.Project, cmp.Or(q.MinCount, 1))
	if err != nil {
		return nil, err
	}

	groups = slices.DeleteFunc(groups, func(p *Pattern) bool { return id == "" || !strings.Contains(p.ID, id) })
	switch len(groups) {
	case 0:
		return nil, fmt.Errorf("pattern %q %w: `agent-kernel failure patterns` shows the ids", id, db.ErrNotFound)
	case 1:
		return groups[0], nil
	}
	return nil, fault.Invalidf("%q is part of more than one pattern id: give more of it", id)
}

// JudgePattern hides a pattern as a coincidence, or shows it again.
func JudgePattern(ctx context.Context, k *kernel.Kernel, id string, reject bool, reason string) (*Pattern, error) {
	k.Redact(&reason)
	p, err := FindPattern(ctx, k, id, PatternQuery{})
	if err := kernel.FirstError(err, kernel.AtMost("reason", memory.MaxReason, reason)); err != nil {
		return nil, err
	}

	action := "restore"
	mark := ""
	p.Status = "detected"
	if reject {
		action = "reject"
		mark = "yes"
		p.Status = db.StatusRejected
	}

	return p, k.Write(ctx, func(tx *db.Tx) error {
		return kernel.FirstError(tx.SetSetting(patternSetting(p.ID), mark), tx.Audit(db.Decision{
			Action:   action,
			Kind:     "pattern",
			RecordID: p.ID,
			Detail:   reason,
		}))
	})
}

// PromotePattern proposes what a pattern's lessons have taught as one memory. It never approves.
func PromotePattern(
	ctx context.Context,
	k *kernel.Kernel,
	id string,
	q PatternQuery,
	p Promotion,
) (memory.Saved, error) {
	pattern, err := FindPattern(ctx, k, id, q)
	if err != nil {
		return memory.Saved{}, err
	}
	if pattern.Status == db.StatusRejected {
		return memory.Saved{}, fault.Invalidf("the pattern %s was rejected: undo that with `agent-kernel failure patterns --restore %s`",
			pattern.ID, pattern.ID)
	}
	if p.Scope == "" && len(pattern.Projects) == 1 && pattern.lessons[0].ProjectID != "" {
		p.Scope = db.ScopeProject
	}
	if len(pattern.Projects) > 1 {
		p.Scope = cmp.Or(p.Scope, db.ScopeGlobal)
	}

	p.From = cmp.Or(p.From, "failure-patterns")
	p.Tags = orElse(p.Tags, []string{"failure-pattern"})
	p.Reason = cmp.Or(p.Reason, visible.Shorten(fmt.Sprintf("The pattern %s happened %d times, in: %s.",
		pattern.ID, pattern.Occurrences, strings.Join(pattern.LessonIDs, ", ")), memory.MaxReason))
	return promote(ctx, k, p, pattern.Label, pattern.lessons)
}
