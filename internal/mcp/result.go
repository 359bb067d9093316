package mcp

import (
	"encoding/json"
	"sort"
	"strings"
	"unicode/utf8"

	"agent-kernel/internal/text/visible"
)

// maxResultBytes keeps a result below the size, about 40,000 characters, at which hosts start to cut it.
const maxResultBytes = 32 << 10

// render returns a string as it is, and any other result as JSON on one line, which costs the fewest tokens.
func render(result any) (string, error) {
	if text, ok := result.(string); ok {
		return text, nil
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(result)
	return strings.TrimSuffix(encoded.String(), "\n"), err
}

func fits(result any) bool {
	text, err := render(result)
	return err != nil || len(text) <= maxResultBytes // the error comes again when the result is sent
}

// mostThatFit returns the largest n, up to most, whose result is within the limit.
func mostThatFit(most int, result func(n int) any) int {
	if fits(result(most)) {
		return most
	}
	return sort.Search(most, func(n int) bool { return !fits(result(n + 1)) })
}

// fitting returns the result for as many of the items as fit, and tells the model of the others.
func fitting[T any](c *call, items []T, result func([]T) any) any {
	n := mostThatFit(len(items), func(n int) any { return result(items[:n]) })
	if n < len(items) {
		c.notify("Only the first %d of %d records fit in one answer.", n, len(items))
	}
	return result(items[:n])
}

func asArray[T any](items []T) any { return append([]T{}, items...) }

// runeStart moves a position back to the start of its character.
func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// clipAll bounds a list of labels or steps. It is never nil.
func clipAll(texts []string, count, each int) []string {
	clipped := []string{}
	for _, text := range texts[:min(len(texts), count)] {
		clipped = append(clipped, visible.Clip(text, each))
	}
	return clipped
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// field is one line of Markdown, or none for an empty value. Stored text stays on it, so it cannot pass for another
// record.
func field(label, value string) string {
	if value == "" {
		return ""
	}
	return label + visible.MarkdownLine(visible.Flat(value)) + "\n"
}
