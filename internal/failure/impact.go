package failure

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/visible"
)

// Impact counts what hooks have told agents, and what followed. It guesses at no savings.
type Impact struct {
	Totals
	// Lessons and Rules are those that were told: first the rules that were broken most, then the most often told.
	Lessons []RecordImpact `json:"lessons"`
	Rules   []RecordImpact `json:"rules"`
	// SilentLessons have a remedy and SilentRules are in force, yet neither was told.
	SilentLessons []RecordImpact `json:"silentLessons"`
	SilentRules   []RecordImpact `json:"silentRules"`
}

// Totals are the sums over all lessons and rules.
type Totals struct {
	// Sessions counts those that were told anything.
	Sessions int `json:"sessions"`
	Tokens   int `json:"tokens"`
	TrackRecord
	GuardStops int `json:"guardStops"`
	Breaches
}

// TrackRecord counts sessions, once for each lesson.
type TrackRecord struct {
	// ToldInAdvance were told of a mistake at their start, and RepeatedAnyway are those of them that then made it.
	ToldInAdvance  int `json:"toldInAdvance"`
	RepeatedAnyway int `json:"repeatedAnyway"`
	// Answered were told a remedy at a failure, and Ended are those of them in which the error then went away.
	Answered int `json:"answered"`
	Ended    int `json:"ended"`
}

// Breaches counts the times that an agent set out to do what a rule forbids.
type Breaches struct {
	Reminders int `json:"reminders"`
	Blocks    int `json:"blocks"`
}

// RecordImpact is the share of one lesson or rule.
type RecordImpact struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Sessions counts those that were told it, at any moment.
	Sessions int `json:"sessions"`
	TrackRecord
	Breaches
}

// ImpactOf counts from the selection's time on, in its project or in all.
func ImpactOf(ctx context.Context, k *kernel.Kernel, which kernel.Selection) (Impact, error) {
	filter, _, err := k.Filter(ctx, which, db.KindLesson)
	if err != nil {
		return Impact{}, err
	}

	counted, err := kernel.View(ctx, k, func(r *db.Reader) (tally, error) { return tallyOf(r, filter) })
	if err != nil {
		return Impact{}, err
	}

	impact := Impact{Totals: counted.Totals}
	if err := impact.nameTold(ctx, k, counted.ranked()); err != nil {
		return Impact{}, err
	}
	err = impact.nameSilent(ctx, k, which.Project, counted.told)
	return impact, err
}

// tally is the tellings of a period, summed up in all, by record and by session.
type tally struct {
	Totals
	// told has each record's share by its id, still without a title.
	told     map[string]*RecordImpact
	sessions []sessionShare
}

// sessionShare is what one session adds. at is when it was first told anything.
type sessionShare struct {
	at     db.Time
	tokens int
	TrackRecord
}

func tallyOf(r *db.Reader, filter db.Filter) (tally, error) {
	tellings, err := r.TellingsSince(filter.Since, filter.Project)
	if err != nil {
		return tally{}, err
	}
	t, err := countTellings(r, tellings)
	if err != nil {
		return tally{}, err
	}

	t.GuardStops, err = r.Count(db.KindObservation,
		db.Filter{Type: "guard_block", Project: filter.Project, Since: filter.Since})
	return t, err
}

// countTellings sums up tellings that are in the order of their times.
func countTellings(r *db.Reader, tellings []db.Telling) (tally, error) {
	bySession := map[string][]db.Telling{}
	for _, telling := range tellings {
		bySession[telling.SessionID] = append(bySession[telling.SessionID], telling)
	}

	t := tally{told: map[string]*RecordImpact{}}
	for sessionID, own := range bySession {
		encounters, err := r.EncountersOf(sessionID)
		if err != nil {
			return tally{}, err
		}
		t.addSession(own, encounters)
	}
	return t, nil
}

func (t *tally) addSession(tellings []db.Telling, encounters []db.Encounter) {
	share := sessionShare{at: tellings[0].At}
	for id, record := range trackRecords(tellings, encounters) {
		t.told[id] = cmp.Or(t.told[id], &RecordImpact{ID: id})
		t.told[id].Sessions++
		t.told[id].add(record)
		share.add(record)
	}

	for _, telling := range tellings {
		share.tokens += telling.Tokens
		for _, id := range telling.Records {
			t.told[id].countBreach(telling.About)
			t.countBreach(telling.About)
		}
	}

	t.Sessions++
	t.Tokens += share.tokens
	t.add(share.TrackRecord)
	t.sessions = append(t.sessions, share)
}

