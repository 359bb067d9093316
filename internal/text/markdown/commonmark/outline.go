package commonmark

import (
	"cmp"
	"slices"
	"strings"

	"agent-kernel/internal/text/markdown"
	"agent-kernel/internal/text/redact"
)

// Passages implements markdown.Parser.
func (Parser) Passages(text string) []markdown.Passage {
	lines, skipped := authorsLines(text)
	o := outline{blocks: blocksOf(lines), skipped: skipped, carried: map[int]bool{}}

	for i, b := range o.blocks {
		switch {
		case b.kind == heading:
			o.addHeading(i)
		case b.kind == rule:
			o.label = nil
			o.leads = nil
			o.above = ""
		case b.isList():
			o.addListItem(i)
		default:
			o.addProse(i)
		}
	}

	passages := skipped
	for i, p := range o.passages {
		if !o.carried[i] {
			passages = append(passages, p)
		}
	}
	slices.SortStableFunc(passages, func(a, b markdown.Passage) int { return cmp.Compare(a.Line, b.Line) })
	return passages
}

// lead is a paragraph that other passages depend on.
type lead struct {
	text string
	// passage is the index of its own passage, which is dropped once another carries it if it cannot stand alone.
	passage     int
	standsAlone bool
	// endsWithGroup marks a section's lead that holds only until the text after its lists, or until the next such lead.
	endsWithGroup bool
}

// section is a heading, and the leads that hold for all that is under it.
type section struct {
	heading markdown.Heading
	scope   []lead
}

// maxLeads bounds the leads of one kind, each of which is repeated with every passage.
const maxLeads = 3

// outline gives each block the words that it depends on.
type outline struct {
	blocks   []block
	skipped  []markdown.Passage
	passages []markdown.Passage
	// carried marks the passages that are only part of others.
	carried map[int]bool

	// sections has the open section of each level, after the file itself. level is that of the innermost.
	sections [7]section
	level    int
	headings int

	// label is a line in bold or a tag, which serves as a heading until its list ends. leads introduce the present
	// list.
	label, leads []lead
	above        string
	// listStart is the index of the present list's first passage.
	listStart int
}

// at returns a block, or a rule line outside the file.
func (o *outline) at(i int) block {
	if i < 0 || i >= len(o.blocks) {
		return block{kind: rule}
	}
	return o.blocks[i]
}

// add makes a passage of a block, under all the leads that hold.
func (o *outline) add(b block, shape markdown.Shape, text string) *markdown.Passage {
	p := markdown.Passage{
		Line:       b.lines[0].number,
		Shape:      shape,
		Text:       text,
		Paragraphs: []string{text},
		Above:      o.above,
		Opening:    o.headings < 2 && o.level != 2,
	}

	var leads []lead
	for _, s := range o.sections {
		if s.heading.Text != "" {
			p.Headings = append(p.Headings, s.heading)
		}
		leads = append(leads, s.scope...)
	}

	for _, l := range slices.Concat(leads, o.label, o.leads) {
		p.Leads = append(p.Leads, l.text)
		if !l.standsAlone {
			o.carried[l.passage] = true
		}
	}

	o.passages = append(o.passages, p)
	return &o.passages[len(o.passages)-1]
}

// lastAsLead makes a lead of the passage that was just added.
func (o *outline) lastAsLead(text string, standsAlone bool) lead {
	short, whole := asLead(text)
	return lead{text: short, passage: len(o.passages) - 1, standsAlone: standsAlone || !whole}
}

func (o *outline) addHeading(i int) {
	b := o.blocks[i]
	title := stepMark().ReplaceAllString(b.text(), "")
	clear(o.sections[b.level:])
	o.label = nil
	o.leads = nil
	o.above = ""

	// A heading with nothing under it is a statement itself.
	if o.isBare(i) && title != "" {
		p := o.add(b, markdown.Paragraph, title)
		if len(strings.Fields(title)) < 3 && !markdown.Qualifies(title) {
			p.Skip = "a heading with nothing under it"
		}
	}

	o.level = b.level
	o.headings++
	o.sections[b.level].heading = markdown.Heading{
		Text:    strings.Trim(title, "*:"),
		Written: b.text(),
		Level:   b.level,
		IsTitle: b.level == 1 && o.headings == 1,
	}
}

func (o *outline) isBare(i int) bool {
	next := i + 1
	for next < len(o.blocks) && (o.blocks[next].kind == rule ||
		(o.blocks[next].kind == bullet && o.blocks[next].text() == "")) {
		next++
	}
	if b := o.at(next); b.isContent() || b.level > o.blocks[i].level {
		return false
	}

	// What was skipped under it counts as its content.
	skip, _ := slices.BinarySearchFunc(o.skipped, o.blocks[i].lines[0].number+1,
		func(p markdown.Passage, line int) int {
			return cmp.Compare(p.Line, line)
		})
	return skip == len(o.skipped) || (next < len(o.blocks) && o.skipped[skip].Line >= o.blocks[next].lines[0].number)
}

