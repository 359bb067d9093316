package search

import (
	"context"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/text/errorlog"
	"agent-kernel/internal/text/tokens"
)

// The range of a context's budget, in tokens.
const (
	MinBudget = 1
	MaxBudget = 1_000_000
)

const (
	// The fewest tokens that a rule, and an episode's passage with its source, are
	// expected to take. They say how many records a budget needs to choose from.
	tokensPerRule, tokensPerEpisode = 12, 60
)

// selection is what is relevant to a context, each list best first.
type selection struct {
	critical, rules, lessons, pending []*candidate
	// episodes can hold several parts of one episode.
	episodes []*candidate
	// unread counts records known to be as relevant that were not even read.
	unread int
	// open is set if the count of omissions is only a lower bound.
	open bool
	// hasBook is set if rules were weighed one by one, and isCrowded if there were too many to weigh them all.
	hasBook, isCrowded bool
	// heldBack counts the rules that were weighed, and are for another task.
	heldBack int
}

// Context returns what an agent should know for a piece of work, within a token budget.
func (e *Engine) Context(ctx context.Context, asked ContextQuery) (result *Context, err error) {
	if asked.Budget == 0 {
		asked.Budget = DefaultBudget
	}
	if asked.Budget < MinBudget || asked.Budget > MaxBudget {
		return nil, fault.Invalidf("the budget is %d tokens, and must be between %d and %d", asked.Budget, MinBudget,
			MaxBudget)
	}
	if err := checkQuerySize(asked.Text); err != nil {
		return nil, err
	}

	counter := tokens.Open(e.options.CacheDir)
	defer counter.Close()

	err = e.view(ctx, asked.Audience, asked.Explain, func(r *run) error {
		report := errorlog.Parse(asked.Text)
		text := searchText(asked.Text, report)
		if asked.ByMeaning {
			r.inquiry = e.inquire(ctx, text, asked.kinds()...)
			defer r.inquiry.finish(r.explanation)
		}

		chosen, err := r.choose(asked, text, report)
		if err == nil {
			chosen.narrow(asked)
			result = r.pack(chosen, asked, counter)
		}
		return err
	})
	return result, err
}

// narrow comes after relevance is judged, so that leaving out the best records does not let worse ones in.
func (s *selection) narrow(asked ContextQuery) {
	for _, list := range []*[]*candidate{&s.lessons, &s.pending, &s.episodes} {
		*list = slices.DeleteFunc(*list, func(k *candidate) bool {
			lesson, isLesson := k.shown().(*db.Lesson)
			return slices.Contains(asked.Exclude, k.Record.RecordID()) ||
				(asked.Focus == FocusAdvice && isLesson &&
					(!lesson.IsWritten() || lesson.Status == db.StatusRejected))
		})
	}
}

// chooser selects the records for one context.
type chooser struct {
	*run
	asked  ContextQuery
	query  *query
	report *errorlog.Report
	at     situation
	// standing is set when nothing in particular was asked.
	standing bool
	// open is set if every record read of some kind was relevant, and more were nominated.
	open bool
}

// kinds lists the kinds of record that the context may hold.
func (q ContextQuery) kinds() []db.Kind {
	kinds := []db.Kind{db.KindMemory, db.KindLesson}
	if q.IncludePending {
		kinds = append(kinds, db.KindProposal)
	}
	if q.Focus != FocusAdvice {
		kinds = append(kinds, db.KindEpisode)
	}
	return kinds
}

// searchText shortens a pasted log, which may stand under a question, to that question and its errors.
func searchText(text string, report *errorlog.Report) string {
	if len(text) > maxDatedQueryBytes && strings.Count(text, "\n") > 8 && report.HasErrors() {
		return strings.SplitN(text, "\n", 2)[0] + "\n" + report.SearchText()
	}
	return text
}

func (r *run) choose(asked ContextQuery, text string, report *errorlog.Report) (s selection, err error) {
	c := chooser{
		run:      r,
		asked:    asked,
		report:   report,
		at:       situation{asked.Project, asked.Root, asked.Files},
		standing: asked.Focus == FocusStanding || (strings.TrimSpace(asked.Text) == "" && len(asked.Files) == 0),
	}

	r.project = asked.Project
	if c.query, err = r.understand(text, []db.Kind{db.KindMemory, db.KindLesson, db.KindEpisode}); err != nil {
		return s, err
	}

	c.query.addFiles(r.analyser, asked.Files)
	if c.standing {
		return s, c.statementsInto(&s)
	}

	forLessons, forEpisodes := c, c
	others := []func(*run) error{func(r *run) (err error) {
		forLessons.run = r
		s.lessons, err = forLessons.lessons()
		return err
	}}
	if asked.Focus != FocusAdvice {
		others = append(others, func(r *run) (err error) {
			forEpisodes.run = r
			s.episodes, err = forEpisodes.episodes()
			return err
		})
	}

	err = r.together(func(*run) error { return c.statementsInto(&s) }, others...)
	s.open = c.open || forLessons.open || forEpisodes.open
	return s, err
}

func (c *chooser) statementsInto(s *selection) error {
	if err := c.memories(s); err != nil || !c.asked.IncludePending {
		return err
	}
	pending, err := c.collect(db.KindProposal, c.query)
	if err == nil {
		s.pending, err = c.statements(pending, db.StatusPending, nil)
	}
	return err
}

func (c *chooser) scope(statuses ...string) db.Filter {
	return db.Filter{InScope: true, ScopeProject: c.asked.Project, Checkout: c.asked.Root, Statuses: statuses}
}

// statements returns the memories or proposals that match, other than those in hand.
func (c *chooser) statements(from *collection, status string, inHand []*candidate) ([]*candidate, error) {
	filter := c.scope(status)
	want := max(c.asked.Budget/tokensPerRule, from.settings.pool)
	if c.standing {
		found, err := from.passing(filter, want)
		for _, k := range found {
			k.parts.whole = 1 // so that the adjustments alone order them
		}
		return ranked(found, c.at), err
	}

	found, err := from.gather(filter, want)
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(k *candidate) bool { return slices.Contains(inHand, k) })
	return c.relevant(from, found, filter, want)
}

func (c *chooser) lessons() ([]*candidate, error) {
	from, err := c.collect(db.KindLesson, c.query)
	if err != nil {
		return nil, err
	}

	filter := c.scope()
	want := c.asked.Budget / tokensPerEpisode
	found, err := from.findFailures(c.report, filter, want)
	if err != nil {
		return nil, err
	}

	// The same error is worth knowing of, whichever project met it.
	if c.report.HasErrors() || len(from.nominees) > len(found) {
		anywhere, err := from.findFailures(c.report, db.Filter{}, want)
		if err != nil {
			return nil, err
		}
		found = union(found, slices.DeleteFunc(anywhere, func(k *candidate) bool { return k.match != MatchSame }))
	}

	found, err = c.relevant(from, found, filter, want+1)
	return slices.DeleteFunc(found, func(k *candidate) bool {
		status := k.Record.(*db.Lesson).Status
		setAside := k.match != MatchSame && (status == db.StatusArchived || status == db.StatusRejected)
		if setAside {
			c.leaveOut(k, "the lesson is "+status)
		}
		return setAside
	}), err
}

func (c *chooser) episodes() ([]*candidate, error) {
	from, err := c.collect(db.KindEpisode, c.query)
	if err != nil {
		return nil, err
	}

	want := max(c.asked.Budget/tokensPerEpisode, from.settings.pool)
	found, err := from.gather(c.scope(), want)
	if err != nil {
		return nil, err
	}
	return c.relevant(from, found, c.scope(), want)
}
