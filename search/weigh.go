package search

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/filepattern"
	"agent-kernel/internal/text/analysis"
	"agent-kernel/search/subject"
)

// This file holds rules against a task, and decides which must stay out. need.go scores the others.

// task is what rules are weighed against.
type task struct {
	// said holds the subjects of the query, and touched those of the files.
	said, touched subject.Set
	// files are those within the project.
	files []string
	// folders has the terms of the folders that they are directly in.
	folders []string
	// fullMatch is the score for the query's words that counts in full.
	fullMatch float64
}

// weighing is one rule beside a task.
type weighing struct {
	*candidate
	subject.Rule
	memory *db.Memory
	// queryWords and fileWords say, from 0 to 1, how well it matches the words of the query and of the files' paths.
	queryWords, fileWords float64
	// meaning says the same of the query's meaning. It is 0 for all but the few nearest rules.
	meaning float64
	// isTiedHere is set if the task is in the files that the rule is limited to.
	isTiedHere bool
	// headsFolder is set if its heading names a folder of the task's files, as "Billing" does src/billing.
	headsFolder bool
}

// weigh scores rules by how much the work needs them, and sorts them. One that must stay out scores 0, and its verdict
// says why. Those that are not in the book have been found relevant already.
func (c *chooser) weigh(memories *collection, rules, book []*candidate) []*candidate {
	t := c.task(memories, rules)
	fileWords := c.fileWordScores(t.files, rules)

	for i, rule := range rules {
		memory := rule.Record.(*db.Memory)
		w := weighing{
			candidate:  rule,
			Rule:       subject.ReadRule(memory.Text),
			memory:     memory,
			queryWords: min(rule.parts.words()/t.fullMatch, 1),
			fileWords:  fileWords[i],
			meaning:    rule.meaningMatch(),
			isTiedHere: c.isTiedHere(memory, t),
		}

		w.headsFolder = slices.ContainsFunc(c.analyser.Words(w.Heading), func(word string) bool {
			return !analysis.IsStopTerm(word) && slices.Contains(t.folders, word)
		})

		rule.isAskedFor = !c.standing && (i >= len(book) || c.callsFor(w, t))
		rule.verdict = c.reasonToHoldBack(w)
		switch {
		case rule.verdict != "":
			rule.score = 0
			continue
		case c.standing:
			rule.parts.need = w.standingNeed()
		default:
			rule.parts.need = w.need(t)
		}

		rule.adjust(c.at)
		if c.explanation != nil {
			rule.verdict = c.describe(w, t)
			rule.weighedFor = w.reasons(t)
		}
	}

	slices.SortFunc(rules, byScore)
	return rules
}

func (c *chooser) task(memories *collection, rules []*candidate) task {
	// The best match counts in full only if it has most of a short query, or about two rare words of a long one.
	const mostOfQuery, twoRareWords = .8, 8

	t := task{said: subject.OfTask(c.query.text), fullMatch: min(mostOfQuery, twoRareWords/memories.totalWorth())}
	for _, rule := range rules {
		t.fullMatch = max(t.fullMatch, rule.parts.words())
	}

	for _, file := range c.asked.Files {
		if filepath.IsLocal(file) {
			t.files = append(t.files, file)
			t.folders = append(t.folders, c.analyser.Words(path.Base(path.Dir(file)))...)
			t.touched |= subject.OfFile(file)
		}
	}
	return t
}

// meaningMatch says, from 0 to 1, how well a rule matches the query's meaning.
func (cand *candidate) meaningMatch() float64 {
	// Most of the rules that a task needs are not about its subject, so only the very nearest may take their room.
	const paraphrase, belowNearest = .5, .05

	if !cand.isMeant() || cand.closeness.Cosine < cand.from.bestCosine-belowNearest {
		return 0
	}
	return min((cand.closeness.Cosine-chanceCosine)/(paraphrase-chanceCosine), 1)
}

