package ban

import (
	"slices"
	"strings"
)

const (
	// crosses and ticks stand for "never" and "use" in front of a thing.
	crosses = "❌ 🚫 ⛔ ✗ ✘"
	ticks   = "✅ ✓ ✔"
)

// idiomAt returns the things that a set phrase forbids, if one starts at i.
func (s sentence) idiomAt(i int) []thing {
	if oneOf(s.at(i), crosses) && s.marksLead() {
		return s.objectsOf(i + 1)
	}

	// Elsewhere in a clause, these words are no order, as in "don't leave `x` as is".
	if !s.isBreak(i-1) && !oneOf(s.at(i-1), "please always must should and so") {
		return nil
	}

	switch {
	case s.says(i, "under no circumstances", "under no circumstance", "on no account", "in no case", "at no point", "at no time"):
		next := i + 3
		for oneOf(s.at(next), ", should must may shall do you we") {
			next++
		}
		return s.objectsOf(next)
	case s.says(i, "stay away from", "keep away from", "steer clear of", "stay clear of", "stay out of", "keep out of"):
		return s.shunnedAt(i + 3)
	case s.says(i, "refrain from", "hands off"):
		return s.shunnedAt(i + 2)
	case oneOf(s.at(i), "leave keep"):
		return s.leftAlone(i + 1)
	case s.at(i) == "replace":
		return s.replaced(i + 1)
	}
	return nil
}

// marksLead reports whether a sentence puts its crosses and ticks before the things that they judge, and not after.
func (s sentence) marksLead() bool {
	first := slices.IndexFunc(s, func(w word) bool { return oneOf(w.lower, crosses) || oneOf(w.lower, ticks) })
	return s.isBreak(first - 1)
}

func (s sentence) shunnedAt(i int) []thing {
	if found := s.thingsAt(i, shunningVerb); len(found) > 0 {
		return found
	}
	return s.objectsOf(i)
}

// leftAlone returns the things in "leave X alone".
func (s sentence) leftAlone(i int) []thing {
	found := s.listAt(s.afterContents(i))
	if len(found) == 0 {
		return nil
	}

	at := found[len(found)-1].end
	if oneOf(s.at(at), harmlessNouns) {
		at++
	}
	switch {
	case oneOf(s.at(at), "alone untouched unchanged unmodified as-is"):
		return s.qualify(found, editingVerb, at+1)
	case s.says(at, "as is"):
		return s.qualify(found, editingVerb, at+2)
	}
	return nil
}

// replaced returns X in "replace X with Y". Both must be calls or commands: any other X may be a placeholder to fill in.
func (s sentence) replaced(i int) []thing {
	old, ok := s.thingAt(i)
	if !ok || !oneOf(s.at(old.end), "with by") {
		return nil
	}
	better, ok := s.thingAt(old.end + 1)
	if !ok {
		return nil
	}

	for _, t := range []thing{old, better} {
		if !strings.HasSuffix(t.text, ")") && !looksLikeCommand(t.text) {
			return nil
		}
	}
	return s.qualify([]thing{old}, usingVerb, better.end)
}

// pushAt returns the command that "push directly to main" speaks of.
func (s sentence) pushAt(i int) []thing {
	if !oneOf(s.at(i), "push pushing pushes") {
		return nil
	}

	at := i + 1
	for oneOf(s.at(at), "directly straight changes commits code anything or commit merge") {
		at++
	}
	if !oneOf(s.at(at), "to into onto on") {
		return nil
	}

	var found []thing
	for at++; at < len(s); at++ {
		if oneOf(s.at(at), "the or and , /") {
			continue
		}

		branch := strings.TrimPrefix(s[at].text, "origin/")
		isNamedBranch := s[at].isQuoted && oneOf(s.at(at+1), "branch branches")
		if !isNamedBranch && !oneOf(branch, sharedBranches) {
			break
		}
		found = append(found, thing{text: "git push origin " + branch, verb: runningVerb, start: at, end: at + 1})
	}
	return found
}

// nameReferents puts the quoted thing in the place of "the former" and "the latter".
func nameReferents(words []word) []word {
	var named, quoted []word
	for _, w := range words {
		if w.isQuoted {
			quoted = append(quoted, w)
		}

		last := len(named) - 1
		switch refers := len(quoted) >= 2 && sentence(named).at(last) == "the"; {
		case refers && w.lower == "former":
			named[last] = quoted[len(quoted)-2]
		case refers && w.lower == "latter":
			named[last] = quoted[len(quoted)-1]
		default:
			named = append(named, w)
		}
	}
	return named
}
