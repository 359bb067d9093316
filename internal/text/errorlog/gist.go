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
	lines := r.gistLines()
	if lines == nil {
		gist.IsAssertion = gist.InTest

		// A tool that fails with a few lines has said why in the last, whatever its words.
		const fewLines = 4
		if !gist.InTest && len(r.lines) > 0 && len(r.lines) <= fewLines && r.lines[len(r.lines)-1].kind == plain {
			gist.addWords(&r.lines[len(r.lines)-1])
		}
		return gist
	}

	var texts []string
	for _, l := range lines {
		texts = append(texts, withoutMargin(l.text))
		gist.addWords(l)
	}
	gist.Line = shorten(strings.Join(texts, " "))

	// A test's own message, unlike an exception that escaped from it, names no class of error.
	isOwnMessage := gist.InTest && !slices.ContainsFunc(lines, func(l *line) bool { return l.has(code) })
	lower := strings.ToLower(gist.Line)
	saysAssert := strings.Contains(lower, "assert") || strings.HasPrefix(lower, "failed: did not")
	gist.IsAssertion = saysAssert || (gist.InTest && lines[0].isAssertion()) ||
		(isOwnMessage && lines[0].traits&trouble == 0)
	return gist
}

func (g *Gist) addWords(l *line) {
	for _, w := range l.words {
		g.Words = append(g.Words, GistWord{Text: w.text, IsSubject: w.role == subject})
	}
}

// gistLines returns the line that says what went wrong, with the one that completes it. It is nil if none does.
func (r *Report) gistLines() []*line {
	f := &r.failure
	if f.message == nil || f.message.kind < summary || f.message.kind == plain || !f.message.saysWhat() {
		return r.fullerError()
	}

	// A line that only names a place is explained by the one that is indented under it, as Go's "package x" is.
	if f.details != nil && !f.message.labelled && f.message.traits&trouble == 0 && !f.message.located &&
		f.titles == nil {
		return f.details[len(f.details)-1:]
	}
	if f.details != nil && (f.message.introduces() || len(f.message.words) <= 2) {
		return []*line{f.message, f.details[0]}
	}
	return []*line{f.message}
}

// saysWhat is false of a line that was cut short, or that only says that something failed.
func (l *line) saysWhat() bool {
	onlyFails := !slices.ContainsFunc(l.words, func(w word) bool {
		return !slices.Contains([]string{"error", "test", "tests", "failed", "failure"}, strings.ToLower(w.text))
	})
	return !l.isVague() && (!onlyFails || l.introduces()) && !strings.HasSuffix(l.text, "...")
}

// fullerError looks for a labelled error in the comments in which TAP quotes a program, and then anywhere in the log.
func (r *Report) fullerError() []*line {
	var comments strings.Builder
	for text := range strings.Lines(r.log) {
		if comment, found := strings.CutPrefix(text, "# "); found {
			comments.WriteString(comment)
		}
	}

	for _, lines := range [][]line{readLines(comments.String()), r.lines} {
		for i := range lines {
			if l := &lines[i]; l.kind == message && l.labelled && l.saysWhat() && !l.introduces() {
				return []*line{l}
			}
		}
	}
	return nil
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
