package subject

import "slices"

// OfTask returns the subjects that a task's words speak of, and those of the files that it names.
func OfTask(text string) Set {
	subjects := ofText(text)
	for _, file := range pathsIn(text) {
		subjects |= OfFile(file)
	}
	return subjects
}

// IsSmallTalk reports whether a prompt only steers the conversation: it thanks, agrees, objects or asks about what
// was just said, and names nothing that a rule could be about.
func IsSmallTalk(prompt string) bool {
	return !slices.ContainsFunc(wordsOf(prompt), func(word string) bool { return !IsTalkWord(word) })
}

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
