package knowledge

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/visible"
)

const (
	// A context takes a memory whole or not at all, so a long file becomes several of about partLength bytes.
	partLength = 1200
	// maxText is the most characters that a memory may have, and maxParts the most memories that one file gives.
	maxText, maxParts = 4000, 200
	maxDescription    = 150
)

// Statements returns what an item says, as the store would hold it. They have no id, status or project yet.
func (it Item) Statements() (all []db.Statement) {
	s := db.Statement{Type: it.Type.MemoryType(), Scope: db.ScopeProject, Level: db.LevelStandard, Reason: visible.Shorten(it.Reason, maxText/2),
		Targets: []string{"all"}, Tags: trimmed(append([]string{string(it.Type)}, it.Scope...)), Files: it.Refs, Version: 1}
	if it.Mandatory {
		s.Level = db.LevelCritical
	}
	if date, err := time.Parse(time.DateOnly, it.Date); err == nil {
		s.CreatedAt, s.UpdatedAt = db.TimeOf(date), db.TimeOf(date)
	}
	texts := it.texts()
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

func (it Item) texts() []string {
	switch {
	case it.Type == Skill:
		return []string{"The skill " + it.Name + " is in " + it.Path + ". " + cmp.Or(it.Description, Summary(it.Body))}
	case it.Memory != "" && it.Body != "":
		return []string{it.Body}
	}
	about := it.Description
	if strings.Contains(oneLine(it.Body), strings.TrimSuffix(about, "…")) {
		about = ""
	}
	passages := passagesOf(it.Body)
	if len(passages) == 0 {
		return []string{cmp.Or(it.Description, strings.TrimLeft(it.Body, "# "))}
	}
	var texts []string
	if it.Type == Rule {
		for _, p := range passages {
			texts = append(texts, labelled(cmp.Or(p.heading, about), p.text))
		}
		return texts
	}
	// Every part opens with what the file is about, since it may be shown without the others.
	heading, opening := "", about
	for i, p := range passages {
		if i == 0 || len(texts[len(texts)-1])+len(p.text) > partLength {
			texts, heading = append(texts, opening), ""
			opening = cmp.Or(about, it.Name)
		}
		text := p.text
		if p.bullet {
			text = "- " + text
		}
		if p.heading != heading {
			heading, text = p.heading, labelled(p.heading, text)
		}
		texts[len(texts)-1] = strings.TrimSpace(texts[len(texts)-1] + "\n" + text)
	}
	return texts
}

func labelled(label, text string) string {
	if label == "" {
		return text
	} else if _, isBullet := cutBullet(text); isBullet {
		return strings.TrimRight(label, ".:") + ":\n" + text
	}
	return strings.TrimRight(label, ".:") + ": " + text
}

// passage is a piece of a file that keeps its meaning alone, given the headings above it.
type passage struct {
	heading, text string
	// bullet is set for an item of a list that nothing introduces. Its text has no marker.
	bullet bool
}

// passagesOf cuts Markdown into paragraphs and bullets. A list stays with the sentence before it, which may be
// "Never do this", and so does code.
func passagesOf(body string) (passages []passage) {
	var headings [6]string
	fence, open, afterBlank := "", false, false
	for line := range strings.SplitSeq(body, "\n") {
		line = strings.TrimRight(line, " \t")
		bare := strings.TrimSpace(line)
		item, isBullet := cutBullet(line)
		level := len(line) - len(strings.TrimLeft(line, "#"))
		starts := !open
		switch {
		case fence != "":
			if strings.HasPrefix(bare, fence) {
				fence = ""
			}
		case strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~"):
			if fence = bare[:3]; strings.Contains(strings.TrimLeft(bare, "`~"), fence) {
				fence = ""
			}
		case strings.Trim(bare, "-=*_") == "" || strings.HasPrefix(bare, "<!--") && strings.HasSuffix(bare, "-->"):
			afterBlank = true
			continue
		case level > 0 && level <= len(headings) && strings.HasPrefix(line[level:], " "):
			clear(headings[level-1:])
			headings[level-1], open = strings.TrimSpace(line[level:]), false
			continue
		case open && isBullet:
			starts = passages[len(passages)-1].bullet
		case open:
			isStep := strings.HasPrefix(strings.TrimLeft(line, "0123456789"), ". ")
			starts = afterBlank && bare == line && !isStep && !strings.HasSuffix(passages[len(passages)-1].text, ":")
		}
		if starts {
			passages = append(passages, passage{strings.Join(trimmed(headings[:]), ", "), item, isBullet})
		} else {
			passages[len(passages)-1].text += "\n" + line
		}
		open, afterBlank = true, false
	}
	return slices.DeleteFunc(passages, func(p passage) bool { return strings.TrimSpace(p.text) == "" })
}

func cutBullet(line string) (rest string, found bool) {
	if len(line) > 2 && strings.ContainsAny(line[:1], "-*+") && line[1] == ' ' {
		return strings.TrimSpace(line[2:]), true
	}
	return line, false
}

// Summary returns the start of a text, on one short line.
func Summary(text string) string {
	if passages := passagesOf(text); len(passages) > 0 {
		text = passages[0].text
	}
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return visible.Shorten(oneLine(line), maxDescription)
}