// fileWordScores says, from 0 to 1, how well each rule matches the words in the files' paths.
func (c *chooser) fileWordScores(files []string, rules []*candidate) []float64 {
	const twoRareWords = 8

	scores := make([]float64, len(rules))
	if len(files) == 0 {
		return scores
	}

	items := make([]Item, len(rules))
	for i, rule := range rules {
		items[i].Text = rule.Text
	}

	// Each word counts once, however many of the paths have it.
	q := c.parseQuery(strings.Join(files, " "))
	for i := range q.concepts {
		q.concepts[i].weight = min(q.concepts[i].weight, 1)
	}

	counts := c.itemsHolding(q, items)
	among := c.itemCollection(q, len(items), counts)
	best := twoRareWords / among.totalWorth()
	for _, i := range counts.matching {
		scores[i] = among.score(rules[i].Document).score
		best = max(best, scores[i])
	}

	for i := range scores {
		scores[i] /= best
	}
	return scores
}

// isTiedHere reports whether a rule is limited to files that the task is in. Without files, the query must name
// their folder or their kind.
func (c *chooser) isTiedHere(memory *db.Memory, t task) bool {
	if len(c.asked.Files) > 0 {
		return filepattern.MatchAny(memory.Files, c.asked.Files)
	}

	return slices.ContainsFunc(memory.Files, func(pattern string) bool {
		pattern = strings.TrimRight(filepattern.Clean(pattern), "*/")
		name := strings.TrimSuffix(path.Base(pattern), path.Ext(pattern))
		kinds := subject.OfFile(pattern)
		if kinds.Has(subject.Areas) || !strings.Contains(name, "*") {
			kinds &= subject.Areas
		}
		return kinds.Has(t.said) || containsRun(c.query.words, c.analyser.Words(name))
	})
}

// reasonToHoldBack says why a rule must stay out whatever the room, or returns "".
func (c *chooser) reasonToHoldBack(w weighing) string {
	isTiedElsewhere := len(w.memory.Files) > 0 && !w.isTiedHere

	switch {
	case isCritical(w.candidate) && c.asked.Focus != FocusAdvice:
		return ""
	case isTiedElsewhere && (len(c.asked.Files) > 0 || c.asked.Focus == FocusStanding) && !w.mentionsFile():
		return "it is tied to other files"
	case isTiedElsewhere && c.asked.Focus == FocusAdvice && !w.mentionsFile() && !c.isCloseMatch(w.candidate):
		return "it is tied to files that the task does not name"
	case c.asked.Focus == FocusAdvice && !w.isAskedFor:
		return "nothing in the task calls for it"
	}
	return ""
}

// callsFor reports whether something in the task points at a rule. A hook gives no other.
func (c *chooser) callsFor(w weighing, t task) bool {
	const someOfTheBest, mostOfTheBest = .35, .6

	isNew := c.asked.BriefedAt != 0 && w.memory.UpdatedAt > c.asked.BriefedAt && len(w.memory.Files) == 0
	if isNew || w.meaning > 0 || w.headsFolder || w.mentionsFile() || slices.ContainsFunc(t.files, w.NamesPath) {
		return true
	}
	if w.queryWords >= someOfTheBest && c.isOnTopic(w.candidate) && c.isNoChance(w.candidate) {
		return true
	}

	subjects := t.said | t.touched
	isOtherLanguage := t.touched.Has(subject.Languages) && w.isOtherLanguage(subjects)
	switch {
	case w.isTiedHere:
		return w.Force > 0 || !w.About.Has(subject.Areas&^subjects)
	case w.About.Has(subject.Areas):
		return w.About.Has(subjects&subject.Areas) && !isOtherLanguage && (w.Force > 0 || w.IsSpecific)
	case w.Force == 0:
		return false
	case w.About.Has(subject.Languages):
		return w.About.Has(subjects)
	}

	// A general order that found no room at the start is due once there is code to write.
	return t.touched.Has(subject.Languages) || w.fileWords >= mostOfTheBest
}

func (w weighing) isOtherLanguage(subjects subject.Set) bool {
	return w.About.Has(subject.Languages) && !w.About.Has(subjects&subject.Languages)
}

// describe says in words what a rule was weighed by.
func (c *chooser) describe(w weighing, t task) string {
	if isCritical(w.candidate) {
		return "a critical rule, which applies whatever the task"
	}

	description := "an order"
	if w.Force == 0 {
		description = "a description"
	}
	if shared := w.Mentions & (t.said | t.touched); shared != 0 {
		description += fmt.Sprintf(" on %v, as the task is", shared)
	} else if w.About != 0 {
		description += fmt.Sprintf(" on %v", w.About)
	}

	if w.isTiedHere {
		description += ", tied to its files"
	}
	if w.fileWords > 0 {
		description += ", with words of its paths"
	}
	return description
}
