package policy

import (
	"cmp"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// matchTimeout ends a pattern that backtracks without end.
const matchTimeout = 200 * time.Millisecond

// rule is a compiled JavaScript pattern, which ignores case.
type rule struct {
	id, message, source string
	pattern             *regexp2.Regexp
	// slow is set once the pattern has run out of time, so that it costs that only once.
	slow *bool
}

// CheckPattern reports whether a rule's pattern can be used.
func CheckPattern(pattern string) error {
	_, err := regexp2.Compile(pattern, regexp2.ECMAScript|regexp2.IgnoreCase)
	return err
}

func (p *Policy) compile(source string, r CommandRule) (rule, bool) {
	pattern, err := regexp2.Compile(r.Pattern, regexp2.ECMAScript|regexp2.IgnoreCase)
	if r.Pattern == "" {
		p.problem(source, "the rule %s has no pattern", r.name())
		return rule{}, false
	}
	if err != nil {
		p.problem(source, "the pattern of the rule %s is broken: %v", r.name(), err)
		return rule{}, false
	}

	pattern.MatchTimeout = matchTimeout
	return rule{
		id:      r.name(),
		message: cmp.Or(r.Message, "The policy forbids this."),
		source:  source,
		pattern: pattern,
		slow:    new(bool),
	}, true
}

// find returns where a rule first matches text, or -1.
func (p *Policy) find(r rule, text string) int {
	return p.findWhere(r, text, func(int, int) bool { return true })
}

// findWhere is find among the matches that count.
func (p *Policy) findWhere(r rule, text string, counts func(start, end int) bool) int {
	if *r.slow {
		return -1
	}

	match, err := r.pattern.FindStringMatch(text)
	for ; match != nil && err == nil; match, err = r.pattern.FindNextMatch(match) {
		if at, size := match.ByteRange(); counts(at, at+size) {
			return at
		}
	}

	if err != nil {
		*r.slow = true
		p.problem(r.source, "the pattern of the rule %s took more than %v, and was left out: simplify it", r.id,
			matchTimeout)
	}
	return -1
}
