package errorlog

import (
	"fmt"
	"slices"
)

// Match is the verdict on one stored failure.
type Match struct {
	Same  bool    // the same failure, not merely a related one
	Score float64 // 0 to 1, for ordering candidates
	Why   string  // a short phrase that explains the verdict
}

const (
	// A message of fewer words and no subject could come from many failures, so its surroundings must agree too.
	distinctiveWords = 5
	enoughCoverage   = 0.5
	// A log that holds this much of another shows its failure even if the first lines are worded differently.
	nearlyAll = 0.85
)

// Compare decides whether query shows the same failure as stored.
func Compare(query, stored *Report) Match {
	if len(query.key) == 0 || len(stored.key) == 0 {
		if signature := query.Signature(); signature != "" && signature == stored.Signature() {
			return Match{Same: true, Score: 1, Why: "same signature"}
		}
		return Match{Why: "nothing in common"}
	}
	// Either log may have other errors before the one that matters, so each is sought in the other.
	coverage := stored.coverageIn(query)
	forward := stored.seekIn(query, func(l *line) bool { return l.kind >= summary })
	backward := query.seekIn(stored, func(l *line) bool { return l.kind >= complaint || slices.Contains(stored.key, l) })
	match := Match{Score: 0.35*forward.similarity + 0.25*backward.similarity + 0.4*coverage}
	objection := forward.objection
	if objection == "" && !forward.found {
		objection = backward.objection
	}
	switch {
	case len(query.key) == len(stored.key) && forward.similarity == 1 && query.Signature() == stored.Signature():
		match.Same, match.Why = true, "same signature"
	case forward.found && forward.objection == "" && (stored.isDistinctive() || coverage >= enoughCoverage):
		match.Same, match.Why = true, "has the stored error"
	case backward.found && backward.objection == "" && query.mayStandFor(stored):
		match.Same, match.Why = true, "is part of the stored error"
	case objection != "":
		match.Why = objection
	case coverage >= nearlyAll && len(stored.lines) > 2 && stored.key[0].kind >= plain:
		match.Same, match.Why = true, "has nearly all of the stored log"
	case match.Score == 0:
		match.Why = "nothing in common"
	default:
		match.Why = "shares some words"
	}
	return match
}

// A sighting is the result of seeking one log's failure in another log.
type sighting struct {
	found      bool    // the title and the message are there
	similarity float64 // how nearly, 0 to 1
	objection  string  // why it is another failure all the same
}

func (s *sighting) object(format string, a alignment) {
	if s.objection == "" {
		s.objection = fmt.Sprintf(format+": %q, %q", truncate(a.ours, 40), truncate(a.theirs, 40))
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
			if other.failure.titles != nil {
				s.objection = "another test"
			}
		}
	}
	if f.message == nil {
		s.similarity /= float64(len(f.titles))
		return s
	}
	a := bestAlignment(f.message, other.lines, accept)
	s.similarity = (s.similarity + a.similarity) / float64(len(f.titles)+1)
	switch {
	case a.agreement == agrees:
	case a.agreement == conflicts && f.titles != nil && f.message.traits&expectation != 0:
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
	if f.titles != nil && f.message.traits&expectation != 0 {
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
	for _, l := range f.details {
		if a := r.dispute(l, other); a.agreement == conflicts {
			s.object("another subject", a)
		}
	}
	if f.titles != nil {
		return
	}
	if f.message.traits&expectation != 0 {
		for _, l := range f.context {
			if a := r.dispute(l, other); a.agreement == conflicts {
				s.object("another test", a)
			}
		}
	}
	// A general first error is often followed by its cause.
	confirmed, disputed := 0, []alignment(nil)
	if f.message.has(subject) {
		confirmed++
	}
	for _, l := range f.others[:min(len(f.others), maxDetails)] {
		switch a := r.dispute(l, other); {
		case a.agreement == agrees && l.has(subject):
			confirmed++
		case a.agreement == conflicts && (!f.message.has(subject) || align(l, f.message).agreement == unrelated):
			disputed = append(disputed, a)
		}
	}
	if len(disputed) > 0 && len(disputed) >= confirmed {
		s.object("another cause", disputed[0])
	}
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
	return m.kind >= complaint && m.traits&expectation == 0 && !m.introduces() && (m.has(subject) || len(m.words) >= distinctiveWords)
}

// mayStandFor reports whether the query, whose failure was found in stored, says enough to be that failure.
func (r *Report) mayStandFor(stored *Report) bool {
	if len(r.lines) == 1 {
		l := &r.lines[0]
		return len(l.words) > 1 || l.kind == title
	}
	return r.isDistinctive() && r.key[0].kind >= message || r.coverageIn(stored) >= nearlyAll
}

// coverageIn returns the share of the report, from just above its failure on, that other has too. It counts words
// and pairs of neighbouring words, and errors more than stack frames.
func (r *Report) coverageIn(other *Report) float64 {
	const window = 40
	other.phrasesOnce.Do(func() {
		other.phrases = make(map[uint64]struct{})
		for i := range other.lines {
			for phrase := range other.lines[i].phrases {
				other.phrases[phrase] = struct{}{}
			}
		}
	})
	first := 0
	for &r.lines[first] != r.key[0] {
		first++
	}
	var shared, total float64
	for i := max(0, first-2); i < min(len(r.lines), first+window); i++ {
		l := &r.lines[i]
		have, all := 0, 0
		for phrase := range l.phrases {
			all++
			if _, ok := other.phrases[phrase]; ok {
				have++
			}
		}
		if all > 0 {
			weight := l.weight() * float64(min(all, 12))
			shared += weight * float64(have) / float64(all)
			total += weight
		}
	}
	return shared / total
}

// phrases yields a hash for each word of the line, each pair of neighbours, and the file it names.
func (l *line) phrases(yield func(uint64) bool) {
	for i, w := range l.words {
		if !yield(w.hash) || i > 0 && !yield(chain(l.words[i-1].hash, w.hash)) {
			return
		}
	}
	if l.place != 0 {
		yield(l.place)
	}
}

func (l *line) weight() float64 {
	switch {
	case l.kind >= complaint:
		return 1
	case l.kind >= plain:
		return 0.6
	}
	return 0.15
}
