package learn

import (
	"slices"
	"strings"
	"unicode"
)

// listed reports whether a word is in a list that is separated by spaces.
func listed(list, word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

// holdsAny reports whether a text, in any case, holds one of some lower-case phrases.
func holdsAny(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

func isIdentifierRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

// identifiers returns the runs of letters, digits and underscores in a text, in lower case.
func identifiers(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isIdentifierRune(r) })
}

// mentions reports whether a text holds a word or a path, and not merely as a part of a longer word.
func mentions(text, word string) bool {
	for rest := text; word != ""; {
		before, after, found := strings.Cut(rest, word)
		if !found {
			return false
		}

		startsWord := strings.TrimRightFunc(before, isIdentifierRune) == before
		endsWord := strings.TrimLeftFunc(after, isIdentifierRune) == after
		if startsWord && endsWord {
			return true
		}
		rest = strings.TrimLeftFunc(after, isIdentifierRune)
	}
	return false
}

// everydayWords are the keywords of programming languages and the padding of error messages. That two texts share one
// means nothing.
const everydayWords = "assert async await break case catch class const continue def default defer elif else except " +
	"exception false final finally from func function import lambda main name named none null object pass print " +
	"println printf private public raise range return self static string struct super this throw traceback true type " +
	"value void while with yield cannot could does error errors fail failed file find found have instead invalid line " +
	"module must such test tests that undefined unknown expected unexpected argument attribute defined print_exc"

// isTelling reports whether a word in lower case says enough to link two texts.
func isTelling(word string) bool {
	return len(word) >= 3 && !unicode.IsDigit(rune(word[0])) && !listed(everydayWords, word) &&
		!listed("and are but can for get has let new nil not out set the try use var was yet you", word)
}
