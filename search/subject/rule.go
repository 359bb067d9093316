package subject

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Rule is what a rule's text says of itself.
type Rule struct {
	// About holds the rule's languages, and the areas that it is chiefly about. A rule with neither is general.
	About Set
	// Mentions holds every subject that it speaks of.
	Mentions Set
	// Force is 1 for a plain order or ban, less for an instruction, and 0 for a description.
	Force float64
	// IsRoutine is set for a rule on how to build, format or check, which every task needs and none in particular.
	IsRoutine bool
	// IsCommand is set for one that is only a command and what it does.
	IsCommand bool
	// IsSpecific is set if it has a name, a path or code. A model could guess the others, such as "keep it simple".
	IsSpecific bool
	// Heading is what stands before the rule's own words, such as "Billing > Refunds".
	Heading string
	// Paths are the files and folders that it names.
	Paths []string
}

// The forces between an order and a description.
const instruction, unknownForce = .8, .6

// ReadRule reads a rule. One that came from a guidance file may start with its headings, as in "Tests > Style: ...".
func ReadRule(text string) Rule {
	heading, body := splitHeading(text)
	inHeading := ofText(heading)
	words, paths := wordsOf(body), pathsIn(body)

	inBody := ofParts(body, words, paths)
	if unlabelled := withoutFenceLabels(body); unlabelled != body {
		inBody = ofText(unlabelled)
	}

	rule := Rule{
		About:      inHeading & (Languages | Areas),
		Mentions:   inHeading | inBody,
		Force:      forceOf(body, words),
		IsCommand:  startsWithCommand(body),
		IsSpecific: hasName(body),
		Heading:    heading,
		Paths:      paths,
	}
	if !rule.About.Has(Languages) {
		rule.About |= inBody & Languages
	}
	if !rule.About.Has(Areas) && inBody.Has(Areas) {
		rule.About |= chiefAreas(words) & inBody
	}

	opening := slices.Concat(wordsOf(heading), words[:min(len(words), 2)])
	rule.IsRoutine = rule.IsCommand || slices.ContainsFunc(opening, func(word string) bool { return routineWords()[word] })
	return rule
}

var routineWords = wordSet("run running lint linting formatting build building command commands verification verify")

// splitHeading parts a rule's text from the headings before it, if it has any.
func splitHeading(text string) (heading, body string) {
	const longestHeading, mostWords = 160, 8

	for i := range min(len(text)-1, longestHeading) {
		if text[i] == '\n' {
			break
		}
		if text[i] != ':' || (text[i+1] != ' ' && text[i+1] != '\n') {
			continue
		}

		heading = text[:i]
		isShort := len(strings.Fields(heading)) <= mostWords && !strings.Contains(heading, "`")
		if strings.Contains(heading, " > ") || (isShort && forceOf(heading, wordsOf(heading)) < 1) {
			return heading, text[i+2:]
		}
		break
	}
	return "", text
}

// withoutFenceLabels keeps a block of commands from passing for a rule on shell scripts.
func withoutFenceLabels(body string) string { return strings.ReplaceAll(body, "```bash", "```") }

// chiefAreas returns the areas that a text keeps to, rather than mentions in passing.
func chiefAreas(words []string) (areas Set) {
	const wordsPerMention = 20

	mentions := map[Set]int{}
	for _, word := range words {
		for rest := ofWord(word) & Areas; rest != 0; rest &= rest - 1 {
			mentions[rest&-rest]++ // the lowest subject that is left
		}
	}

	for area, count := range mentions {
		if count*wordsPerMention >= len(words) {
			areas |= area
		}
	}
	return areas
}

func forceOf(body string, words []string) float64 {
	for i, word := range words {
		if orderWords()[word] || (i > 0 && isOrderPair(words[i-1], word)) || (i == 0 && word == "no") {
			return 1
		}
	}

	if slices.Contains(words[:min(len(words), 4)], "use") { // "We use tabs" only looks like a description
		return instruction
	}

	isBreak := func(r rune) bool { return r == '.' || r == ';' || r == ':' || r == ',' || r == '—' || r == '\n' }
	for clause := range strings.FieldsFuncSeq(withoutCode(body), isBreak) {
		if opening := wordsOf(clause); len(opening) > 0 && verbs()[opening[0]] {
			return instruction
		}
	}

	if !isEnglish(body, words) || mayOpenWithVerb(body, words) {
		return unknownForce
	}
	return 0
}

