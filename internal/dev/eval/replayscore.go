package main

import (
	"maps"
	"slices"
	"unicode/utf8"
)

const (
	// Only so many characters at the top of a reply can hold a remedy, and one remedy makes so many useful.
	readCharacters, remedyCharacters = 2000, 600
	charactersPerToken               = 4
)

// repeats counts the sessions that made a mistake which an earlier session had recovered from.
type repeats struct{ made, prevented, answered int }

// scorecard adds up a replay, one session after another.
type scorecard struct {
	classes []class
	// known holds the classes that some earlier session recovered from.
	known   map[string]bool
	repeats map[string]repeats

	sessions, steps, noisySteps  int
	failureReplies, rightReplies int
	characters, usefulCharacters int
}

// scoreReplay takes each session's replies, in the recording's order.
func scoreReplay(r recording, replies [][]reply) figures {
	card := scorecard{classes: r.classes, known: map[string]bool{}, repeats: map[string]repeats{}}
	for i, session := range r.sessions {
		card.add(session, replies[i])
	}
	return card.figures()
}

func (c *scorecard) add(session recordedSession, replies []reply) {
	c.sessions++
	c.steps += len(session.Steps)

	firstTold := c.addReplies(session, replies)
	c.addRepeats(session, firstTold)
	c.addNoise(session, replies)

	for _, step := range session.Steps {
		if step.Recovered && c.isClass(step.Label) {
			c.known[step.Label] = true
		}
	}
}

// addReplies counts the right and the useful text, and returns the reply that first told each class's remedy.
func (c *scorecard) addReplies(session recordedSession, replies []reply) map[string]reply {
	firstTold := map[string]reply{}
	for _, shown := range replies {
		mistake, _ := session.labelAt(shown.step)
		remedies := c.remediesIn(shown.text, session.Project)

		useful := 0
		for _, id := range remedies {
			_, wasTold := firstTold[id]
			if id == mistake || (c.known[id] && !wasTold) {
				useful += remedyCharacters
			}
			if !wasTold {
				firstTold[id] = shown
			}
		}

		length := utf8.RuneCountInString(shown.text)
		c.characters += length
		c.usefulCharacters += min(useful, length)

		if shown.isFailure {
			c.failureReplies++
			if slices.Contains(remedies, mistake) {
				c.rightReplies++
			}
		}
	}
	return firstTold
}

func (c *scorecard) addRepeats(session recordedSession, firstTold map[string]reply) {
	for id := range c.known {
		at := slices.IndexFunc(session.Steps, func(s step) bool { return s.Label == id })
		if at < 0 || session.Steps[at].Echo {
			continue
		}

		count := c.repeats[id]
		count.made++
		if told, wasTold := firstTold[id]; wasTold && told.step <= at {
			count.answered++
			// Text that is sent just before a command arrives with its result, unless the command is refused.
			if told.step < at || told.isStop {
				count.prevented++
			}
		}
		c.repeats[id] = count
	}
}

func (c *scorecard) addNoise(session recordedSession, replies []reply) {
	noisy := map[int]bool{}
	for _, shown := range replies {
		label, isStep := session.labelAt(shown.step)
		if isStep && !shown.isStop && !c.isClass(label) {
			noisy[shown.step] = true
		}
	}
	c.noisySteps += len(noisy)
}

func (s recordedSession) labelAt(step int) (label string, isStep bool) {
	if step == beforeSteps || step == len(s.Steps) {
		return "", false
	}
	return s.Steps[step].Label, true
}

func (c *scorecard) isClass(label string) bool {
	return slices.ContainsFunc(c.classes, func(each class) bool { return each.ID == label })
}

// remediesIn returns the project's classes whose remedy a text holds.
func (c *scorecard) remediesIn(text, project string) (ids []string) {
	characters := []rune(text)
	read := string(characters[:min(len(characters), readCharacters)])
	for _, each := range c.classes {
		if each.Project != project {
			continue
		}
		if holds, _ := each.Remedy.MatchString(read); holds { // only a time limit gives an error, and none is set
			ids = append(ids, each.ID)
		}
	}
	return ids
}

// figures gives NaN for a share of nothing, which 0 would pass off as a result.
func (c *scorecard) figures() figures {
	share := func(part, whole int) float64 { return float64(part) / float64(whole) }

	var all repeats
	sumOverClasses := 0.0
	for _, id := range slices.Sorted(maps.Keys(c.repeats)) {
		count := c.repeats[id]
		all.made += count.made
		all.prevented += count.prevented
		all.answered += count.answered
		sumOverClasses += share(count.answered, count.made)
	}

	return figures{
		{"prevented", share(all.prevented, all.made)},
		{"answered", share(all.answered, all.made)},
		{"class mean", sumOverClasses / float64(len(c.repeats))},
		{"right replies", share(c.rightReplies, c.failureReplies)},
		{"useful", share(c.usefulCharacters, c.characters)},
		{"noisy steps/1000", 1000 * share(c.noisySteps, c.steps)},
		{"tokens/session", share(c.characters, c.sessions) / charactersPerToken},
	}
}
