package reader

import (
	"fmt"
	"strings"

	"agent-kernel/ingest/foreign"
	"agent-kernel/internal/text/markdown"
)

// A passage has no id, so the store knows it by its wording. Earlier releases gave it less of its context. This file
// spells passages as they did, so that a rule they imported is neither doubled nor revived. Do not improve it.

var formerNegation = markdown.Lazily(
	`(?i)\b(?:never|not|no|don['’]?ts?|avoid|forbidden|banned|deprecated|anti-?patterns?)\b`)

// formerWordings returns the statements that earlier releases made of a passage: one for each of its paragraphs.
func formerWordings(p markdown.Passage) (wordings []string) {
	var headings []string
	for _, heading := range p.Headings {
		if !plainHeading().MatchString(heading.Text) &&
			(!heading.IsTitle || formerNegation().MatchString(heading.Text)) {
			headings = append(headings, heading.Text)
		}
	}

	for _, text := range p.Paragraphs {
		separator := markdown.Passage{Shape: p.Shape, Text: text}.Separator()
		if p.Shape != markdown.Paragraph && wasLead(p.Above) {
			text = strings.ReplaceAll(p.Above, "\n", " ") + separator + text
			separator = " "
		}
		if len(headings) > 0 {
			text = strings.Join(headings, " / ") + ":" + separator + text
		}
		wordings = append(wordings, text)
	}
	return wordings
}

func wasLead(text string) bool {
	isLabel := strings.HasPrefix(text, "**") && strings.HasSuffix(text, "**") && !strings.ContainsAny(text, ".!\n")
	return isLabel || strings.HasSuffix(strings.TrimRight(text, "*_"), ":") || strings.HasSuffix(text, "：")
}

// heldItems is a sink that keeps items back until all files are read.
type heldItems struct {
	foreign.Sink
	items []foreign.Item
}

// Add implements foreign.Sink.
func (h *heldItems) Add(item foreign.Item) error {
	h.items = append(h.items, item)
	return nil
}

// release passes the items on. Where passages that now differ had one wording, only one of them may take over its
// record: the one that still has that wording, or else the first.
func (h *heldItems) release() error {
	key := func(item foreign.Item, text string) string { return fmt.Sprint(item.Place, item.Files, text) }
	heirs := map[string]string{}
	for _, item := range h.items {
		heirs[key(item, item.Text)] = item.Text
	}

	for _, item := range h.items {
		if len(item.Formerly) > 0 {
			former := key(item, item.Formerly[0])
			if _, taken := heirs[former]; !taken {
				heirs[former] = item.Text
			}
			item.SharesFormer = heirs[former] != item.Text
		}

		if err := h.Sink.Add(item); err != nil {
			return err
		}
	}
	return nil
}
