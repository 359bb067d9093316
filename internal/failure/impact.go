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
	// Sessions counts those that were told anything.
	Sessions int `json:"sessions"`
	Tokens   int `json:"tokens"`
	TrackRecord
	GuardStops int `json:"guardStops"`
	Breaches
	// Lessons and Rules are those that were told: first the rules that were broken most, then the most often told.
	Lessons []RecordImpact `json:"lessons"`
	Rules   []RecordImpact `json:"rules"`
	// SilentLessons have a remedy and SilentRules are in force, yet neither was told.
	SilentLessons []RecordImpact `json:"silentLessons"`
	SilentRules   []RecordImpact `json:"silentRules"`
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

	var impact Impact
	var told map[string]*RecordImpact
	err = k.Store.View(ctx, func(r *db.Reader) (err error) {
		tellings, err := r.TellingsSince(filter.Since, filter.Project)
		if err != nil {
			return err
		}
		if told, err = impact.count(r, tellings); err != nil {
			return err
		}

		impact.GuardStops, err = r.Count(db.KindObservation,
			db.Filter{Type: "guard_block", Project: filter.Project, Since: filter.Since})
		return err
	})
	if err != nil {
		return Impact{}, err
	}

	if err := impact.nameTold(ctx, k, told); err != nil {
		return Impact{}, err
	}
	err = impact.nameSilent(ctx, k, which.Project, told)
	return impact, err
}

// count sums up tellings, and returns each record's share by its id.
func (impact *Impact) count(r *db.Reader, tellings []db.Telling) (map[string]*RecordImpact, error) {
	bySession := map[string][]db.Telling{}
	for _, telling := range tellings {
		bySession[telling.SessionID] = append(bySession[telling.SessionID], telling)
		impact.Tokens += telling.Tokens
	}
	impact.Sessions = len(bySession)

	told := map[string]*RecordImpact{}
	for sessionID, own := range bySession {
		encounters, err := r.EncountersOf(sessionID)
		if err != nil {
			return nil, err
		}

		for id, record := range trackRecords(own, encounters) {
			told[id] = cmp.Or(told[id], &RecordImpact{ID: id})
			told[id].Sessions++
			told[id].add(record)
			impact.add(record)
		}
	}

	for _, telling := range tellings {
		for _, id := range telling.Records {
			told[id].countBreach(telling.About)
			impact.countBreach(telling.About)
		}
	}
	return told, nil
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

func (impact *Impact) nameTold(ctx context.Context, k *kernel.Kernel, told map[string]*RecordImpact) error {
	impact.Lessons = []RecordImpact{}
	impact.Rules = []RecordImpact{}
	records := slices.SortedFunc(maps.Values(told), func(a, b *RecordImpact) int {
		return cmp.Or(b.Reminders+b.Blocks-a.Reminders-a.Blocks, b.Sessions-a.Sessions, cmp.Compare(a.ID, b.ID))
	})

	for _, share := range records {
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
