package transcript

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"agent-kernel/internal/text/redact"
)

const titleLength = 90

// finish renders the messages after the earlier text, and sets the bookmark before the first one that may still change.
func (b *builder) finish() (*Conversation, error) {
	c := &Conversation{Facts: b.facts, Resumed: b.resumed(), Unknown: b.unknown, Unreadable: b.unreadable}
	if c.Excluded {
		c.Bookmark = Bookmark{Facts: b.facts, Edition: edition, Offset: b.at}
		return c, nil
	}

	mark := b.earlier.Bookmark
	mark.Facts = b.facts
	mark.Edition = edition
	mark.Keys = slices.Clone(mark.Keys)
	unsettled := b.firstUnsettled()
	if err := b.hideLongPrivateSpans(); err != nil {
		return nil, err
	}

	text := []byte(b.earlier.Text[:mark.TextBytes])
	c.Turns = mark.Turns
	if mark.Titled {
		c.Title = b.earlier.Title
	}

	for _, m := range b.messages {
		for _, e := range m.entries {
			text = c.add(text, e)
		}
		if m.offset < unsettled {
			mark.TextBytes = len(text)
			mark.Turns = c.Turns
			mark.Titled = c.Title != ""
			if m.id != "" {
				mark.Keys = binary.LittleEndian.AppendUint32(mark.Keys, keyOf(m.id))
			}
		}
	}

	mark.Offset = unsettled
	mark.TextDigest = digest(text[:mark.TextBytes])
	c.Text = string(text)
	c.Removed = b.removed
	c.Bookmark = mark
	return c, nil
}

// firstUnsettled returns the offset of the last message, or of an earlier one whose tool call has no result yet or
// whose prompt may be logged again.
func (b *builder) firstUnsettled() int64 {
	if len(b.messages) == 0 {
		return b.earlier.Bookmark.Offset
	}
	offset := b.messages[len(b.messages)-1].offset
	for _, call := range b.awaited {
		offset = min(offset, call.message.offset)
	}
	for _, d := range b.deliveries {
		offset = min(offset, d.offset)
	}
	return offset
}

func (c *Conversation) add(text []byte, e entry) []byte {
	if e.action != nil {
		c.Actions = append(c.Actions, *e.action)
		return text
	}

	line := e.label + ": " + withoutFalseLabels(e.text)
	if e.label != tool {
		c.Turns++
	} else {
		c.Files = append(c.Files, e.files...)
		if bytes.HasSuffix(text, []byte("\n"+line)) {
			return text
		}
	}

	if e.prompt && e.text != redact.PrivateMarker {
		first, _, _ := strings.Cut(e.text, "\n")
		c.Title = cmp.Or(c.Title, oneLine(first, titleLength))
	}

	if len(text) > 0 {
		text = append(text, '\n')
	}
	return append(text, line...)
}

// hideLongPrivateSpans drops what lies between a turn that opens a private span
// and a later one that closes it. A span that nothing closes ends with its turn.
func (b *builder) hideLongPrivateSpans() error {
	var between []*entry
	open := false
	for _, m := range b.messages {
		for i := range m.entries {
			e := &m.entries[i]
			switch end := afterPrivateEnd(e.text); {
			case end > 0 && b.resumed():
				return errStartOver
			case end > 0 && open:
				for _, inside := range between {
					inside.text = ""
				}
				e.text = redact.PrivateMarker + e.text[end:]
				between = nil
				open = false
			case open:
				between = append(between, e)
			}

			open = open || e.opensPrivate
		}
	}

	for _, m := range b.messages {
		m.entries = slices.DeleteFunc(m.entries, func(e entry) bool { return e.text == "" })
	}
	return nil
}
