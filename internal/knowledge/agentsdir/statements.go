package agentsdir

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/text/markdown"
	"agent-kernel/internal/text/visible"
)

const (
	// A context takes a memory whole or not at all, so a long file becomes several of about partLength bytes.
	partLength = 1200
	// maxText is the most characters that a memory may have, and maxParts the most memories that one file gives.
	maxText        = 4000
	maxParts       = 200
	maxDescription = 150
)

// Statements returns what an item says, as the store would hold it. They have no id, status or project yet.
func (it Item) Statements(parser markdown.Parser) (all []db.Statement) {
	s := db.Statement{
		Type:    it.Type.MemoryType(),
		Scope:   db.ScopeProject,
		Level:   db.LevelStandard,
		Reason:  visible.Shorten(it.Reason, maxText/2),
		Targets: []string{"all"},
		Tags:    trimmed(append([]string{string(it.Type)}, it.Scope...)),
		Files:   it.Refs,
		Version: 1,
	}
	if it.Mandatory {
		s.Level = db.LevelCritical
	}

	if date, err := time.Parse(time.DateOnly, it.Date); err == nil {
		s.CreatedAt = db.TimeOf(date)
		s.UpdatedAt = db.TimeOf(date)
	}

	texts := it.texts(parser)
	if len(texts) > maxParts {
		texts = append(texts[:maxParts], "More of "+it.Name+" is in "+it.Path+".")
	}

	for _, s.Text = range texts {
		if utf8.RuneCountInString(s.Text) > maxText {
			s.Text = visible.Shorten(s.Text, maxText/2) + "\nThe rest is in " + it.Path + "."
		}
		all = append(all, s)
	}
	return all
}

func (it Item) texts(parser markdown.Parser) []string {
	switch {
	case it.Type == Skill:
		return []string{"The skill " + it.Name + " is in " + it.Path + ". " +
			cmp.Or(it.Description, Summary(parser, it.Body))}
	case it.Memory != "" && it.Body != "":
		return []string{it.Body}
	}

	pieces := piecesOf(parser, it.Body)
	if len(pieces) == 0 {
		return []string{cmp.Or(it.Description, strings.TrimLeft(it.Body, "# "), it.Body)}
	}

	about := it.Description
	if strings.Contains(visible.Flat(it.Body), strings.TrimSuffix(about, "…")) {
		about = ""
	}
	if it.Type == Rule {
		return it.ruleTexts(pieces, about)
	}
	return it.noteTexts(pieces, about)
}

// ruleTexts makes a rule of each piece. about is the description, unless the body repeats it.
func (it Item) ruleTexts(pieces []piece, about string) (texts []string) {
	condition := ""
	if it.OnRequest {
		condition = markdown.OnRequestOnly(cmp.Or(it.Description, it.Name))
	} else if markdown.Qualifies(about) {
		condition = about
	}

	for _, p := range pieces {
		label := cmp.Or(p.heading, about)
		if condition != "" {
			label = strings.Join(trimmed([]string{strings.TrimRight(condition, ".:"), p.heading}), ", ")
		}
		texts = append(texts, labelled(label, p.text))
	}
	return texts
}

// noteTexts packs pieces into parts. Every part opens with what the file is about, since it may be shown without the
// others.
func (it Item) noteTexts(pieces []piece, about string) (texts []string) {
	heading := ""
	opening := about
	for i, p := range pieces {
		if i == 0 || len(texts[len(texts)-1])+len(p.text) > partLength {
			texts = append(texts, opening)
			heading = ""
			opening = cmp.Or(about, it.Name)
		}

		text := p.text
		if p.isBullet {
			text = "- " + text
		}
		if p.heading != heading {
			heading = p.heading
			text = labelled(p.heading, text)
		}
		texts[len(texts)-1] = strings.TrimSpace(texts[len(texts)-1] + "\n" + text)
	}

	return texts
}

func labelled(label, text string) string {
	if label == "" {
		return text
	}
	if strings.HasPrefix(text, "- ") {
		return strings.TrimRight(label, ".:") + ":\n" + text
	}
	return strings.TrimRight(label, ".:") + ": " + text
}

// Summary returns the start of a text, on one short line.
func Summary(parser markdown.Parser, text string) string {
	if pieces := piecesOf(parser, text); len(pieces) > 0 {
		text = pieces[0].text
	}
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return visible.Shorten(visible.Flat(line), maxDescription)
}
