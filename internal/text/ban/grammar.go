package ban

import (
	"slices"
)

// forbidden returns the things that a sentence speaks against.
func (s sentence) forbidden() (found []thing) {
	// Within "never use a instead of b", a comparison means the opposite.
	isNegated := false
	advises := false

	for i := range s {
		if s.isBreak(i - 1) {
			found = append(found, s.condemned(i)...)
		}
		found = append(found, s.idiomAt(i)...)

		switch word := s.at(i); word {
		case ",", "(", ")", "—", "but":
			isNegated = false
		case "use", "run", "call", "prefer", "favor", "favour", "choose", "import", "write", "always":
			advises = advises || !isNegated
		case "never", "not", "don't", "dont", "don'ts", "mustn't", "shouldn't", "avoid", "stop", "longer":
			if s.prohibits(i) {
				found = append(found, s.objectsOf(i+1)...)
				isNegated = true
			} else if word == "not" && advises && !isNegated && s.contrasts(i) {
				found = append(found, s.thingsAt(i+1, usingVerb)...)
			}
		case "no":
			found = append(found, s.ruledOut(i)...)
		case "forbidden", "banned", "prohibited", "disallowed":
			if s.isBreak(i - 1) {
				found = append(found, s.objectsOf(i+1)...)
			} else if s.at(i+1) == "to" && oneOf(s.at(i-1), "is are it's strictly") {
				found = append(found, s.objectsOf(i+2)...)
			}
		case "allowed", "permitted":
			if oneOf(s.at(i-1), "not never aren't") && s.at(i+1) == "to" && s[:i].has("you you're agents") {
				found = append(found, s.objectsOf(i+2)...)
			}
		case "of", "than":
			if (s.at(i-1) == "instead" || s.at(i-1) == "rather") && !isNegated && (advises || s.isBreak(i-2)) {
				found = append(found, s.objectsOf(i+1)...)
			}
		case "over":
			if advises && !isNegated && !oneOf(s.at(i-1), "iterate loop iterating looping map") {
				found = append(found, s.objectsOf(i+1)...)
			}
		}
	}
	return found
}

// contrasts reports whether the "not" at i sets one thing against another, as in "use pnpm, not npm".
func (s sentence) contrasts(i int) bool {
	if oneOf(s.at(i-1), ", ( — and but") {
		return true
	}
	_, followsThing := s.thingAt(i - 1)
	return followsThing
}

// prohibits reports whether the negation at i is an order, and not a description or a condition.
func (s sentence) prohibits(i int) bool {
	start := i
	switch s.at(i) {
	case "not":
		if !oneOf(s.at(i-1), "do must should shall") && !s.says(i-2, "you may") {
			return false
		}
		start--
	case "longer":
		return s.at(i-1) == "no" && s.at(i-2) == "we"
	case "stop":
		return s.at(i+1) == "using"
	case "avoid":
		if oneOf(s.at(i-1), "to not never don't") && s.at(i-2) != "try" {
			return false // a purpose, as in "pin it to avoid `ERESOLVE`"
		}
	case "don'ts":
		return s.isBreak(i - 1) // and not "Dos and don'ts"
	}

	if oneOf(s.at(start-1), "that which who they it will would can could is are why") {
		return false
	}
	for at := start - 1; !s.isBreak(at); at-- {
		if oneOf(s.at(at), "if unless because since") || (s.at(at) == "when" && s.at(at+1) == "you") {
			return false
		}
	}
	return true
}

// objectsOf returns the things that follow a negation, with or without a verb.
func (s sentence) objectsOf(i int) []thing {
	const adverbs = ": ever directly manually blindly hand allow permit tolerate"

	// "Things to avoid: use `x`" is a heading and a piece of advice.
	if s.at(i-1) == "avoid" && s.at(i) == ":" && oneOf(s.at(i+1), "use run call") {
		return nil
	}
	for oneOf(s.at(i), adverbs) || s.says(i, ", ever") || s.says(i-2, ", ever ,") {
		i++
	}
	if s.at(i) == "force-push" || (s.at(i) == "force" && s.at(i+1) == "push") {
		return []thing{{text: "git push --force", verb: runningVerb, start: i, end: i + 1}}
	}

	// Several verbs may share an object, as in "edit or delete".
	action, next := s.verbAt(i)
	actions := []verb{action}
	lastVerb := i
	for oneOf(s.at(next), "or and ,") && next > i {
		lastVerb = next + 1
		if other, end := s.verbAt(lastVerb); end > lastVerb {
			actions = append(actions, other)
		}
		next += 2
	}
	if slices.Contains(actions, editingVerb) {
		actions = []verb{editingVerb} // which covers every change to a file
	}

	var found []thing
	for _, action := range actions {
		found = append(found, s.thingsAt(next, action)...)
	}
	if len(found) > 0 {
		return found
	}
	if found := s.pushAt(i); len(found) > 0 {
		return found
	}
	if found := s.pushAt(lastVerb); len(found) > 0 {
		return found
	}
	return s.meansAt(i)
}

