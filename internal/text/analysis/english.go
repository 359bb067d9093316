package analysis

import "strings"

// withSuffix takes in what belongs to a word although it is not a letter: the
// signs of C++ and C#, and an apostrophe's ending. It returns the word to index
// and how many bytes of rest it took.
func withSuffix(word, rest string) (string, int) {
	if rest == "" || rest[0] == ' ' {
		return word, 0
	}

	if len(word) == 1 {
		switch letter := word[0] | 0x20; {
		case (letter == 'c' || letter == 'g') && strings.HasPrefix(rest, "++"):
			return word + "pp", 2
		case (letter == 'c' || letter == 'f') && rest[0] == '#':
			return word + "sharp", 1
		}
	}

	ending, ok := strings.CutPrefix(rest, "'")
	if !ok {
		ending, ok = strings.CutPrefix(rest, "’")
		if !ok {
			return word, 0
		}
	}

	for _, short := range [...]string{"s", "t", "d", "m", "ll", "re", "ve"} {
		if len(ending) < len(short) || !strings.EqualFold(ending[:len(short)], short) {
			continue
		}
		if next, _ := classAt(ending, len(short)); next.startsRun() {
			continue
		}
		if short == "t" {
			word += short // "can't" is "cant", not "can"
		}

		return word, len(rest) - len(ending) + len(short)
	}

	return word, 0
}

// isStopWord lists English function words. Words that programmers search for
// (go, make, get, set, new, null, before, after) are left out on purpose.
func isStopWord(word []byte) bool {
	switch string(word) {
	case "a", "about", "also", "am", "an", "and", "any", "are", "arent", "as", "at",
		"be", "because", "been", "being", "both", "but", "by",
		"can", "cannot", "cant", "could", "couldnt",
		"did", "didnt", "do", "does", "doesnt", "doing", "dont", "during",
		"each", "for", "from",
		"had", "hadnt", "has", "hasnt", "have", "havent", "having",
		"he", "her", "here", "hers", "herself", "him", "himself", "his", "how",
		"i", "if", "in", "into", "is", "isnt", "it", "its", "itself", "just",
		"me", "might", "my", "myself", "nor", "not",
		"of", "on", "or", "our", "ours", "ourselves",
		"shall", "she", "should", "shouldnt", "so", "some", "such",
		"than", "that", "the", "their", "theirs", "them", "themselves", "then", "there",
		"these", "they", "this", "those", "to", "too", "us", "very",
		"was", "wasnt", "we", "were", "werent", "what", "when", "where", "whether", "which",
		"who", "whom", "whose", "why", "will", "with", "wont", "would", "wouldnt",
		"you", "your", "yours", "yourself":
		return true
	}
	return false
}

// regularForm maps the irregular forms that a stemmer cannot reach to their
// base word, and returns "" for any other word. Forms that are as often another
// word (left, saw, bit, rose) are left alone.
func regularForm(word []byte) string {
	switch string(word) {
	case "ate", "eaten":
		return "eat"
	case "became":
		return "become"
	case "began", "begun":
		return "begin"
	case "bought":
		return "buy"
	case "broke", "broken":
		return "break"
	case "brought":
		return "bring"
	case "built":
		return "build"
	case "came":
		return "come"
	case "caught":
		return "catch"
	case "children":
		return "child"
	case "chose", "chosen":
		return "choose"
	case "dealt":
		return "deal"
	case "drank", "drunk":
		return "drink"
	case "drew", "drawn":
		return "draw"
	case "drove", "driven":
		return "drive"
	case "fed":
		return "feed"
	case "feet":
		return "foot"
	case "fell", "fallen":
		return "fall"
	case "felt":
		return "feel"
	case "flew", "flown":
		return "fly"
	case "forgot", "forgotten":
		return "forget"
	case "fought":
		return "fight"
	case "found":
		return "find"
	case "froze", "frozen":
		return "freeze"
	case "gave", "given":
		return "give"
	case "got", "gotten":
		return "get"
	case "grew", "grown":
		return "grow"
	case "heard":
		return "hear"
	case "held":
		return "hold"
	case "hid", "hidden":
		return "hide"
	case "hung":
		return "hang"
	case "indices":
		return "index"
	case "kept":
		return "keep"
	case "knew", "known":
		return "know"
	case "learnt":
		return "learn"
	case "lost":
		return "lose"
	case "made":
		return "make"
	case "matrices":
		return "matrix"
	case "meant":
		return "mean"
	case "men":
		return "man"
	case "met":
		return "meet"
	case "mice":
		return "mouse"
	case "overrode", "overridden":
		return "override"
	case "overwrote", "overwritten":
		return "overwrite"
	case "paid":
		return "pay"
	case "ran":
		return "run"
	case "rebuilt":
		return "rebuild"
	case "rewrote", "rewritten":
		return "rewrite"
	case "rode", "ridden":
		return "ride"
	case "said":
		return "say"
	case "sang", "sung":
		return "sing"
	case "seen":
		return "see"
	case "sent":
		return "send"
	case "shown":
		return "show"
	case "slept":
		return "sleep"
	case "sold":
		return "sell"
	case "spent":
		return "spend"
	case "spoke", "spoken":
		return "speak"
	case "stole", "stolen":
		return "steal"
	case "stood":
		return "stand"
	case "swam":
		return "swim"
	case "taught":
		return "teach"
	case "teeth":
		return "tooth"
	case "thought":
		return "think"
	case "threw", "thrown":
		return "throw"
	case "told":
		return "tell"
	case "took", "taken":
		return "take"
	case "understood":
		return "understand"
	case "went", "gone", "goes":
		return "go"
	case "woke", "woken":
		return "wake"
	case "women":
		return "woman"
	case "won":
		return "win"
	case "wore", "worn":
		return "wear"
	case "wrote", "written":
		return "write"
	}
	return ""
}
