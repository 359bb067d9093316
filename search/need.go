package search

import (
	"slices"

	"agent-kernel/db"
	"agent-kernel/search/subject"
)

// How much a task needs a rule is the sum of these signs, times the discounts below.
// docs/figures.md names the data on which they were chosen. Halving or doubling any one of them changes little.
const (
	anyRuleNeed      = .3
	queryWordsNeed   = 1.2
	fileWordsNeed    = .9
	sameAreaNeed     = .8
	tiedToFileNeed   = .6
	namesPathNeed    = .5
	likelyTestsNeed  = .25 // most changes come with tests, so this counts while the files are not known
	mentionsAreaNeed = .25
	sameWorkNeed     = .2
	sameLanguageNeed = .2
)

// Discounts on a rule that is no order, or that is about something else.
const (
	descriptionShare   = .3
	commandShare       = .4
	routineShare       = .7
	unspecificShare    = .5
	noteShare          = .6
	deliveryShare      = .5
	otherAreaShare     = .5
	otherLanguageShare = .3
	perhapsTiedShare   = .7
)

// need is how much a task needs the rule.
func (w weighing) need(t task) float64 {
	subjects := t.said | t.touched
	areas := subjects & subject.Areas &^ (subject.Delivery &^ t.said) // a changelog comes with any change

	// Meaning stands in for words that a rule lacks. On top of them it would only crowd out the other signs.
	signs := anyRuleNeed + queryWordsNeed*max(w.queryWords, w.meaning) + fileWordsNeed*w.fileWords
	switch {
	case w.About.Has(areas):
		signs += sameAreaNeed
	case w.About.Has(subject.Tests) && len(t.files) == 0:
		signs += likelyTestsNeed
	case w.Mentions.Has(areas):
		signs += mentionsAreaNeed
	}

	if w.Mentions.Has(t.said & subject.Work) {
		signs += sameWorkNeed
	}
	if w.About.Has(subjects & subject.Languages) {
		signs += sameLanguageNeed
	}
	if w.isTiedHere {
		signs += tiedToFileNeed
	}
	if w.headsFolder || w.mentionsFile() || slices.ContainsFunc(t.files, w.NamesPath) {
		signs += namesPathNeed
	}

	// What matches the query closely, or speaks of the very file, is wanted whatever kind of rule it is.
	share := w.shareByForm() * w.shareByPlace(t, areas)
	closeness := max(w.queryWords*w.queryWords*w.coverage(), w.meaning*w.meaning*w.meaning)
	if w.mentionsFile() {
		closeness = max(closeness, .5)
	}
	return signs * (share + (1-share)*closeness)
}

// shareByForm discounts a rule for how it is written.
func (w weighing) shareByForm() float64 {
	share := descriptionShare + (1-descriptionShare)*w.Force
	if w.IsCommand {
		share *= commandShare
	} else if w.IsRoutine {
		share *= routineShare
	}

	if !w.IsSpecific {
		share *= unspecificShare
	}
	if w.memory.Level == db.LevelNote {
		share *= noteShare
	}
	return share
}

// shareByPlace discounts a rule that is about another part of the project than the task.
func (w weighing) shareByPlace(t task, areas subject.Set) float64 {
	share := 1.0
	if w.About.Has(subject.Delivery) && !areas.Has(subject.Delivery) {
		share *= deliveryShare
	}
	if len(w.memory.Files) > 0 && !w.isTiedHere {
		share *= perhapsTiedShare
	}
	if len(t.files) == 0 {
		return share
	}

	if w.About.Has(subject.Areas&^subject.Delivery) && !w.About.Has(areas) {
		share *= otherAreaShare
	}
	if w.isOtherLanguage(t.said | t.touched) {
		share *= otherLanguageShare
	}
	return share
}

// standingNeed is how much any task needs the rule. What no file will call for later comes first: how to build and
// check, how to commit, and the general orders.
func (w weighing) standingNeed() float64 {
	const oneAreaShare, oneLanguageShare = .5, .7

	force := w.Force
	if w.IsRoutine || w.About.Has(subject.Delivery) {
		force = max(force, .8)
	}

	need := descriptionShare + (1-descriptionShare)*force
	switch {
	case w.IsRoutine || w.About.Has(subject.Delivery):
	case w.About.Has(subject.Areas) || len(w.memory.Files) > 0:
		need *= oneAreaShare
	case w.About.Has(subject.Languages):
		need *= oneLanguageShare
	}

	if w.memory.Level == db.LevelNote {
		need *= noteShare
	}
	return need
}