// verbAt returns what a verb does with its object, and where that starts.
func (s sentence) verbAt(i int) (action verb, next int) {
	word := s.at(i)
	switch {
	case oneOf(word, "write writing") && oneOf(s.at(i+1), "to into"):
		return editingVerb, i + 2
	case oneOf(word, "rely relying reach resort") && oneOf(s.at(i+1), "on for to"):
		return usingVerb, i + 2
	case oneOf(word, "use using pass passing do read reading access accessing"):
		return usingVerb, i + 1
	case oneOf(word, "run running execute executing invoke invoking"):
		return runningVerb, i + 1
	case oneOf(word, "call calling add adding write writing introduce introducing leave leaving"):
		return writingVerb, i + 1
	case oneOf(word, "commit committing stage staging"):
		return committingVerb, i + 1
	case s.says(i, "check in"):
		return committingVerb, i + 2
	case oneOf(word, "delete deleting remove removing"):
		return deletingVerb, i + 1
	case s.says(i, "depend on", "import from"):
		return importingVerb, i + 2
	case oneOf(word, "import importing"):
		return importingVerb, i + 1
	case oneOf(word, "edit editing hand-edit modify modifying change changing touch touching alter altering overwrite overwriting"):
		return editingVerb, i + 1
	}
	return usingVerb, i
}

// meansAt returns the means in "never skip the hooks with `--no-verify`" or "never install packages with npm".
func (s sentence) meansAt(start int) []thing {
	deed := s.at(start)
	if !oneOf(deed, "commit push skip bypass disable silence suppress run install") {
		return nil
	}

	i := start + 1
	for !oneOf(s.at(i), "with using via") {
		if s.isBreak(i) || s.at(i) == "" || oneOf(s.at(i), "without unless before until that which") {
			return nil
		}
		i++
	}

	found := slices.DeleteFunc(s.thingsAt(i+1, usingVerb), func(t thing) bool {
		return !looksLikeCommand(t.text) && !isDirective(t.text)
	})
	for n, t := range found {
		if oneOf(deed, "commit push") && isFlag(t.text) {
			found[n].text = "git " + deed + " " + t.text
		}
	}
	return found
}

// ruledOut returns the things after a "no" that opens a clause, unless it only says that they are absent.
func (s sentence) ruledOut(i int) []thing {
	if !oneOf(s.at(i-1), ". : , — >") {
		return nil
	}

	if s.says(i+1, "direct pushes") {
		return s.pushAt(i + 2)
	}

	found := s.thingsAt(i+1, usingVerb)
	if len(found) == 0 {
		return s.pushAt(i + 1)
	}
	for at := found[len(found)-1].end; !s.isBreak(at); at++ {
		if oneOf(s.at(at), "needed required necessary exists exist available yet means") {
			return nil
		}
	}
	return found
}

// forbidsEditingIt reports whether a sentence says "do not edit" of something that was named before.
func (s sentence) forbidsEditingIt() bool {
	for i := range s {
		if oneOf(s.at(i), "never not don't") && oneOf(s.at(i+1), "edit hand-edit modify") && s.prohibits(i) {
			return s.isBreak(i+2) || oneOf(s.at(i+2), "it them directly manually by")
		}
	}
	return false
}

// subjectPaths returns what the latest of some sentences is about, as in "`dist/` is generated".
func subjectPaths(sentences []sentence) []thing {
	for _, s := range slices.Backward(sentences) {
		first := slices.IndexFunc(s, func(w word) bool { return w.isQuoted })
		if first >= 0 && oneOf(s.at(first-1), ". :") && oneOf(s.at(first+1), "is are — :") {
			return []thing{{text: s[first].text, verb: editingVerb, start: first, end: first + 1}}
		}
	}
	return nil
}

// recommended returns the things that a sentence asks for or allows, given those that it forbids.
func (s sentence) recommended(forbidden []thing) (found []thing) {
	advises := false
	for i := range s {
		if slices.ContainsFunc(forbidden, func(t thing) bool { return t.start <= i && i < t.end }) {
			advises = false
			continue
		}
		if oneOf(s.at(i), "use run call prefer always try except via through "+ticks) {
			advises = !oneOf(s.at(i-1), "never not don't")
			continue
		}

		t, ok := s.thingAt(i)
		if !ok {
			continue
		}
		isAllowed := s.at(t.end) == "is" && oneOf(s.at(t.end+1), "fine ok okay allowed")
		if advises || isAllowed || s.at(t.end) == "instead" {
			t.isLastResort = !oneOf(s.at(i-1), "use run call prefer") || oneOf(s.at(t.end), "only sparingly")
			found = append(found, t)
		}
	}
	return found
}