// ranked returns the records' shares: first the rules that were broken most, then the most often told.
func (t *tally) ranked() []*RecordImpact {
	return slices.SortedFunc(maps.Values(t.told), func(a, b *RecordImpact) int {
		return cmp.Or(b.Reminders+b.Blocks-a.Reminders-a.Blocks, b.Sessions-a.Sessions, cmp.Compare(a.ID, b.ID))
	})
}

func (b *Breaches) countBreach(about string) {
	switch about {
	case db.AboutReminder:
		b.Reminders++
	case db.AboutBlock:
		b.Blocks++
	}
}

// trackRecords returns what one session adds for each record that it was told.
func trackRecords(tellings []db.Telling, encounters []db.Encounter) map[string]TrackRecord {
	records := map[string]TrackRecord{}
	for _, telling := range tellings {
		for _, id := range telling.Records {
			record := records[id]
			switch telling.About {
			case db.AboutMistakes:
				record.ToldInAdvance = 1
				if slices.ContainsFunc(encounters, func(e db.Encounter) bool { return e.LessonID == id && e.At > telling.At }) {
					record.RepeatedAnyway = 1
				}
			case db.AboutRemedy:
				record.Answered = 1
				if slices.ContainsFunc(encounters, func(e db.Encounter) bool {
					return e.IsOver && (e.LessonID == id || e.At == telling.At) // the answer may be another project's
				}) {
					record.Ended = 1
				}
			}
			records[id] = record
		}
	}
	return records
}

func (t *TrackRecord) add(other TrackRecord) {
	t.ToldInAdvance += other.ToldInAdvance
	t.RepeatedAnyway += other.RepeatedAnyway
	t.Answered += other.Answered
	t.Ended += other.Ended
}

func (impact *Impact) nameTold(ctx context.Context, k *kernel.Kernel, shares []*RecordImpact) error {
	impact.Lessons = []RecordImpact{}
	impact.Rules = []RecordImpact{}

	for _, share := range shares {
		record, err := ToldRecord(ctx, k, share.ID)
		if err != nil {
			return err
		}

		share.Title = TitleOf(record)
		switch record.(type) {
		case *db.Lesson:
			impact.Lessons = append(impact.Lessons, *share)
		case *db.Memory:
			impact.Rules = append(impact.Rules, *share)
		}
	}
	return nil
}

func (impact *Impact) nameSilent(ctx context.Context, k *kernel.Kernel, project string, told map[string]*RecordImpact) error {
	impact.SilentLessons = []RecordImpact{}
	impact.SilentRules = []RecordImpact{}

	lessons, err := Lessons(ctx, k, kernel.Selection{Project: project})
	if err != nil {
		return err
	}
	for _, lesson := range lessons {
		if told[lesson.ID] == nil && !isSetAside(lesson) && (lesson.IsWritten() || isProven(lesson.Repair)) {
			impact.SilentLessons = append(impact.SilentLessons, RecordImpact{ID: lesson.ID, Title: TitleOf(lesson)})
		}
	}

	rules, err := kernel.List[*db.Memory](ctx, k, kernel.Selection{Project: project, Status: db.StatusApproved}, true)
	for _, rule := range rules {
		if told[rule.ID] == nil {
			impact.SilentRules = append(impact.SilentRules, RecordImpact{ID: rule.ID, Title: TitleOf(rule)})
		}
	}
	return err
}

// ToldRecord returns the lesson or memory that a telling names. It is nil if that is gone, or is not for the caller.
func ToldRecord(ctx context.Context, k *kernel.Kernel, id string) (db.Record, error) {
	record, err := kernel.View(ctx, k, func(r *db.Reader) (db.Record, error) {
		lesson, err := r.Get(db.KindLesson, id)
		if errors.Is(err, db.ErrNotFound) {
			return r.Get(db.KindMemory, id)
		}
		return lesson, err
	})
	if errors.Is(err, db.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	record, err = kernel.OneShownToCaller(ctx, k, record)
	if fault.KindOf(err) == fault.BadRequest {
		return nil, nil
	}
	return record, err
}

// TitleOf names a lesson by its error, and a memory by its first words.
func TitleOf(record db.Record) string {
	switch r := record.(type) {
	case *db.Lesson:
		return visible.OneLine(db.Headline(r), 120)
	case *db.Memory:
		return visible.OneLine(r.Text, 120)
	}
	return ""
}
