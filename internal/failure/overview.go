package failure

import (
	"context"
	"maps"
	"slices"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
)

// overviewListSize is how many records each list of an overview names.
const overviewListSize = 5

// Overview is the impact of the last days. It names only a few records, and so stays quick in a large store.
type Overview struct {
	Totals
	// Days has every day of the period, the oldest first.
	Days []Day
	// Lessons, if they have a track record, and Rules are the first of those that Impact lists.
	Lessons []RecordImpact
	Rules   []RuleImpact
	// SilentRules are the oldest of the rules in force that no hook told, and SilentCount counts them all.
	SilentRules []*db.Memory
	SilentCount int
}

// RuleImpact is a rule and its share.
type RuleImpact struct {
	Rule *db.Memory
	RecordImpact
}

// Day sums up the sessions that were first told something on one day of the local calendar.
type Day struct {
	Start  time.Time
	Tokens int
	TrackRecord
}

// OverviewOf counts a number of days that ends with today, in a project or in all.
func OverviewOf(ctx context.Context, k *kernel.Kernel, project string, days int) (Overview, error) {
	year, month, today := k.Options.Clock().Local().Date()
	first := time.Date(year, month, today-days+1, 0, 0, 0, 0, time.Local)
	filter, _, err := k.Filter(ctx, kernel.Selection{Project: project, Since: first}, db.KindMemory)
	if err != nil {
		return Overview{}, err
	}
	counted, err := kernel.View(ctx, k, func(r *db.Reader) (tally, error) { return tallyOf(r, filter) })
	if err != nil {
		return Overview{}, err
	}

	o := Overview{Totals: counted.Totals, Days: counted.byDay(first, days)}
	if err := o.nameTold(ctx, k, counted.ranked()); err != nil {
		return Overview{}, err
	}

	err = o.nameSilent(ctx, k, db.Filter{
		Project:  filter.Project,
		Checkout: filter.Checkout,
		Live:     true,
		Except:   slices.Collect(maps.Keys(counted.told)),
		Limit:    overviewListSize,
	})
	return o, err
}

func (t *tally) byDay(first time.Time, count int) []Day {
	days := make([]Day, count)
	for i := range days {
		days[i].Start = first.AddDate(0, 0, i)
	}

	for _, session := range t.sessions {
		for i, day := range slices.Backward(days) {
			if session.at >= db.TimeOf(day.Start) {
				days[i].Tokens += session.tokens
				days[i].add(session.TrackRecord)
				break
			}
		}
	}
	return days
}

func (o *Overview) nameTold(ctx context.Context, k *kernel.Kernel, shares []*RecordImpact) error {
	for _, share := range shares {
		// Only a lesson has a track record, so a record is not read if its list is full.
		listed := len(o.Rules)
		if share.TrackRecord != (TrackRecord{}) {
			listed = len(o.Lessons)
		}
		if listed == overviewListSize {
			continue
		}

		record, err := ToldRecord(ctx, k, share.ID)
		if err != nil {
			return err
		}
		share.Title = TitleOf(record)

		switch record := record.(type) {
		case *db.Lesson:
			if share.TrackRecord != (TrackRecord{}) {
				o.Lessons = append(o.Lessons, *share)
			}
		case *db.Memory:
			o.Rules = append(o.Rules, RuleImpact{record, *share})
		}
	}
	return nil
}

func (o *Overview) nameSilent(ctx context.Context, k *kernel.Kernel, silent db.Filter) error {
	rules, err := kernel.View(ctx, k, func(r *db.Reader) (rules []*db.Memory, err error) {
		if o.SilentCount, err = r.Count(db.KindMemory, silent); err != nil {
			return nil, err
		}
		return db.List[*db.Memory](r, silent)
	})
	if err != nil {
		return err
	}

	o.SilentRules, err = shownOf(ctx, k, rules)
	return err
}

// shownOf returns those of a few lessons or memories that are for the caller.
func shownOf[T db.Record](ctx context.Context, k *kernel.Kernel, records []T) (shown []T, err error) {
	for _, record := range records {
		view, err := ToldRecord(ctx, k, record.RecordID())
		if err != nil {
			return nil, err
		}
		if view, isShown := view.(T); isShown {
			shown = append(shown, view)
		}
	}
	return shown, nil
}
