package errorlog

import (
	"cmp"
	"fmt"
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

// Compare decides whether query shows the same failure as stored.
func Compare(query, stored *Report) Match {
	if len(query.key) == 0 || len(stored.key) == 0 {
		if signature := query.Signature(); signature != "" && signature == stored.Signature() {
			return Match{Same: true, Score: 1, Why: "same signature"}
		}
		return Match{Why: "nothing in common"}
	}
	c := comparison{
		query:    query,
		stored:   stored,
		coverage: stored.coverageIn(query, nearby),
		forward:  stored.seekIn(query, func(l *line) bool { return l.kind >= summary }),
		backward: query.seekIn(stored, func(l *line) bool { return l.kind >= complaint || slices.Contains(stored.key, l) }),
	}
	score := 0.35*c.forward.similarity + 0.25*c.backward.similarity + 0.4*c.coverage
	if score == 0 {
		return Match{Why: "nothing in common"}
	}
	same, why := c.verdict()
	return Match{Same: same, Score: min(score, 1), Why: why}
}

// A comparison is the evidence on a pair of logs. Either may have other errors before the one that matters, so the
// failure of each is sought in the other.
type comparison struct {
	query, stored *Report
	forward       sighting // of the stored failure in the query
	backward      sighting // of the query's failure in the stored log
	coverage      float64  // of the stored failure's surroundings by the query
}

func (c *comparison) verdict() (same bool, why string) {
	query, stored := c.query, c.stored
	objection := cmp.Or(c.forward.objection, c.backward.objection)
	switch {
	case len(query.key) == len(stored.key) && c.forward.similarity == 1 && query.Signature() == stored.Signature():
		return true, "same signature"
	case c.backward.otherTest, c.forward.otherTest && len(query.lines) > shortQuery:
		return false, "another test"
	case c.forward.found && c.forward.objection == "" && (stored.isDistinctive() || c.coverage >= half):
		return true, "has the stored error"
	case c.backward.found && c.backward.objection == "" && query.mayStandFor(stored):
		return true, "is part of the stored error"
	case c.forward.sameTest && (c.coverage >= most && objection == "" || c.coverage >= nearlyAll && len(stored.lines) >= longLog):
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
	query, stored := c.query, c.stored
	lead := stored.key[0].kind
	if lead == summary || len(stored.lines) <= 2 || c.forward.lacksDetail {
		return false
	}
	if c.coverage >= nearlyAll && stored.hasLeadWordsIn(query) && (lead < plain || query.hasLeadWordsIn(stored) || query.key[0].kind > lead) {
		return true
	}
	return lead < message && len(stored.lines) >= longLog && query.hasLeadWordsIn(stored) &&
		stored.coverageIn(query, farAbove) >= most && query.coverageIn(stored, farAbove) >= nearlyAll
}

// A sighting is the result of seeking one log's failure in another log.
type sighting struct {
	found       bool    // the title and the message are there
	similarity  float64 // how nearly, 0 to 1
	sameTest    bool    // the title is there
	lacksDetail bool    // the message is there, but not the line that completes it
	otherTest   bool    // the other log has failed tests, but not this one
	objection   string  // why it is another failure all the same
}

func (s *sighting) object(format string, a alignment) {
	if s.objection == "" {
		s.objection = fmt.Sprintf(format+": %q, not %q", truncate(a.ours, 40), truncate(a.theirs, 40))
	}
}

// seekIn looks for the report's failure among the accepted lines of other.
func (r *Report) seekIn(other *Report, accept func(*line) bool) sighting {
	f := &r.failure
	s := sighting{found: r.key[0].kind >= plain}
	for _, l := range f.titles {
		a := bestAlignment(l, other.lines, accept)
		s.similarity += a.similarity
		if a.agreement != agrees {
			s.found = false
			s.otherTest = other.failure.titles != nil
		}
	}
	s.sameTest = s.found && f.titles != nil
	if f.message == nil {
		s.similarity /= float64(len(f.titles))
		return s
	}
	a := bestAlignment(f.message, other.lines, accept)
	s.similarity = (s.similarity + a.similarity) / float64(len(f.titles)+1)
	switch {
	case a.agreement == agrees:
	case a.agreement == conflicts && f.titles != nil && f.message.isAssertion():
		// One test may fail the same assertion with other values.
	case a.agreement == conflicts:
		s.found = false
		s.object("another subject", a)
	default:
		s.found = false
	}
	if s.found {
		r.checkSurroundings(other, a.with, &s)
	}
	return s
}

// checkSurroundings objects to a sighting when the lines around the two messages are about different things.
func (r *Report) checkSurroundings(other *Report, counterpart *line, s *sighting) {
	f, theirs := &r.failure, &other.failure
	if f.titles != nil && f.message.isAssertion() {
		return
	}
	if theirs.message == counterpart {
		switch {
		case f.site != "" && theirs.site != "" && f.site != theirs.site:
			s.object("another function", alignment{ours: f.site, theirs: theirs.site})
		case f.values != 0 && counterpart.values != 0 && f.values != counterpart.values:
			s.objection = "other values"
		}
	}
	for i, l := range f.details {
		switch a := r.dispute(l, other); {
		case a.agreement == conflicts && i+1 < len(f.details) && isRewrapped(a.with, l, f.details[i+1]):
		case a.agreement == conflicts:
			s.object("another subject", a)
		case a.agreement == unrelated && i == 0 && f.titles == nil:
			s.found, s.lacksDetail = false, !other.hasWordsOf(l)
		}
	}
	for _, l := range f.context {
		if a := r.dispute(l, other); a.agreement == conflicts {
			s.object("another test", a)
		}
	}
	// A compiler's first diagnostic stands for itself.
	if f.titles == nil && !(f.message.located && f.message.has(subject)) {
		r.checkCauses(other, s)
	}
}

// checkCauses weighs the errors after the first, which is often general or incidental.
func (r *Report) checkCauses(other *Report, s *sighting) {
	f := &r.failure
	confirmed := 0
	if f.message.has(subject) {
		confirmed++
	}
	var disputed []alignment
	for _, l := range f.others[:min(len(f.others), maxDetails)] {
		switch a := r.dispute(l, other); {
		case a.agreement == agrees && l.has(subject):
			confirmed++
		case a.agreement == conflicts && (!f.message.has(subject) || align(l, f.message).agreement == unrelated):
			disputed = append(disputed, a)
		}
	}
	switch {
	case len(disputed) > 0 && len(disputed) >= confirmed:
		s.object("another cause", disputed[0])
	case s.objection == "" && !f.message.located && !f.message.has(code) && r.hasErrorBeyond(other) && other.hasErrorBeyond(r):
		s.objection = "other errors follow"
	}
}

// hasErrorBeyond reports whether the report has errors after its first, none of which other has.
func (r *Report) hasErrorBeyond(other *Report) bool {
	others := r.failure.others[:min(len(r.failure.others), maxDetails)]
	return slices.ContainsFunc(others, func(l *line) bool { return l.kind >= r.key[0].kind }) &&
		!slices.ContainsFunc(others, func(l *line) bool { return r.dispute(l, other).agreement == agrees })
}

// dispute aligns one of the report's lines with other. A line that both logs have cannot conflict with it.
func (r *Report) dispute(l *line, other *Report) alignment {
	a := bestAlignment(l, other.lines, func(theirs *line) bool { return theirs.kind != frame && (theirs.kind == source) == (l.kind == source) })
	if a.agreement == conflicts && slices.ContainsFunc(r.lines, func(ours line) bool { return ours.hash == a.with.hash }) {
		return alignment{}
	}
	return a
}

// isDistinctive reports whether the title and message identify the failure without their surroundings.
func (r *Report) isDistinctive() bool {
	f := &r.failure
	if f.titles != nil {
		return true
	}
	m := f.message
	return m.kind >= complaint && !m.isAssertion() && (!m.introduces() || f.details != nil) && (m.has(subject) || len(m.words) >= distinctiveWords)
}

// mayStandFor reports whether the query, whose failure was found in stored, says enough to be that failure.
func (r *Report) mayStandFor(stored *Report) bool {
	if len(r.lines) == 1 {
		l := &r.lines[0]
		return len(l.words) > 1 || l.kind == title
	}
	return r.isDistinctive() && r.key[0].kind >= message || r.coverageIn(stored, nearby) >= nearlyAll
}
