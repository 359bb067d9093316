package search

import (
	"cmp"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/text/visible"
	"agent-kernel/search/subject"
)

// This file says in a person's words why a record was chosen. explain.go gives the scores behind that.

func (cand *candidate) reasons() (reasons []string) {
	const mostWords = 4

	if cand.match == MatchSame {
		reasons = append(reasons, "is this very error")
	}
	if words := cand.mentionedWords(); len(words) > 0 {
		reasons = append(reasons, "mentions "+visible.SomeOf(words, mostWords))
	}
	if cand.parts.file > 0 || cand.mentionsFile() {
		reasons = append(reasons, "names this file")
	}
	if cand.isNear() {
		reasons = append(reasons, "is close in meaning")
	}
	if cand.parts.date >= cand.from.settings.dateWeight/2 {
		reasons = append(reasons, "is from that time")
	}

	for _, reason := range cand.weighedFor {
		if !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	if len(reasons) == 0 && cand.parts.need > 0 {
		reasons = []string{"holds for any task, and there was room"}
	}
	return reasons
}

// mentionedWords returns the query's words that a candidate holds, the most telling first.
func (cand *candidate) mentionedWords() (words []string) {
	var held []int
	for i, count := range cand.found {
		if concept := cand.from.query.concepts[i]; count > 0 && !concept.file {
			held = append(held, i)
		}
	}
	slices.SortStableFunc(held, func(a, b int) int { return cmp.Compare(cand.from.worth[b], cand.from.worth[a]) })

	for _, i := range held {
		words = append(words, cand.from.query.concepts[i].word)
	}
	return words
}

// reasons says what, other than the query's words, makes a task need a rule.
func (w weighing) reasons(t task) (reasons []string) {
	if isCritical(w.candidate) {
		reasons = append(reasons, "is critical, so it comes with every task")
	}

	switch {
	case slices.ContainsFunc(t.files, w.NamesPath), w.isTiedHere && len(t.files) > 0:
		reasons = append(reasons, "names this file")
	case w.isTiedHere:
		reasons = append(reasons, "covers files that the task mentions")
	case w.headsFolder || w.fileWords > 0:
		reasons = append(reasons, "shares a word with the file's path")
	}

	if shared := w.Mentions & (t.said | t.touched) & (subject.Areas | subject.Languages); shared != 0 {
		reasons = append(reasons, "is about "+shared.String()+", as the task is")
	}
	return reasons
}

// gist returns a record on one line, as the audience may have it.
func (cand *candidate) gist() string {
	const mostBytes = 200

	switch r := cand.shown().(type) {
	case *db.Memory:
		return oneLine(r.Text, mostBytes)
	case *db.Proposal:
		return oneLine(r.Text, mostBytes)
	case *db.Lesson:
		return oneLine(db.Headline(r), mostBytes)
	case *db.Episode:
		return oneLine(cmp.Or(r.Title, r.Text), mostBytes)
	}
	return ""
}
