package search

import (
	"strings"

	"agent-kernel/internal/text/analysis"
)

// cue is a kind of answer that a question can ask for, and a passage can hold.
type cue uint8

const (
	cueTime cue = 1 << iota
	cueNumber
)

// askedCue reads what a question wants from its opening words. They are terms: stemmed, and a stop word ends in an
// underscore.
func askedCue(words []string) cue {
	opening := " " + strings.Join(words[:min(len(words), 4)], " ") + " "
	for _, asks := range []struct {
		words string
		cue   cue
	}{
		{" how_ long ", cueTime | cueNumber},
		{" how_ mani ", cueNumber}, {" how_ much ", cueNumber}, {" how_ old ", cueNumber},
		{" what_ time ", cueTime}, {" what_ date ", cueTime}, {" what_ day ", cueTime},
		{" what_ year ", cueTime}, {" which_ year ", cueTime},
	} {
		if strings.Contains(opening, asks.words) {
			return asks.cue
		}
	}

	if strings.HasPrefix(opening, " when_ ") {
		return cueTime
	}
	return 0
}

func cueOf(t analysis.Token) cue {
	if t.Folded[0] <= '9' {
		return cueNumber
	}

	switch string(t.Folded) {
	case "yesterday", "today", "tonight", "tomorrow", "ago", "last", "next", "recently", "since",
		"morning", "evening", "night",
		"day", "days", "week", "weeks", "weekend", "month", "months", "year", "years", "hour", "hours",
		"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday",
		"january", "february", "march", "april", "june",
		"july", "august", "september", "october", "november", "december":
		return cueTime
	case "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twice",
		"dozen", "hundred", "thousand":
		return cueNumber
	}

	return 0
}

// isLightWord lists words that frame a question or are too general to be its
// subject. A small collection cannot show that by their frequency.
func isLightWord(word string) bool {
	switch word {
	case "all", "another", "anything", "aspect", "aspects", "different", "else", "ever", "every", "kind", "kinds",
		"many", "more", "most", "much", "one", "only", "other", "others", "own", "same", "several", "something",
		"sort", "thing", "things", "type", "types", "various", "way", "ways",

		"across", "after", "again", "along", "already", "around", "before", "between", "down", "far", "like",
		"likely", "long", "now", "off", "often", "out", "over", "since", "still", "through", "throughout",
		"together", "towards", "until", "up", "while", "within", "yet", "may", "must",
		"currently", "recently", "really", "usually", "please", "including",

		"ask", "asked", "describe", "described", "discuss", "discussed", "explain", "mention", "mentioned", "say",
		"talk", "talked", "tell", "think", "know", "summarize", "summarise", "summary",
		"conversation", "conversations", "discussion", "discussions", "remember", "remind",

		"bring", "come", "get", "give", "go", "make", "need", "see", "take", "try", "use", "used", "using", "want",
		"help", "provide":
		return true
	}
	return false
}
