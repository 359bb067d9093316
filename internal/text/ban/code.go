package ban

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a name, or one sign, of some code. Comparing tokens ignores spacing and keeps to whole names.
type token struct {
	text  string
	place place
	// joined says that no space comes before it.
	joined bool
}

// place is what a token stands in. The sign that opens a comment or a string is itself code.
type place int

const (
	inCode place = iota
	inComment
	inString
	inImport // the string that names what is imported
)

func isNameRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func notNameRune(r rune) bool { return !isNameRune(r) }

func longestName(code string) (longest string) {
	for name := range strings.FieldsFuncSeq(code, notNameRune) {
		if len(name) > len(longest) {
			longest = name
		}
	}
	return longest
}

// tokensOf splits code of any language. It knows the usual comments and strings, which is enough to tell the
// type any from the word in a sentence.
func tokensOf(code string) (tokens []token) {
	var current place
	closesAt := 0
	joined := false

	for at := 0; at < len(code); {
		r, size := utf8.DecodeRuneInString(code[at:])
		if unicode.IsSpace(r) {
			joined = false
			at += size
			continue
		}
		if isNameRune(r) {
			size = strings.IndexFunc(code[at:], notNameRune)
			if size < 0 {
				size = len(code) - at
			}
		}

		t := token{text: code[at : at+size], place: current, joined: joined}
		if at >= closesAt {
			t.place = inCode
			var length int
			current, length = opening(code[at:], tokens)
			closesAt = at + length
		}
		if t.text == "'" {
			t.text = `"`
		}

		tokens = append(tokens, t)
		joined = true
		at += size
	}
	return tokens
}

// opening returns the comment or string that starts rest, and its length, which is 0 if there is none.
func opening(rest string, before []token) (place, int) {
	upTo := func(opener, closer string) int {
		if end := strings.Index(rest[len(opener):], closer); end >= 0 {
			return len(opener) + end + len(closer)
		}
		return len(rest)
	}

	switch {
	case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "# "), strings.HasPrefix(rest, "-- "):
		return inComment, upTo("", "\n")
	case strings.HasPrefix(rest, "/*"):
		return inComment, upTo("/*", "*/")
	case strings.HasPrefix(rest, "<!--"):
		return inComment, upTo("<!--", "-->")
	case strings.HasPrefix(rest, `"""`), strings.HasPrefix(rest, "'''"):
		return inString, upTo(rest[:3], rest[:3])
	case rest[0] != '"' && rest[0] != '\'' && rest[0] != '`':
		return inCode, 0
	}

	length := quotedLength(rest)
	switch {
	case strings.Contains(rest[:length], "${"):
		return inCode, 0 // a template holds code
	case namesImport(before):
		return inImport, length
	}
	return inString, length
}

// quotedLength is 0 for a quote that its line does not close, such as that of a lifetime in Rust.
func quotedLength(rest string) int {
	for i := 1; i < len(rest) && rest[i] != '\n'; i++ {
		switch rest[i] {
		case '\\':
			i++
		case rest[0]:
			return i + 1
		}
	}
	return 0
}

// namesImport reports whether a string that follows these tokens names a module.
func namesImport(before []token) bool {
	if len(before) == 0 {
		return false
	}

	last := len(before) - 1
	if before[last].text == "(" && last > 0 {
		return oneOf(before[last-1].text, "import require") || before[last-1].place == inImport
	}
	return before[last].place == inImport || oneOf(before[last].text, "import from require include")
}

// occurrences counts the places at which code holds a literal.
func occurrences(literal string, code []token) (count int) {
	wanted := tokensOf(literal)
	inComments := isDirective(literal)

	for at := 0; at+len(wanted) <= len(code); at++ {
		if !startsWith(code[at:], wanted) {
			continue
		}

		var before, after token
		if at > 0 {
			before = code[at-1]
		}
		if end := at + len(wanted); end < len(code) {
			after = code[end]
		}

		switch first := code[at]; first.place {
		case inCode:
			if !isNamesake(wanted, before, first, after) {
				count++
			}
		case inComment:
			if inComments {
				count++
			}
		case inImport:
			if before.text == `"` && oneOf(after.text, `" /`) || before.text == "/" && oneOf(after.text, `" /`) && isHosted(code[:at]) {
				count++
			}
		case inString:
		}
	}
	return count
}

// isHosted reports whether the import path that these tokens end in starts with a host's name, as in Go.
func isHosted(before []token) bool {
	start := len(before)
	for start > 0 && before[start-1].place == inImport && before[start-1].text != `"` {
		start--
	}
	return start+1 < len(before) && longestName(before[start].text) != "" && before[start+1].text == "."
}

// imports counts the places at which code imports a package.
func imports(name string, code []token) (count int) {
	wanted := tokensOf(name)
	for at := 1; at+len(wanted) <= len(code); at++ {
		followsKeyword := code[at].place == inCode && oneOf(code[at-1].text, "import from use")
		if (followsKeyword || code[at].place == inImport) && startsWith(code[at:], wanted) {
			count++
		}
	}
	return count
}

func startsWith(code, wanted []token) bool {
	for i, t := range wanted {
		if code[i].text != t.text {
			return false
		}
	}
	return true
}

// isNamesake reports whether a plain word is something else of that name, as in expect.any, model.eval() or var(--x).
func isNamesake(wanted []token, before, first, after token) bool {
	word := wanted[0].text
	if word == "!" && len(wanted) == 2 && wanted[1].text == "important" {
		// In a style it follows a value. Where a value is due, it negates a variable.
		return oneOf(before.text, "( [ & | = ! ? : , > if while return")
	}

	isPlain := len(wanted) == 1 || (len(wanted) == 2 && wanted[1].text == "(")
	if !isPlain || isDistinctive(word) {
		return false
	}

	switch {
	case first.joined && before.text == ".":
		isCall := len(wanted) == 2 || after.text == "("
		return !isCall || oneOf(word, builtIns)
	case first.joined && oneOf(before.text, "- $"), after.joined && after.text == "-":
		return true
	case oneOf(before.text, "def func fn function"):
		return true
	}
	return len(wanted) == 1 && oneOf(word, "any var") && after.text == "("
}

// isDirective reports whether a literal belongs in comments.
func isDirective(literal string) bool {
	for _, sign := range []string{"ts-", "-disable", "ignore", "noqa", "nolint", "nosec", "pragma", "TODO", "FIXME"} {
		if strings.Contains(literal, sign) {
			return true
		}
	}
	return false
}

// codeText spells a literal without what stands for its arguments: Math.random() is Math.random, and print(...) is
// a call of print. It is "" for a whole example, which nobody would write again letter for letter.
func codeText(text string) string {
	const longest = 80

	for _, placeholder := range []string{"...", "…"} {
		text, _, _ = strings.Cut(text, placeholder)
	}
	for _, parameter := range []string{"[X]", "[T]", "<T>", "(x)"} {
		if name, found := strings.CutSuffix(text, parameter); found {
			text = name + parameter[:1]
		}
	}

	text = strings.TrimSuffix(strings.TrimSpace(text), ";")
	if strings.HasSuffix(text, ".*") {
		text = strings.TrimSuffix(text, "*")
	}
	if strings.HasSuffix(text, "()") {
		text = strings.TrimSuffix(text, ")")
	}
	if name, isCall := strings.CutSuffix(text, "("); isCall && strings.LastIndex(name, ".") > 0 {
		text = name
	}

	if len(text) > longest {
		return ""
	}
	return text
}