func isOrderPair(first, second string) bool {
	switch [2]string{first, second} {
	case [2]string{"do", "not"}, [2]string{"instead", "of"}, [2]string{"rather", "than"}, [2]string{"needs", "to"},
		[2]string{"need", "to"}:
		return true
	}
	return false
}

// mayOpenWithVerb is true of "Carry a currency with each amount", whose verb no list could be sure to have.
func mayOpenWithVerb(body string, words []string) bool {
	opening, _, _ := strings.Cut(strings.TrimLeft(body, "-* "), " ")
	isPlain := !strings.ContainsFunc(opening, func(r rune) bool { return !unicode.IsLetter(r) })
	if !isPlain || len(words) < 3 || strings.HasSuffix(words[0], "s") || strings.HasSuffix(words[0], "ing") {
		return false
	}

	isStatement := slices.ContainsFunc(words[:min(len(words), 5)], func(word string) bool { return statingWords()[word] })
	return !isStatement && !slices.Contains([]string{"the", "this", "a", "an", "each", "our", "it", "for"}, words[0])
}

var (
	orderWords = wordSet("never always must don't don'ts avoid forbidden prohibited required mandatory prefer only " +
		"should shouldn't important ensure")
	verbs = wordSet(`use add keep write run put make follow update mark wrap define name place call pass return
		handle check test verify read see set create include import export validate document format default implement
		organize organise declare treat leave split log throw raise catch skip start stop remove delete move extend inline
		apply provide regenerate edit change open ask consult store reuse derive obtain choose match maintain preserve limit
		aim try be let give say send sort group register annotate commit bump pin install generate replace rename mock
		assert cover describe explain list mention reference search stick target work`)
	statingWords = wordSet("is are was has have contains holds lives resides follows provides handles serves uses runs")
	englishWords = wordSet("the an to of in is are and for with on by from that it as or at via uses contains")
)

// withoutCode leaves out what stands between backticks, where "run" and "test" are no verbs.
func withoutCode(text string) string {
	if !strings.Contains(text, "`") {
		return text
	}

	var prose strings.Builder
	for i, piece := range strings.Split(strings.ReplaceAll(text, "```", "`"), "`") {
		if i%2 == 1 {
			piece = " code "
		}
		prose.WriteString(piece)
	}
	return prose.String()
}

// isEnglish is false for a sentence in which no order could be recognised, so that it is not taken for a description.
func isEnglish(body string, words []string) bool {
	const shortestSentence = 8

	prose := withoutCode(body)
	if prose != body {
		words = wordsOf(prose)
	}

	english := 0
	for _, word := range words {
		if englishWords()[word] {
			english++
		}
	}
	if strings.ContainsFunc(prose, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }) {
		return english > 1
	}
	return english > 0 || len(words) < shortestSentence
}

// startsWithCommand is true of "`make ui` builds the page", and of "Lint: `ruff check .`".
func startsWithCommand(body string) bool {
	const longestLabel = 28

	label, code, found := strings.Cut(body, "`")
	label = strings.Trim(label, "-*> \n")
	if !found || len(label) > longestLabel || (label != "" && !strings.HasSuffix(label, ":")) {
		return false
	}
	if block, isFenced := strings.CutPrefix(code, "``"); isFenced {
		language, _, _ := strings.Cut(block, "\n")
		return slices.Contains([]string{"", "bash", "sh", "shell", "console"}, strings.TrimSpace(language))
	}

	code, _, _ = strings.Cut(code, "`")
	return strings.Contains(code, " ") && forceOf(label, wordsOf(label)) < 1
}

// hasName reports whether a text holds code, a path, an identifier, or a capital in the middle of a sentence.
func hasName(body string) bool {
	if strings.ContainsAny(body, "`_/") {
		return true
	}

	startsSentence := true
	for word := range strings.FieldsSeq(body) {
		letters := strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
		telling := letters
		if startsSentence {
			_, size := utf8.DecodeRuneInString(letters)
			telling = letters[size:]
		}

		hasCapital := strings.ContainsFunc(telling, unicode.IsUpper)
		if hasCapital && letters != "NOT" && !orderWords()[strings.ToLower(letters)] { // an order may be shouted
			return true
		}
		startsSentence = strings.ContainsAny(word[len(word)-1:], ".:!?-*")
	}
	return false
}

// NamesPath reports whether the rule names a file, or a folder on the way to it other than a top one such as "src".
func (r Rule) NamesPath(file string) bool {
	return slices.ContainsFunc(r.Paths, func(named string) bool {
		return strings.ContainsAny(named, "./") && strings.Contains("/"+file+"/", "/"+named+"/")
	})
}
