package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/text/errorlog"
)

const (
	// sameFailureScore lifts a lesson about the same failure above any that only shares words.
	sameFailureScore = 10
	// minRelatedCoverage is the share of a log's telling words that makes a lesson worth showing beside it.
	minRelatedCoverage      = .25
	minCoverageBesideAnswer = .75
	// Any two errors are somewhat alike in meaning, so beside a log a lesson has to come this close.
	leastCosineOfErrors = .6
)

// Failures returns the lessons about a failure, given its log or a few words.
// Those about the same failure come first. The query's Kinds are not used.
func (e *Engine) Failures(ctx context.Context, asked Query) (answer *Answer, err error) {
	if err := checkQuerySize(asked.Text); err != nil {
		return nil, err
	}

	limit := cmp.Or(max(asked.Limit, 0), DefaultLimit)
	report := asked.Report
	if report == nil {
		report = errorlog.Parse(asked.Text)
	}

	err = e.view(ctx, asked.Audience, asked.Explain, func(r *run) error {
		text := failureQuery(asked.Text, report)
		if asked.ByMeaning {
			r.inquiry = e.inquire(ctx, text, db.KindLesson)
			defer r.inquiry.finish(r.explanation)
		}

		q, err := r.understand(text, []db.Kind{db.KindLesson})
		if err != nil {
			return err
		}

		c, err := r.collect(db.KindLesson, q)
		if err != nil {
			return err
		}

		found, err := c.findFailures(report, asked.Filter, limit)
		if err != nil {
			return err
		}

		// Beside the very error and its remedy, another lesson has to come close to be worth reading.
		leastCoverage := minRelatedCoverage
		if slices.ContainsFunc(found, func(k *candidate) bool {
			return k.match == MatchSame && hasAnswer(k.Record.(*db.Lesson))
		}) {
			leastCoverage = minCoverageBesideAnswer
		}

		found = slices.DeleteFunc(ranked(found, asked.situation()), func(k *candidate) bool {
			isSuggested := k.isNear() && leastCoverage == minRelatedCoverage
			unrelated := k.match != MatchSame && report.HasErrors() && k.coverage() < leastCoverage && !isSuggested
			if unrelated {
				r.leaveOut(k, "shares too little with the error")
			}
			return unrelated
		})
		answer, err = r.answer(found, limit)
		return err
	})
	return answer, err
}

// failureQuery reads a log by its errors, and a single line or a question as it stands.
func failureQuery(text string, report *errorlog.Report) string {
	if report.HasErrors() && strings.Contains(strings.TrimSpace(text), "\n") {
		return report.SearchText()
	}
	return errorlog.StripANSI(text)
}

// findFailures is find for lessons, with each judged against the reported failure.
func (c *collection) findFailures(report *errorlog.Report, filter db.Filter, limit int) ([]*candidate, error) {
	if report.HasErrors() {
		c.leastCosine = leastCosineOfErrors
	}

	found, err := c.find(filter, limit)
	if err != nil {
		return nil, err
	}

	// A lesson with the very signature is found however many others share its words.
	filter.Signature = report.Signature()
	if filter.Signature != "" && !c.query.exact {
		signed, err := c.passing(filter, max(limit, c.settings.pool))
		if err != nil {
			return nil, err
		}
		found = union(found, signed)
	}

	for _, k := range found {
		if k.match == "" {
			k.judge(report)
		}
	}
	return found, nil
}

func (k *candidate) judge(report *errorlog.Report) {
	lesson := k.Record.(*db.Lesson)

	// Reading a log is slow, and a question cannot be the same failure as a lesson that lacks most of its words.
	var verdict errorlog.Match
	if report.HasErrors() || k.parts.whole == 0 || k.coverage() >= .5 {
		verdict = errorlog.Compare(report, errorlog.Parse(lesson.Log()))
	}

	k.match = MatchRelated
	k.verdict = verdict.Why
	if named := k.from.query.text; !verdict.Same && named != "" && strings.EqualFold(named, lesson.ErrorSignature) {
		verdict.Same = true
		k.verdict = "the query is the lesson's signature"
	}

	if verdict.Score == 0 && !verdict.Same {
		k.verdict = "not the same error"
	}

	if verdict.Same {
		k.match = MatchSame
		k.parts.failure = sameFailureScore * (1 + verdict.Score)
	}
}
