package ban

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A word is a word of a rule, a mark of punctuation, or all that stands between backquotes.
type word struct {
	text string
	// lower is the word in small letters, and "" for a quoted one, which is never grammar.
	lower    string
	isQuoted bool
}

// A sentence is words without the mark that ends them.
type sentence []word

// at returns a word in small letters. It is "" for a quoted one, and "." beyond either end.
func (s sentence) at(i int) string {
	if i < 0 || i >= len(s) {
		return "."
	}
	return s[i].lower
}

func (s sentence) isBreak(i int) bool { return oneOf(s.at(i), ". , : ( ) — > | "+crosses+" "+ticks) }

// says reports whether one of some phrases starts at a word.
func (s sentence) says(i int, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		at := i
		for word := range strings.SplitSeq(phrase, " ") {
			if s.at(at) != word {
				return false
			}
			at++
		}
		return true
	})
}

func (s sentence) has(words string) bool {
	return slices.ContainsFunc(s, func(w word) bool { return oneOf(w.lower, words) })
}

// sentencesOf splits a rule. Examples in fences are left out, and each item of a list under "Never:" or the like gets
// those words in front.
func sentencesOf(text string) (sentences []sentence) {
	var leadIn sentence
	for _, item := range itemsOf(text) {
		own := splitSentences(nameReferents(wordsOf(item.text)))
		if len(own) == 0 {
			continue
		}

		if !item.isBullet {
			leadIn = leadInOf(own[len(own)-1])
		} else if leadIn != nil {
			own[0] = append(append(sentence{}, leadIn...), own[0]...)
		}
		sentences = append(sentences, own...)
	}
	return sentences
}

// leadInOf returns the last clause of a sentence that ends in a colon, or nil.
func leadInOf(s sentence) sentence {
	end := len(s) - 1
	if s.at(end) != ":" {
		return nil
	}

	start := end
	for !s.isBreak(start - 1) {
		start--
	}
	return s[start:]
}

// An item is a paragraph or an item of a list, with its wrapped lines joined.
type item struct {
	text     string
	isBullet bool
}

func itemsOf(text string) (items []item) {
	inFence := false
	continues := false

	// An imported list starts on its heading's line.
	for line := range strings.Lines(strings.Replace(text, ": - ", ":\n- ", 1)) {
		line = strings.TrimSpace(line)
		marker, rest, _ := strings.Cut(line, " ")
		isFence := strings.HasPrefix(line, "~~~") || strings.Count(line, "```") == 1
		isBullet := oneOf(marker, "- * + •") || (marker != "." && strings.TrimLeft(marker, "0123456789") == ".")

		switch {
		case isFence:
			inFence = !inFence
			continues = false
		case inFence || line == "":
			continues = false
		case isBullet:
			items = append(items, item{rest, true})
			continues = true
		case continues && !startsSentence(line):
			items[len(items)-1].text += " " + line
		default:
			items = append(items, item{text: line})
			continues = true
		}
	}
	return items
}

// startsSentence tells a line that is a rule of its own, after one without a full stop, from a wrapped one.
func startsSentence(line string) bool {
	first, _, _ := strings.Cut(line, " ")
	return line[0] == '|' || oneOf(first, "Use Run Prefer Always Never Avoid No Do Don't "+crosses+" "+ticks)
}

func splitSentences(words []word) (sentences []sentence) {
	start := 0
	for i := 0; i <= len(words); i++ {
		if i < len(words) && !oneOf(words[i].lower, ". ; ! ?") {
			continue
		}
		if i > start {
			sentences = append(sentences, words[start:i:i])
		}
		start = i + 1
	}
	return sentences
}

func wordsOf(text string) []word {
	words := make([]word, 0, len(text)/4)
	for text != "" {
		prose, rest, _ := strings.Cut(text, "`")
		for field := range strings.FieldsSeq(prose) {
			words = appendField(words, field)
		}

		quoted, rest, closed := strings.Cut(strings.TrimLeft(rest, "`"), "`")
		if !closed {
			text = quoted
			continue
		}
		words = append(words, word{text: strings.TrimSpace(quoted), isQuoted: true})
		text = strings.TrimLeft(rest, "`")
	}
	return words
}

// appendField adds a run of characters as a word and the punctuation around it.
func appendField(words []word, field string) []word {
	const decoration = `*"“”‘`

	if first, size := utf8.DecodeRuneInString(field); size > 1 && oneOf(string(first), crosses+" "+ticks) {
		const emojiStyle = "\ufe0f"
		words = append(words, word{text: string(first), lower: string(first)})
		return appendField(words, strings.TrimPrefix(field[size:], emojiStyle))
	}
	if before, after, found := strings.Cut(field, "—"); found {
		words = append(appendField(words, before), word{text: "—", lower: "—"})
		return appendField(words, after)
	}
	if first, rest, found := strings.Cut(field, "/"); found && oneOf(first, packageManagers) && rest != "" {
		words = append(appendField(words, first), word{text: "/", lower: "/"}) // npm/yarn is a list, and no path
		return appendField(words, rest)
	}
	if oneOf(field, "- -- – → ->") {
		return append(words, word{text: "—", lower: "—"})
	}

	field = strings.TrimLeft(field, decoration)
	if rest, found := strings.CutPrefix(field, "("); found {
		words = append(words, word{text: "(", lower: "("})
		field = strings.TrimLeft(rest, decoration)
	}

	core := field
	for core != "" && !oneOf(core, "e.g. i.e.") {
		last, size := utf8.DecodeLastRuneInString(core)
		closesOwn := last == ')' && strings.Count(core, "(") >= strings.Count(core, ")")
		if closesOwn || !strings.ContainsRune(decoration+".,;:!?)", last) {
			break
		}
		core = core[:len(core)-size]
	}
	marks := field[len(core):]

	if len(core) > 2 && core[0] == '\'' || strings.HasSuffix(core, "'") {
		core = strings.Trim(core, "'")
	}
	if core != "" {
		words = append(words, word{text: core, lower: strings.ToLower(strings.ReplaceAll(core, "’", "'"))})
	}
	for _, mark := range marks {
		if !strings.ContainsRune(decoration, mark) {
			words = append(words, word{text: string(mark), lower: string(mark)})
		}
	}
	return words
}
