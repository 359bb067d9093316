package reader

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"agent-kernel/internal/jsonfile"
	"agent-kernel/internal/textfile"
)

const (
	maxTextBytes        = 16 << 20
	maxFrontMatterBytes = 32 << 10
)

func readText(file string) (string, error) {
	text, err := textfile.Read(file, maxTextBytes)
	switch {
	case errors.Is(err, textfile.ErrTooLarge):
		return "", fmt.Errorf("%s is larger than the limit of %d MiB: split it", file, maxTextBytes>>20)
	case err != nil:
		return "", fmt.Errorf("%s: %w", file, err)
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return "", fmt.Errorf("%s is not text in UTF-8 or UTF-16: save it as UTF-8", file)
	}
	return textfile.PlainLines(text), nil
}

// frontMatter takes every block of front matter off a text. The first block's fields win.
func frontMatter(text string) (all row, rest string) {
	for rest = text; ; {
		fields, after, ok := cutFields(strings.TrimLeft(rest, " \t\n"))
		if !ok {
			return all, rest
		}
		all.fields.Items, rest = append(all.fields.Items, fields.fields.Items...), after
	}
}

// cutFields takes one block off a text. Between two rule lines there may as well
// be prose, so a block counts only if it has a field that such files use.
func cutFields(text string) (fields row, rest string, ok bool) {
	var start, end int
	for line := range strings.Lines(text[:min(len(text), maxFrontMatterBytes)]) {
		rule := strings.TrimSpace(line) == "---"
		switch end += len(line); {
		case start == 0 && !rule:
			return row{}, text, false
		case start == 0:
			start = end
		case rule:
			fields = row{fields: parseFields(text[start : end-len(line)])}
			known := strings.Fields("id name title description type metadata tags globs paths applyTo alwaysApply trigger")
			return fields, text[end:], slices.ContainsFunc(known, fields.has)
		}
	}
	return row{}, text, false
}

// parseFields reads YAML, or failing that its `key: value` lines: Cursor's own `globs: *.ts` is not valid YAML.
func parseFields(block string) jsonfile.Value {
	var document yaml.Node
	if yaml.Unmarshal([]byte(block), &document) == nil && len(document.Content) == 1 && document.Content[0].Kind == yaml.MappingNode {
		return valueOf(document.Content[0])
	}
	fields := jsonfile.Value{Kind: jsonfile.Object}
	for line := range strings.Lines(block) {
		entry, listed := strings.CutPrefix(strings.TrimSpace(line), "- ")
		key, value, keyed := strings.Cut(entry, ":")
		switch last := len(fields.Items) - 1; {
		case entry == "" || entry[0] == '#':
		case listed && last >= 0:
			fields.Items[last].Text += "," + entry
		case keyed && !strings.ContainsAny(key, " *"):
			fields.Items = append(fields.Items, jsonfile.Text(unbracketed(strings.TrimSpace(value))).Named(key))
		case last >= 0 && line[0] == ' ':
			fields.Items[last].Text += " " + entry
		default:
			return jsonfile.Value{} // prose
		}
	}
	return fields
}

func unbracketed(value string) string {
	if strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]") {
		return value[1 : len(value)-1]
	}
	return value
}

func valueOf(node *yaml.Node) (v jsonfile.Value) {
	switch {
	case node.Kind == yaml.MappingNode:
		v.Kind = jsonfile.Object
		for pair := range slices.Chunk(node.Content, 2) {
			v.Items = append(v.Items, valueOf(pair[1]).Named(pair[0].Value))
		}
	case node.Kind == yaml.SequenceNode:
		v.Kind = jsonfile.Array
		for _, item := range node.Content {
			v.Items = append(v.Items, valueOf(item))
		}
	case node.Tag != "!!null":
		v = jsonfile.Text(node.Value)
	}
	return v
}
