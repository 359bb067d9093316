// Package markdown describes the rule files that people write for agents: their front matter, and the passages that
// can stand alone. The parser is in the package commonmark, which the lean hook does not link.
package markdown

import (
	"regexp"
	"strings"
	"sync"
)

// Parser reads and writes rule files.
type Parser interface {
	// FrontMatter takes the front matter off a text that has \n line endings. Without any, body is the whole text.
	FrontMatter(text string) (fields Fields, body string, err error)
	// Passages cuts a text that has \n line endings.
	Passages(text string) []Passage
	// YAML spells a struct of texts, lists of texts and booleans.
	YAML(fields any) string
}

// Shape says what a passage is.
type Shape int

// The shapes. Each includes the code that follows it.
const (
	Paragraph Shape = iota
	// Bullet is one item with all that is nested in it. Its text has no mark.
	Bullet
	// Steps is a whole numbered list.
	Steps
)

// Heading is a heading above a passage.
type Heading struct {
	// Text is Written without a number or emphasis, so that renumbering the sections changes no rule.
	Text, Written string
	Level         int
	// IsTitle marks a first heading of the first level.
	IsTitle bool
}

// Passage is a piece of a file, with the words that it depends on.
type Passage struct {
	// Line counts from 1.
	Line  int
	Shape Shape
	Text  string
	// Paragraphs is Text in the pieces that were joined, because the later ones mean nothing without the first.
	Paragraphs []string

	// Headings and Leads go from the outermost in. A lead is a sentence or label that introduces the text, as
	// "Never:" does.
	Headings []Heading
	Leads    []string
	// Proviso is a sentence after a list that limits it or turns it round.
	Proviso string

	// Above is the paragraph right above the passage's list, whole.
	Above string
	// Introduces marks a paragraph that is a rule itself, and also a lead of the list below it.
	Introduces bool
	// Opening is set until the file's first section.
	Opening bool
	// Skip is why the text is not the author's word, and so is left empty.
	Skip string
}

// Context returns the words that must come before the text: a subject, which may be empty, and the leads.
func (p Passage) Context(subject string) string {
	var words []string
	if subject != "" {
		words = append(words, strings.TrimRight(subject, ".:")+":")
	}

	for _, lead := range p.Leads {
		if strings.TrimRight(lead, ".:!?*_>。：") == lead {
			lead += ":" // or it would run on into the text
		}
		words = append(words, lead)
	}
	return strings.Join(words, " ")
}

// Statement returns the text with all that it depends on.
func (p Passage) Statement(subject string) string {
	statement := p.Text
	if context := p.Context(subject); context != "" {
		statement = context + p.Separator() + statement
	}
	if p.Proviso != "" {
		statement += "\n" + p.Proviso
	}
	return statement
}

// Separator returns what may stand between other words and the text. Steps, tables and code must start a line.
func (p Passage) Separator() string {
	if p.Shape == Steps || strings.IndexAny(p.Text, "|~") == 0 || strings.HasPrefix(p.Text, "```") {
		return "\n"
	}
	return " "
}

// Qualifies reports whether English words forbid something, or say when it holds.
func Qualifies(words string) bool { return qualifier().MatchString(words) }

var qualifier = Lazily(`(?i)\b(never|not|no|none|don['’]?ts?|avoid\w*|forbid\w*|prohibit\w*|banned|disallowed|deprecated|anti-?patterns?|bad|wrong|mistakes?|` +
	`if|when(ever)?|while|during|before|after|unless|until|except\w*|only|in case|emergenc\w+|legacy)\b|❌|🚫|⛔`)

// Lazily compiles a pattern at its first use, so that no program pays for it at its start.
func Lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