func (o *outline) addListItem(i int) {
	b := o.blocks[i]
	text := b.text()
	if !o.at(i - 1).isList() {
		o.listStart = len(o.passages)
	}
	if text == "" {
		return
	}

	// An item that ends in a colon introduces the next ones, though its author did not indent them.
	introduces := endsInColon(text) && o.at(i+1).isList() && len(redact.Find(text)) == 0
	if introduces {
		o.leads = slices.DeleteFunc(o.leads, func(l lead) bool { return l.passage >= o.listStart })
	}

	shape := markdown.Bullet
	if b.kind == steps {
		shape = markdown.Steps
	}
	o.add(b, shape, text)

	if introduces {
		lastLine := text[strings.LastIndexByte(text, '\n')+1:]
		o.leads = append(o.leads, o.lastAsLead(strings.TrimSpace(lastLine), lastLine != text))
	}
}

func (o *outline) addProse(i int) {
	b := o.blocks[i]
	previous := o.at(i - 1)
	next := o.at(i + 1)
	text := b.text()
	canLead := b.kind == prose && !b.illustrated
	isLabel := canLead && labelLine().MatchString(text)
	leadsList := canLead && next.isList()
	dependsOnPrevious := previous.isContent() && !isLabel && pointsUp().MatchString(text)

	if previous.isList() && canLead && !leadsList && o.addProviso(text) {
		return
	}
	if previous.kind == prose && !isLabel && !leadsList && o.continueParagraph(b, dependsOnPrevious) {
		return
	}

	// A label, also one with its code, ends the last label's reach. So does the end of a list, unless the text goes
	// on about it.
	firstLine, _, _ := strings.Cut(text, "\n")
	if labelLine().MatchString(firstLine) || (previous.isList() && !dependsOnPrevious) {
		o.label = nil
	}
	scope := &o.sections[o.level].scope
	if !isLabel && (previous.isList() || pointsDown().MatchString(text)) {
		*scope = slices.DeleteFunc(*scope, func(l lead) bool { return l.endsWithGroup })
	}

	o.leads = nil
	o.above = ""
	if dependsOnPrevious {
		o.leads = o.referent()
	}
	p := o.add(b, markdown.Paragraph, text)

	if !leadsList {
		o.leads = nil
	} else if !b.underlined {
		o.above = text
	}

	switch {
	case isLabel:
		o.label = []lead{o.lastAsLead(text, false)}
	case canLead && (setsScope().MatchString(text) || (!leadsList && o.opensGroup(text, next))):
		l := o.lastAsLead(text, !endsInColon(text) && len(text) > maxLeadBytes/2)
		l.endsWithGroup = !setsScope().MatchString(text)
		*scope = append((*scope)[max(0, len(*scope)+1-maxLeads):], l)
	case leadsList:
		p.Introduces = true
		o.leads = append(o.leads, o.lastAsLead(text, !isOnlyALead(text)))
	}
}

// opensGroup reports whether a paragraph introduces the paragraphs, labels or subsections after it.
func (o *outline) opensGroup(text string, next block) bool {
	if next.isContent() {
		return pointsDown().MatchString(text) || (endsInColon(text) && labelLine().MatchString(next.text()))
	}
	return next.level > o.level && (pointsDown().MatchString(text) || endsInColon(text))
}

// referent returns what a paragraph that starts with "This" or "Otherwise" is about: the paragraph before it.
func (o *outline) referent() []lead {
	if len(o.passages) == 0 || o.isLead(len(o.passages)-1) {
		return nil
	}

	last := o.passages[len(o.passages)-1]
	if last.Shape != markdown.Paragraph {
		return nil // a list's lead could turn the paragraph round, as "Never:" would "Instead, ask."
	}

	if len(last.Text) > maxLeadBytes || strings.HasPrefix(last.Text, "```") {
		return nil
	}
	return []lead{o.lastAsLead(last.Text, true)}
}

// isLead reports whether a passage is the present label, or a lead of the present section.
func (o *outline) isLead(passage int) bool {
	return slices.ContainsFunc(slices.Concat(o.label, o.sections[o.level].scope), func(l lead) bool {
		return l.passage == passage
	})
}

// continueParagraph joins a paragraph to the one before it, if either is incomplete without the other.
func (o *outline) continueParagraph(b block, dependsOnPrevious bool) bool {
	const longest = 1500
	index := len(o.passages) - 1
	if index < 0 || o.isLead(index) || o.passages[index].Shape != markdown.Paragraph {
		return false
	}

	last := &o.passages[index]
	text := b.text()
	if !endsInColon(last.Text) && (!dependsOnPrevious || pointsDown().MatchString(text) ||
		len(last.Text)+len(text) > longest) {
		return false
	}

	last.Text += "\n\n" + text
	last.Paragraphs = append(last.Paragraphs, text)
	return true
}

// addProviso gives a sentence such as "None of the above is allowed." to each item of the list above it.
func (o *outline) addProviso(text string) bool {
	list := o.passages[o.listStart:]
	if len(list) == 0 || len(text) > maxLeadBytes || endsInColon(text) || !namesAbove().MatchString(text) ||
		!markdown.Qualifies(text) {
		return false
	}

	for i := range list {
		list[i].Proviso = text
	}
	o.label = nil
	return true
}
