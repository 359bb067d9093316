package ban

import "strings"

const verdicts = "forbidden banned prohibited disallowed deprecated discouraged"

// condemned returns the subjects of "X is forbidden" and "X must not be used".
func (s sentence) condemned(i int) []thing {
	if !s[i:].has(verdicts + " allowed permitted be limits off-limits read-only appear") {
		return nil
	}

	doing := usingVerb
	if s.at(i) == "use" && s.at(i+1) == "of" {
		i += 2
	} else if strings.HasSuffix(s.at(i), "ing") {
		doing, i = s.verbAt(i)
	}

	start := s.afterContents(i)
	found := s.listAt(start)
	if len(found) == 0 {
		return nil
	}
	at := found[len(found)-1].end
	if oneOf(s.at(at), harmlessNouns) {
		at++
	}

	action, next, ok := s.verdictAt(at)
	if !ok {
		action, next, ok = s.verdictAt(s.secondPredicate(at))
	}
	if !ok {
		return nil
	}
	if action == usingVerb {
		action = doing
	}
	return s.qualify(found, action, next)
}

// secondPredicate returns where "must" is in "is generated and must not be edited", or else i.
func (s sentence) secondPredicate(i int) int {
	if !oneOf(s.at(i), "is are") {
		return i
	}

	for at := i + 1; at < len(s) && !oneOf(s.at(at), "that which when where if because"); at++ {
		if s.at(at) == "and" {
			return at + 1
		}
	}
	return i
}

// verdictAt reads a predicate that forbids its subject. It returns what must not be done, and where the predicate ends.
func (s sentence) verdictAt(i int) (action verb, next int, ok bool) {
	switch word := s.at(i); {
	case oneOf(word, "must should shall may is are") && oneOf(s.at(i+1), "not never"):
		return s.deniedAt(i + 2)
	case oneOf(word, "mustn't shouldn't isn't aren't"):
		return s.deniedAt(i + 1)
	case oneOf(word, "must should") && s.says(i+1, "be avoided"):
		return usingVerb, i + 3, true
	case !oneOf(word, "is are"):
		return usingVerb, i, false
	}

	i++
	if oneOf(s.at(i), "strictly now also completely") {
		i++
	}
	switch {
	case s.says(i, "off limits"):
		return shunningVerb, i + 2, true
	case s.at(i) == "off-limits":
		return shunningVerb, i + 1, true
	case s.at(i) == "read-only":
		return editingVerb, i + 1, true
	}
	return usingVerb, i + 1, oneOf(s.at(i), verdicts)
}

// deniedAt is verdictAt for the words after "must not" or "is not".
func (s sentence) deniedAt(i int) (action verb, next int, ok bool) {
	if oneOf(s.at(i), "allowed permitted appear") {
		return usingVerb, i + 1, true
	}
	if s.at(i) == "to" {
		i++
	}
	if s.at(i) != "be" {
		return usingVerb, i, false
	}

	i++
	if oneOf(s.at(i), "manually directly") {
		i++
	}
	action, ok = participles[s.at(i)]
	return action, i + 1, ok
}

var participles = map[string]verb{
	"used": usingVerb, "called": usingVerb,
	"run": runningVerb, "executed": runningVerb, "invoked": runningVerb,
	"edited": editingVerb, "hand-edited": editingVerb, "modified": editingVerb, "changed": editingVerb,
	"touched": editingVerb, "overwritten": editingVerb,
	"imported": importingVerb,
	"deleted":  deletingVerb, "removed": deletingVerb,
	"committed": committingVerb,
}
