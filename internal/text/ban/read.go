package ban

import (
	"slices"
	"strings"
)

// A Rule is what a rule's words say about commands and code.
type Rule struct {
	// Bans are in the order of the text.
	Bans   []Ban
	limits map[Ban]limit
	// advisedCommands are those that the rule asks for, as words.
	advisedCommands [][]string
}

// maxBans keeps a whole document that was saved as one rule from flooding the index.
const maxBans = 32

// Read finds what a rule forbids.
func Read(text string) (rule Rule) {
	if !mayForbid(text) {
		return rule
	}
	sentences := sentencesOf(text)

	var advised []thing
	var forbidden []thing
	for i, s := range sentences {
		found := s.forbidden()
		if len(found) == 0 && s.forbidsEditingIt() {
			found = subjectPaths(sentences[max(i-1, 0) : i+1])
		}
		for _, t := range found {
			if strings.HasPrefix(t.text, ".") && !t.verb.isAboutFiles() && s.has("extension extensions suffix") {
				continue // the end of a file's name, and no method
			}
			t.limit = s.limitOn(t, sentences[0])
			forbidden = append(forbidden, t)
		}
		advised = append(advised, s.recommended(found)...)
	}

	for _, t := range forbidden {
		// "Use `x` for this. Never use `x` for that." draws a line that no pattern can.
		isAlsoAdvised := slices.ContainsFunc(advised, func(other thing) bool {
			return other.text == t.text && (t.isNarrowed || !other.isLastResort)
		})
		if b, ok := t.ban(); ok && !isAlsoAdvised {
			rule.add(b, t.limit)
		}
	}

	for _, other := range advised {
		if len(rule.Bans) > 0 && couldBeCommand(other.text) && commandText(other.text) != "" {
			rule.advisedCommands = append(rule.advisedCommands, strings.Fields(commandText(other.text)))
		}
	}
	return rule
}

// mayForbid spares most of a large import the reading, by looking for the words with which every ban is said.
func mayForbid(text string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), notLetter) {
		switch word {
		case "never", "not", "no", "don", "dont", "mustn", "shouldn", "avoid", "stop", "instead", "rather", "over",
			"forbidden", "banned", "prohibited", "disallowed", "deprecated", "discouraged", "isn", "aren", "avoided",
			"away", "clear", "stay", "keep", "refrain", "off", "leave", "replace", "only":
			return true
		}
	}
	return strings.ContainsAny(text, strings.ReplaceAll(crosses, " ", ""))
}

func (r *Rule) add(b Ban, l limit) {
	if slices.Contains(r.Bans, b) || len(r.Bans) == maxBans {
		return
	}
	if r.limits == nil {
		r.limits = map[Ban]limit{}
	}

	r.Bans = append(r.Bans, b)
	r.limits[b] = l
}
