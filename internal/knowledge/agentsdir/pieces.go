package agentsdir

import (
	"slices"
	"strings"

	"agent-kernel/internal/text/markdown"
)

// piece is a part of a file that keeps its meaning alone, given the headings above it.
type piece struct {
	heading, text string
	// isBullet is set for an item of a list that nothing introduces. Its text has no mark.
	isBullet bool
}

// piecesOf returns a text's passages. The items of a list that a sentence introduces stay together under it, as far
// as they fit.
func piecesOf(parser markdown.Parser, body string) (pieces []piece) {
	const longestList = maxText * 3 / 4
	passages := slices.DeleteFunc(parser.Passages(body), func(p markdown.Passage) bool { return p.Skip != "" })

	for i, p := range passages {
		if p.Introduces && i+1 < len(passages) &&
			slices.Contains(passages[i+1].Leads, strings.ReplaceAll(p.Text, "\n", " ")) {
			continue // the list has it whole
		}

		text := withoutBlankLines(p.Text)
		isIntroduced := len(p.Leads) > 0 || p.Proviso != ""
		if p.Shape == markdown.Bullet && isIntroduced {
			text = "- " + text
		}

		if last := len(pieces) - 1; i > 0 && last >= 0 && isIntroduced && inOneList(passages[i-1], p) &&
			len(pieces[last].text)+len(text) < longestList {
			list := strings.TrimSuffix(pieces[last].text, "\n"+p.Proviso)
			pieces[last].text = strings.TrimSpace(list + "\n" + text + "\n" + p.Proviso)
			continue
		}

		lines := slices.Concat(leadLines(p), []string{text, p.Proviso})
		pieces = append(pieces, piece{
			headingOf(p),
			strings.TrimSpace(strings.Join(lines, "\n")),
			p.Shape == markdown.Bullet && !isIntroduced,
		})
	}
	return pieces
}

func inOneList(a, b markdown.Passage) bool {
	return a.Shape != markdown.Paragraph && b.Shape != markdown.Paragraph &&
		a.Proviso == b.Proviso && slices.Equal(a.Leads, b.Leads) && slices.Equal(a.Headings, b.Headings)
}

// leadLines returns a passage's leads, the one right above its list with its own line breaks.
func leadLines(p markdown.Passage) []string {
	leads := slices.Clone(p.Leads)
	if i := slices.Index(leads, strings.ReplaceAll(p.Above, "\n", " ")); i >= 0 {
		leads[i] = p.Above
	}
	return leads
}

func headingOf(p markdown.Passage) string {
	var headings []string
	for _, heading := range p.Headings {
		headings = append(headings, heading.Written)
	}
	return strings.Join(trimmed(headings), ", ")
}

// withoutBlankLines leaves those of code blocks.
func withoutBlankLines(text string) string {
	var kept []string
	inCode := false

	for line := range strings.SplitSeq(text, "\n") {
		bare := strings.TrimSpace(line)
		if strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~") {
			inCode = !inCode
		}
		if bare != "" || inCode {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}
