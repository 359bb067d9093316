package search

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
