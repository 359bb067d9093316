package errorlog

import (
	"slices"
	"strings"
)

// Gist is a failure's error without the test, the file and the run that it was met in.
type Gist struct {
	// Line is the error as a person would quote it. It is empty if the log shows none.
	Line string
	// Words are those of the error that stay the same when it comes back.
	Words []GistWord
	// InTest says that a named test failed, and IsAssertion that it did so by a check of its own.
	InTest, IsAssertion bool
}

// GistWord is a word of an error.
type GistWord struct {
	Text string
	// IsSubject marks what the error is about: a quoted word, an identifier or a file.
	IsSubject bool
}

// Gist returns the log's first error.
func (r *Report) Gist() Gist {
	f := &r.failure
	gist := Gist{InTest: f.titles != nil}
	if f.message == nil || f.message.kind < summary || f.message.kind == plain || f.message.isVague() {
		gist.IsAssertion = gist.InTest
		return gist
	}

	lines := []*line{f.message}
	if f.details != nil && (f.message.introduces() || len(f.message.words) <= 2) {
		lines = append(lines, f.details[0])
	}

	var texts []string
	for _, l := range lines {
		texts = append(texts, withoutMargin(l.text))
		for _, w := range l.words {
			gist.Words = append(gist.Words, GistWord{Text: w.text, IsSubject: w.role == subject})
		}
	}
	gist.Line = shorten(strings.Join(texts, " "))

	// A test's own message, unlike an exception that escaped from it, names no class of error.
	isOwnMessage := gist.InTest && !slices.ContainsFunc(lines, func(l *line) bool { return l.has(code) })
	saysAssert := strings.Contains(strings.ToLower(gist.Line), "assert")
	gist.IsAssertion = saysAssert || (gist.InTest && f.message.isAssertion()) ||
		(isOwnMessage && f.message.traits&trouble == 0)
	return gist
}

// withoutMargin drops the "E" that pytest puts before the lines of an error.
func withoutMargin(text string) string {
	if rest, found := strings.CutPrefix(text, "E  "); found {
		return strings.TrimSpace(rest)
	}
	return text
}

// IsBanner reports whether a line only heads a test's report, as "____ test_total ____" does.
func IsBanner(text string) bool { return isBanner(text) }

// titleOfTest returns the error under a banner, followed by the test's name.
func (f *failure) titleOfTest() string {
	name := strings.Trim(strings.TrimSuffix(f.titles[0].body, " stdout ----"), "_- ")
	if f.message == nil {
		return shorten(name + " failed")
	}

	text := withoutMargin(f.message.text)
	if f.message.introduces() && f.details != nil {
		text += " " + withoutMargin(f.details[0].text)
	}
	return shorten(text + " (" + name + ")")
}
