package search

import (
	"slices"
	"strings"
	"unicode"

	"agent-kernel/db"
	"agent-kernel/internal/file/filepattern"
	"agent-kernel/search/subject"
)

// What makes a record relevant to a context.
const (
	// A rule must hold this share of the query. A lesson or an episode is longer, and
	// shares a word by chance more often, so one word alone must be much of a short query.
	minCoverage, minLoneCoverage, maxLoneAsked = .2, .3, 3
	// Beside an error's log, another error must hold this much to be worth its tokens.
	minErrorCoverage = .6
	// A record must score this share of the best of its kind. The bar is lower for
	// episodes, whose passages are chosen again, and high beside the very error.
	minShareOfBest, minShareOfBestEpisode, minShareOfSameError = .35, .25, .9
)

// relevant adds the records that name the files to those found by their words,
// drops the ones that are beside the point, and sorts the rest.
func (c *chooser) relevant(from *collection, found []*candidate, filter db.Filter, want int) ([]*candidate, error) {
	best := 0.0
	share := minShareOfBest
	if from.kind == db.KindEpisode {
		share = minShareOfBestEpisode
	}

	for _, cand := range found {
		best = max(best, cand.parts.words())
		if cand.match == MatchSame {
			share = minShareOfSameError
		}
	}

	filter.Files = c.asked.Files
	if len(filter.Files) > 0 {
		naming, err := from.passing(filter, want)
		if err != nil {
			return nil, err
		}
		found = union(found, naming)
	}

	fileScore := 2.0
	if c.query.text != "" {
		fileScore = .3 // enough to be shown, and not to bury what matches the words
	}

	kept := found[:0]
	for _, cand := range found {
		if filepattern.MatchAny(db.NamedFiles(cand.Record), c.asked.Files) {
			cand.parts.file = fileScore
		}

		memory, _ := cand.Record.(*db.Memory)
		cand.adjust(c.at)
		switch {
		case cand.match == MatchSame || cand.parts.file > 0 || cand.mentionsFile():
		case memory != nil && memory.Level == db.LevelCritical: // it applies whatever was asked
		case cand.isMeant():
		case !c.isOnTopic(cand):
			c.leaveOut(cand, "holds too little of the query")
			continue
		case cand.parts.words() < share*best:
			c.leaveOut(cand, "matches far less well than the best of its kind")
			continue
		}

		kept = append(kept, cand)
	}

	c.open = c.open || (len(kept) == len(found) && len(from.waiting) > 0)
	slices.SortFunc(kept, byScore)
	return kept, nil
}

// isMeant reports whether a candidate's meaning alone earns it a place. A context is paid for, so it wants more than
// a search does, and only what comes close to the nearest.
func (cand *candidate) isMeant() bool {
	const aboveFloor, belowNearest = .05, .1
	return cand.isNear() && cand.closeness.Cosine >= max(cand.from.floor+aboveFloor, cand.from.bestCosine-belowNearest)
}

func (cand *candidate) mentionsFile() bool {
	for i, concept := range cand.from.query.concepts {
		if concept.file && cand.found[i] >= 1 {
			return true
		}
	}
	return false
}

// tellingWords counts the query's words that could be what it is about, and how many of them a candidate holds.
func (c *chooser) tellingWords(cand *candidate) (asked, held int) {
	for i, concept := range c.query.concepts {
		// A prompt, unlike a query, is full of words that only keep the conversation going.
		isTalk := c.asked.Focus == FocusAdvice && subject.IsTalkWord(concept.word)
		if concept.isTelling() && !isTalk {
			asked++
			if cand.found[i] >= typoShare {
				held++
			}
		}
	}
	return asked, held
}

// isNoChance reports whether a candidate holds two of the query's telling words, or one that is rare or its only one.
func (c *chooser) isNoChance(cand *candidate) bool {
	const mostHoldingRareWord = 3

	asked, held := c.tellingWords(cand)
	for i, concept := range c.query.concepts {
		isWord := strings.ContainsFunc(concept.word, unicode.IsLetter) && !subject.IsTalkWord(concept.word)
		if isWord && concept.isTelling() && cand.found[i] >= 1 && cand.from.holding[i] <= mostHoldingRareWord {
			return true
		}
	}
	return held >= min(asked, 2)
}

// isCloseMatch reports whether a candidate holds too much of the query for that to be chance.
func (c *chooser) isCloseMatch(cand *candidate) bool {
	asked, held := c.tellingWords(cand)
	return held > 0 && held >= min(asked, 2) && cand.coverage() >= minLoneCoverage
}

func (c *chooser) isOnTopic(cand *candidate) bool {
	asked, held := c.tellingWords(cand)
	isRule := cand.from.kind == db.KindMemory || cand.from.kind == db.KindProposal
	switch coverage := cand.coverage(); {
	case cand.from.kind == db.KindEpisode && cand.parts.date >= cand.from.settings.dateWeight/2:
		return true
	case asked == 0: // "write a test". A prompt such as "what did you change?" asks for nothing that is stored.
		return isRule && coverage >= .5 && c.asked.Focus != FocusAdvice
	case cand.from.kind == db.KindLesson && c.report.HasErrors():
		return held > 0 && coverage >= minErrorCoverage
	case isRule || held > 1:
		return held > 0 && coverage >= minCoverage
	default:
		return held > 0 && asked <= maxLoneAsked && coverage >= minLoneCoverage
	}
}

// isTelling reports whether a concept could be what a query is about.
func (c concept) isTelling() bool { return !c.light && !c.joined && !isTaskWord(c.word) }

// isTaskWord lists the words of any programming task. They help to rank, but do not show that a record is relevant.
func isTaskWord(word string) bool {
	switch word {
	case "add", "adds", "added", "adding", "change", "changes", "changed", "check", "code", "create", "file", "files",
		"find", "fix", "fixed", "fail", "fails", "failed", "failing", "implement", "issue", "look", "new", "old",
		"no", "problem", "put", "remove", "run", "set", "sure", "test", "tests", "update", "without", "work", "works",
		"working", "write", "let", "ok", "okay", "yes", "thanks", "continue", "next":
		return true
	}
	return false
}
