package reader

import (
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/ingest/foreign"
	"agent-kernel/internal/text/markdown"
	"agent-kernel/internal/text/markdown/commonmark"
)

// plainHeading says nothing about a rule.
var plainHeading = markdown.Lazily(`(?i)^(?:(?:general|project|coding|key|other) )?` +
	`(?:rules|notes|guidelines|conventions|instructions|general|overview|memory)$`)

// ruleFile is a file that is read passage by passage.
type ruleFile struct {
	path string
	// body is the end of text, after any front matter.
	text, body string
	// model has what all its statements share.
	model foreign.Item
	// condition is what the front matter says about when the rules apply.
	condition string
	// hasTopic is set if the file is about one thing, which its title names, and not about a whole project.
	hasTopic bool
	// hasPreface is set for a template, whose first paragraphs tell how to keep it.
	hasPreface bool
	// skip, if set, may give a reason to pass a passage over.
	skip func(markdown.Passage) string
}

// addPassages makes a statement of each passage.
func (f ruleFile) addPassages(to foreign.Sink) error {
	linesBefore := strings.Count(f.text[:len(f.text)-len(f.body)], "\n")
	passages := commonmark.Parser{}.Passages(f.body)
	f.hasTopic = f.hasTopic || slices.ContainsFunc(passages, isUnderSecondTitle)

	for _, p := range passages {
		item := f.model
		item.At = fmt.Sprintf("%s:%d", f.path, linesBefore+p.Line)
		item.Skip = p.Skip
		if item.Skip == "" && f.skip != nil {
			item.Skip = f.skip(p)
		}

		if item.Skip == "" {
			if f.hasPreface && p.Opening && !wasLead(p.Above) {
				p.Leads = nil // the preface is about the file, and not about its entries
			}

			subject := f.subjectOf(p)
			firstLine, _, _ := strings.Cut(p.Text, "\n")
			item.Text = p.Statement(subject)
			item.Context = strings.TrimSpace(p.Context(subject) + " " + firstLine)
			item.Formerly = formerWordings(p)
		}
		if p.Shape == markdown.Steps {
			item.Type = db.TypeWorkflow
		}

		if err := to.Add(item); err != nil {
			return err
		}
	}
	return nil
}

// subjectOf joins the file's condition and the headings that say something about a passage.
func (f ruleFile) subjectOf(p markdown.Passage) string {
	var parts []string
	if f.condition != "" {
		parts = append(parts, strings.TrimRight(f.condition, ".:"))
	}

	for _, heading := range p.Headings {
		if !plainHeading().MatchString(heading.Text) && (!heading.IsTitle || f.needsTitle(heading.Text)) {
			parts = append(parts, heading.Text)
		}
	}
	return strings.Join(slices.Compact(parts), " / ")
}

func (f ruleFile) needsTitle(title string) bool {
	return f.hasTopic || (!f.hasPreface && markdown.Qualifies(title))
}

// isUnderSecondTitle reports whether a passage shows that its file's first heading is a section like others.
func isUnderSecondTitle(p markdown.Passage) bool {
	return len(p.Headings) > 0 && p.Headings[0].Level == 1 && !p.Headings[0].IsTitle
}
