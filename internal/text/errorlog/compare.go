package errorlog

import (
	"cmp"
	"slices"
)

// Match is the verdict on one stored failure.
type Match struct {
	Same  bool    // the same failure, not merely a related one
	Score float64 // 0 to 1, for ordering candidates
	Why   string  // a short phrase that explains the verdict
}

// Shares of one log that the other must hold, for a verdict that does not rest on the error line alone.
const (
	half      = 0.5
	most      = 0.7
	nearlyAll = 0.85
)

const (
	distinctiveWords = 5 // a shorter message with no subject could come from many failures
	shortQuery       = 3 // lines: so few were picked by hand, and need not be the stored log's first failure
	longLog          = 8 // lines: so many do not agree by chance
)

// signatureScore is the least score of a lesson with the query's own signature, and the most of any other.
const signatureScore = 0.95

// Compare decides whether query shows the same failure as stored.
func Compare(query, stored *Report) Match {
	c := gatherEvidence(query, stored)
	likeness := min(1, 0.35*c.forward.similarity+0.25*c.backward.similarity+0.4*c.coverage)
	switch signature := stored.Signature(); {
	case signature != "" && signature == query.Signature():
		return Match{Same: true, Score: min(1, signatureScore+(1-signatureScore)*likeness), Why: "same signature"}
	case likeness == 0:
		return Match{Why: "nothing in common"}
	}
	same, why := c.verdict()
	return Match{Same: same, Score: signatureScore * likeness, Why: why}
}

// A comparison is the evidence on a pair of logs. Either may have other errors before the one that matters, so the
// failure of each is sought in the other.
type comparison struct {
	query, stored *Report
	forward       occurrence // of the stored failure in the query
	backward      occurrence // of the query's failure in the stored log
	coverage      float64    // of the stored failure's surroundings by the query
}

func gatherEvidence(query, stored *Report) comparison {
	c := comparison{query: query, stored: stored}
	if len(query.key) > 0 && len(stored.key) > 0 {
		c.coverage = stored.coverageIn(query, nearby)
		c.forward = stored.seekIn(query, func(l *line) bool { return l.kind >= summary })
		c.backward = query.seekIn(stored, func(l *line) bool {
			return l.kind >= complaint || slices.Contains(stored.key, l)
		})
	}
	return c
}

func (c *comparison) verdict() (same bool, why string) {
	query := c.query
	stored := c.stored
	objection := cmp.Or(c.forward.objection, c.backward.objection)

	switch {
	case c.backward.otherTest, c.forward.otherTest && len(query.lines) > shortQuery:
		return false, "another test"
	case c.forward.found && c.forward.objection == "" &&
		(stored.isDistinctive() || c.coverage >= half || (c.forward.sameSite && stored.failure.message.has(code))):
		return true, "has the stored error"
	case c.backward.found && c.backward.objection == "" && query.mayStandFor(stored):
		return true, "is part of the stored error"
	case c.forward.sameTest && !c.forward.otherName && ((c.coverage >= most && objection == "") ||
		(c.coverage >= nearlyAll && len(stored.lines) >= longLog)):
		return true, "same test, much the same output"
	case objection != "":
		return false, objection
	case c.isNearCopy():
		return true, "nearly the same log"
	}

	return false, "shares some words"
}

// isNearCopy covers logs whose lines are wrapped differently, and long ones in which no line stands out as the error.
func (c *comparison) isNearCopy() bool {
	query := c.query
	stored := c.stored
	lead := stored.key[0].kind
	if lead == summary || len(stored.lines) <= 2 || c.forward.lacksDetail {
		return false
	}
	if c.coverage >= nearlyAll && stored.hasLeadWordsIn(query) &&
		(lead < plain || query.hasLeadWordsIn(stored) || query.key[0].kind > lead) {
		return true
	}

	return lead < message && len(stored.lines) >= longLog && query.hasLeadWordsIn(stored) &&
		stored.coverageIn(query, farAbove) >= most && query.coverageIn(stored, farAbove) >= nearlyAll
}

// isDistinctive reports whether the title and message identify the failure without their surroundings.
func (r *Report) isDistinctive() bool {
	f := &r.failure
	if f.titles != nil {
		return true
	}
	m := f.message
	return m.kind >= complaint && !m.isAssertion() && (!m.introduces() || f.details != nil) &&
		(m.has(subject) || len(m.words) >= distinctiveWords || (f.details != nil && f.details[0].has(subject)))
}

// mayStandFor reports whether the query, whose failure was found in stored, says enough to be that failure.
func (r *Report) mayStandFor(stored *Report) bool {
	if len(r.lines) == 1 {
		l := &r.lines[0]
		return len(l.words) > 1 || l.kind == title
	}
	return (r.isDistinctive() && r.key[0].kind >= message) || r.coverageIn(stored, nearby) >= nearlyAll
}
