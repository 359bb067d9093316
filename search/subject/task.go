package subject

import (
	"slices"
	"strings"
)

// OfTask returns the subjects that a task's words speak of, and those of the files that it names.
func OfTask(text string) Set {
	subjects := ofText(text)
	for _, file := range pathsIn(text) {
		subjects |= OfFile(file)
	}
	return subjects
}

// IsSmallTalk reports whether a prompt asks for no work: it only steers the conversation, by thanking, agreeing,
// objecting or asking about what was just said, or it is a short remark on the speaker's own life.
func IsSmallTalk(prompt string) bool {
	words := wordsOf(prompt)
	return !slices.ContainsFunc(words, func(word string) bool { return !IsTalkWord(word) }) || isRemark(prompt, words)
}

func isRemark(prompt string, words []string) bool {
	const longestRemark = 12

	if len(words) > longestRemark || strings.ContainsAny(prompt, "`_/(") || len(pathsIn(prompt)) > 0 {
		return false
	}
	if slices.ContainsFunc(words, func(word string) bool {
		isVerb := verbs()[word] && word != "test" // which is more often a noun
		return isVerb || workWords()[word] || ofWord(word).Has(Work)
	}) {
		return false
	}

	opening := strings.Join(words[:min(len(words), 2)], " ")
	return slices.Contains([]string{"what a", "that was", "it was"}, opening) ||
		slices.Contains([]string{"my", "sorry", "i'm", "lol", "haha", "ugh", "phew"}, words[0])
}

// workWords ask for something, or say that it does not work.
var workWords = wordSet(`need needs want please can could how why where not doesn't isn't won't can't fail fails failed
	failing broken broke wrong missing hangs stuck getting seeing meant trying working`)

// IsTalkWord reports whether a word, in lower case, belongs to any conversation with an assistant.
func IsTalkWord(word string) bool { return talkWords()[word] }

var talkWords = wordSet(`
	a an the this that these those it its there here what which who why how when where
	i i'm i'll i've i'd me my we we're we'll us our you you're you'll you've your they them
	am is are was were be been being do does did done doing have has had can could would should will shall may might
	isn't aren't wasn't don't doesn't didn't can't won't wouldn't couldn't let lets
	and or but so if then than as of to in on at by for from with without about into up out off over not no nope yes
	all any some more most less much many very too quite just only also still yet again now later soon already really
	actually maybe perhaps probably exactly instead else other another same both each one two three five ten few bit
	first second third last next previous earlier before after far rest
	hi hello hey morning afternoon evening night bye goodbye thanks thank thx cheers please sorry welcome
	ok okay yeah yep yup sure fine good great nice cool perfect awesome excellent lovely right correct wrong bad better
	best lgtm hmm hm huh oh ah oops wow well alright agreed agree never mind nevermind lot
	go going goes ahead continue proceed carry keep resume start stop wait hold pause finish finished try retry redo undo
	repeat skip come back get got take leave move hang give show tell say said ask mean means meant think thought know
	see look looks looking sound sounds seem seems make makes sense understand explain clarify elaborate summarize
	summarise summary recap choose chose chosen pick picked prefer like want need happen happened happening help
	work works worked working
	thing things something anything everything nothing stuff way part point idea plan approach option options step steps
	question answer reason example detail details terms words simple simpler simply shorter briefly clear progress
	status function line code job time moment minute minutes sec seconds hour while today tomorrow lunch break`)
