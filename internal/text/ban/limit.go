package ban

import (
	"path"
	"slices"
	"strings"
)

// A limit is the files to which a rule's words confine a literal. The zero value is all files.
type limit struct {
	onlyTests, noTests bool
	// onlyImports says that the literal is a package, and no variable of that name.
	onlyImports bool
	// extensions are separated by spaces.
	extensions       string
	inside, notUnder string
}

func (l limit) allow(file string) bool {
	switch {
	case l.onlyTests && !holdsTests(file), l.noTests && holdsTests(file):
		return false
	case l.inside != "" && !isAt(l.inside, file), l.notUnder != "" && isAt(l.notUnder, file):
		return false
	}
	return l.extensions == "" || oneOf(path.Ext(file), l.extensions)
}

// limitOn returns the files to which a sentence, or the heading in a rule's first sentence, confines a thing.
func (s sentence) limitOn(t thing, first sentence) (l limit) {
	heading := first[:max(slices.IndexFunc(first, func(w word) bool { return w.lower == ":" }), 0)]
	for _, w := range slices.Concat(heading, s) {
		if extensions := extensionsOf(w.text); extensions != "" && !w.isQuoted {
			l.extensions = strings.TrimSpace(l.extensions + " " + extensions)
		}
	}
	for i := range s {
		// Only with "in": a rule that asks for "CSS modules" is about other files.
		if s.at(i) == "in" && oneOf(s.at(i+1), "css scss sass stylesheets") && oneOf(s.at(i+2), ". , : ( — or and files code") {
			l.extensions = strings.TrimSpace(l.extensions + " " + styleExtensions)
		}
	}
	l.onlyImports = t.isLibrary
	if t.text == "any" && l.extensions == "" {
		l.extensions = extensionsOf("TypeScript") + " .go"
	}

	isException := false
	for i := range s {
		isException = isException || oneOf(s.at(i), "except outside unless but only")
		if !oneOf(s.at(i), "in inside under within outside except") {
			continue
		}

		next := i + 1
		for oneOf(s.at(next), "the of unit new our for") {
			next++
		}
		isTests := oneOf(s.at(next), "tests test specs")
		isPath := s.at(next) == "" && looksLikePath(s[next].text)

		switch {
		case isTests && !isException:
			l.onlyTests = !l.noTests
		case isTests, oneOf(s.at(next), "production library non-test application"):
			l.noTests = !l.onlyTests
		case isPath && isException:
			l.notUnder = strings.TrimSuffix(s[next].text, "/")
		case isPath && next < t.end+3 && !oneOf(s.at(next+1), "or and"):
			l.inside = strings.TrimSuffix(s[next].text, "/")
		}
	}
	return l
}

// holdsProse reports whether a file is for reading, so that a literal in it is only a mention.
func holdsProse(file string) bool {
	name := strings.ToLower(path.Base(file))
	return oneOf(path.Ext(name), ".md .mdx .mdc .markdown .rst .txt .adoc .org .tex .log .csv .diff .patch .lock .snap") ||
		oneOf(name, "readme license changelog notice authors commit_editmsg .cursorrules .gitignore")
}

func holdsTests(file string) bool {
	for word := range strings.FieldsFuncSeq(file, func(r rune) bool { return strings.ContainsRune("/._-", r) }) {
		if oneOf(strings.ToLower(word), "test tests spec specs e2e conftest testdata") ||
			strings.HasSuffix(word, "Test") || strings.HasSuffix(word, "Tests") {
			return true
		}
	}
	return false
}
