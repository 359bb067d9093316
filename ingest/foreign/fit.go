package foreign

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"agent-kernel/internal/failure"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/visible"
)

// maxParts is the most statements that one long note is split into.
const maxParts = 10

// redactItem removes an item's secrets before anything is derived from it, and says why it cannot be saved.
func (im *importer) redactItem(item *Item) (secrets int, skip string) {
	if len(item.Text) > kernel.MaxEvidenceBytes {
		return 0, fmt.Sprintf("larger than %d MiB", kernel.MaxEvidenceBytes>>20)
	}

	isMarked := func(marker string) bool {
		return strings.Contains(item.Text, marker) || strings.Contains(item.Title, marker)
	}
	if slices.ContainsFunc(im.markers, isMarked) {
		return 0, "holds the exclusion marker"
	}

	if strings.Contains(item.Text, "<") && redact.Unclosed(item.Text, redact.Find(item.Text)) {
		im.Warn(item.At, "a <private> tag is not closed, so the text after it is left out")
	}

	item.Tags = lists.Distinct([]string{string(im.request.Format)}, item.Tags)
	item.Files = lists.Distinct(item.Files)
	for _, text := range append(lists.Pointers(item.Tags, item.Files), &item.Title, &item.Text, &item.Detail) {
		redacted, rules := redact.StorableWith(im.secrets, *text)
		*text = strings.TrimSpace(redacted)
		secrets += len(rules)
	}

	for _, text := range append(lists.Pointers(item.Formerly), &item.Context) {
		redacted, _ := redact.StorableWith(im.secrets, *text) // they repeat the text, whose secrets are counted
		*text = strings.TrimSpace(redacted)
	}

	if item.Text == "" && item.Kind != Synonym {
		item.Text = item.Title
		item.Title = ""
	}

	if item.Text == "" {
		return 0, "has no text"
	}

	withoutMarkers := strings.NewReplacer(redact.SecretMarker, "", redact.PrivateMarker, "").Replace(item.Text)
	if strings.TrimSpace(withoutMarkers) == "" {
		return 0, "nothing but a secret or a private span"
	}
	return secrets, ""
}

// fit returns an item in a form that the store's limits allow, without cutting anything off.
func (im *importer) fit(item Item) []Item {
	length := utf8.RuneCountInString
	if item.Kind == Fix && (item.Title == "" || length(item.Text) > failure.MaxLessonText ||
		length(item.Title) > failure.MaxLessonText) {
		item.Kind = History
	}
	if item.Kind != Statement {
		return []Item{item}
	}

	text := item.Text
	title := strings.ToLower(strings.TrimRight(item.Title, "."))
	if item.Title != "" && !strings.Contains(strings.ToLower(text), title) {
		text = item.Title + "\n" + text
	}
	if length(text) <= memory.MaxProposalText {
		item.Title = ""
		item.Text = text
		return []Item{item}
	}

	pieces := partsOf(text, item.Context)
	if pieces == nil {
		im.Warn(item.At, "a note is too long for a memory, and is kept whole as an episode")
		item.Kind = History
		return []Item{item}
	}
	im.Warn(item.At, "a note is too long for one memory, and is split into parts")

	var formerPieces []string
	if len(item.Formerly) > 0 {
		formerPieces = partsOf(item.Formerly[0], "")
	}

	parts := make([]Item, len(pieces))
	for i, piece := range pieces {
		part := item
		part.Title = ""
		part.Text = piece
		part.Key = partKey(item.Key, i)
		if len(formerPieces) > 0 {
			// If the former text had fewer parts, the extra ones share the outcome of its last.
			part.Formerly = append([]string{formerPieces[min(i, len(formerPieces)-1)]}, item.Formerly[1:]...)
			part.SharesFormer = item.SharesFormer || i >= len(formerPieces)
		}

		parts[i] = part
	}
	return parts
}

// partsOf cuts a text into statements, of which the later ones start with a context, or else with the text's first
// words. It returns nil if that takes too many.
func partsOf(text, context string) []string {
	const (
		subjectLength = 80
		contextLength = 700
	)
	if utf8.RuneCountInString(text) <= memory.MaxProposalText {
		return []string{text}
	}

	subject := visible.Shorten(visible.FirstLine(text), subjectLength)
	if context != "" {
		subject = visible.Shorten(context, contextLength)
	}

	room := memory.MaxProposalText - max(subjectLength, utf8.RuneCountInString(subject)) - len("(, part 10)\n")
	pieces := splitText(text, room, maxParts)
	for i := 1; i < len(pieces); i++ {
		pieces[i] = fmt.Sprintf("(%s, part %d)\n%s", subject, i+1, pieces[i])
	}
	return pieces
}

func partKey(key string, part int) string {
	if key == "" || part == 0 {
		return key
	}
	return fmt.Sprint(key, "\npart ", part)
}

// splitText cuts a text into pieces of at most limit characters, at the strongest break it finds. It returns nil if
// that takes too many.
func splitText(text string, limit, most int) (pieces []string) {
	for ; text != ""; text = strings.TrimSpace(text) {
		if len(pieces) == most {
			return nil
		}

		end := 0
		for n := 0; n < limit && end < len(text); n++ {
			_, size := utf8.DecodeRuneInString(text[end:])
			end += size
		}

		for _, boundary := range []string{"\n\n", "\n", ". ", "。", " "} {
			if at := strings.LastIndex(text[:end], boundary); end < len(text) && at > end/2 {
				end = at + len(boundary)
				break
			}
		}
		pieces = append(pieces, strings.TrimSpace(text[:end]))
		text = text[end:]
	}
	return pieces
}
