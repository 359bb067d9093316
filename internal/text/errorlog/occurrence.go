package errorlog

import (
	"fmt"
	"slices"
)

// A sighting is the result of seeking one log's failure in another log.
type occurrence struct {
	found       bool    // the title and the message are there
	similarity  float64 // how nearly, 0 to 1
	sameTest    bool    // the title is there
	sameSite    bool    // the message comes from the same function
	lacksDetail bool    // the message is there, but not the line that completes it
	otherName   bool    // the message is there, but about another module, symbol or file
	otherTest   bool    // the other log has failed tests, but not this one
	objection   string  // why it is another failure all the same
}

func (s *occurrence) object(format string, a alignment) {
	if s.objection == "" {
		s.objection = fmt.Sprintf(format+": %q, not %q", truncate(a.ours, 40), truncate(a.theirs, 40))
	}
}

// seekIn looks for the report's failure among the accepted lines of other.
func (r *Report) seekIn(other *Report, accept func(*line) bool) occurrence {
	f := &r.failure
	s := occurrence{found: r.key[0].kind >= plain}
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
		s.otherName = f.message.namesAsSubject(a.ours) && a.with.namesAsSubject(a.theirs)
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
func (r *Report) checkSurroundings(other *Report, counterpart *line, s *occurrence) {
	f := &r.failure
	theirs := &other.failure
	if f.titles != nil && f.message.isAssertion() {
		return
	}

	if theirs.message == counterpart {
		s.sameSite = f.site != "" && f.site == theirs.site
		switch {
		case f.cause != nil && theirs.cause != nil && r.dispute(f.cause, other).agreement != agrees &&
			other.dispute(theirs.cause, r).agreement != agrees:
			s.object("another cause", alignment{ours: f.cause.body, theirs: theirs.cause.body})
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
			s.found = false
			s.lacksDetail = !other.hasWordsOf(l)
		}
	}

	for _, l := range f.context {
		if a := r.dispute(l, other); a.agreement == conflicts {
			s.object("another test", a)
		}
	}

	if s.objection == "" && r.partsWaysWith(other, counterpart) {
		s.objection = "other errors follow"
	}

	// A compiler's first diagnostic stands for itself.
	if f.titles == nil && (!f.message.located || !f.message.has(subject)) {
		r.checkCauses(other, s)
	}
}

// checkCauses weighs the errors after the first, which is often general or incidental.
func (r *Report) checkCauses(other *Report, s *occurrence) {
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
	case s.objection == "" && !f.message.located && !f.message.has(code) && r.hasErrorBeyond(other) &&
		other.hasErrorBeyond(r):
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
	a := bestAlignment(l, other.lines, func(theirs *line) bool {
		return theirs.kind != frame && (theirs.kind == source) == (l.kind == source)
	})
	if a.agreement == conflicts && slices.ContainsFunc(r.lines, func(ours line) bool {
		return ours.hash == a.with.hash
	}) {
		return alignment{}
	}
	return a
}
