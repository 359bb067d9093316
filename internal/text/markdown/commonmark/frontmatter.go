// Package commonmark is the parser of rule files, on goldmark and YAML. Both are slow to start, so the lean hook does
// not link it.
package commonmark

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/text/markdown"
)

// Parser implements markdown.Parser.
type Parser struct{}

const (
	maxFrontMatterBytes = 32 << 10
	// maxFrontMatterValues is more than fit in those bytes, so only aliases can pass it.
	maxFrontMatterValues = maxFrontMatterBytes
)

var (
	keyLine  = markdown.Lazily(`^([ \t]*)([A-Za-z][\w-]*) ?:(.*)$`)
	itemLine = markdown.Lazily(`^(\s*- +)(.+)$`)
)

// FrontMatter implements markdown.Parser.
func (Parser) FrontMatter(text string) (markdown.Fields, string, error) {
	var none markdown.Fields
	start := text[:min(len(text), maxFrontMatterBytes)]
	opening, inside, _ := strings.Cut(start, "\n")
	if strings.TrimSpace(opening) != "---" {
		return none, text, nil
	}

	front, _ := markdown.CutFrontMatter(start)
	if front == "" {
		if first, _, _ := strings.Cut(inside, "\n"); hasUsualKey(first) {
			return none, text, errors.New("the front matter is not closed: end it with a line of ---")
		}
		return none, text, nil
	}

	// Between two rule lines there may as well be prose, such as "Note: keep this".
	block := front[len(opening)+1 : strings.LastIndex(front, "---")]
	isSurelyFields := slices.ContainsFunc(strings.Split(block, "\n"), hasUsualKey)
	if !isSurelyFields && (block == "" || block[0] < 'a' || block[0] > 'z') {
		return none, text, nil
	}

	fields, err := parseFields(block)
	switch {
	case err == nil:
		return fields, text[len(front):], nil
	case isSurelyFields:
		return none, text, fmt.Errorf("the front matter is not valid: %s",
			strings.Join(strings.Fields(err.Error()), " "))
	}
	return none, text, nil
}

// hasUsualKey reports whether a line gives one of the fields that such files use.
func hasUsualKey(line string) bool {
	const usual = "id name title description type metadata tags globs paths applyto alwaysapply trigger mandatory scope refs date reason memory"
	match := keyLine().FindStringSubmatch(line)
	return match != nil && slices.Contains(strings.Fields(usual), markdown.FoldKey(match[2]))
}

func parseFields(block string) (markdown.Fields, error) {
	// The first line break stands for the opening ---, so that an error has the file's line number.
	block = "\n" + strings.ReplaceAll(block, ":\u00a0", ": ")

	var document yaml.Node
	if yaml.Unmarshal([]byte(block), &document) != nil {
		if err := yaml.Unmarshal([]byte(quotePlainTexts(block)), &document); err != nil {
			return markdown.Fields{}, err
		}
	}
	if len(document.Content) != 1 || document.Content[0].Kind != yaml.MappingNode {
		return markdown.Fields{}, errors.New("write each field as `key: value`, with a space after the colon")
	}

	if roomAfter(document.Content[0], maxFrontMatterValues) < 0 {
		return markdown.Fields{}, fmt.Errorf("its aliases stand for more than %d values", maxFrontMatterValues)
	}

	fields := markdown.Fields{Value: valueOf(document.Content[0])}
	seen := map[string]bool{}
	for _, field := range fields.Items {
		key := markdown.FoldKey(field.Key)
		if seen[key] {
			return markdown.Fields{}, fmt.Errorf("%s is given twice", field.Key)
		}
		seen[key] = true
	}
	return fields, nil
}

// quotePlainTexts quotes the values that hosts accept and YAML does not, such as Cursor's `globs: *.ts` or a colon in
// a description.
func quotePlainTexts(block string) string {
	lines := strings.Split(block, "\n")

	for i := 0; i < len(lines); i++ {
		var lead, value string
		if match := keyLine().FindStringSubmatch(lines[i]); match != nil {
			lead = match[1] + match[2] + ": "
			value = strings.TrimSpace(match[3])
		} else if match := itemLine().FindStringSubmatch(lines[i]); match != nil {
			lead = match[1]
			value = match[2]
		}
		if value == "" {
			continue
		}

		// A value goes on in the lines that are indented further.
		first := i
		for i+1 < len(lines) && (indentOf(lines[i+1]) > indentOf(lines[first]) || lines[i+1] == "") {
			i++
		}
		more := strings.Join(lines[first+1:i+1], "\n")

		isOpenList := value[0] == '[' && !strings.Contains(value+more, "]")
		if isOpenList || yaml.Unmarshal([]byte(lead+value+"\n"+more), new(yaml.Node)) == nil {
			lines[first] = lead + value
			continue
		}

		value = strings.Join(strings.Fields(value+" "+more), " ")
		if value[0] == '[' && strings.HasSuffix(value, "]") {
			value = value[1 : len(value)-1] // a text with commas serves as a list
		}
		clear(lines[first : i+1])
		lines[first] = lead + strconv.Quote(value)
	}

	return strings.Join(lines, "\n")
}

// roomAfter takes the values that a node stands for from room. It stops below zero, so it ends on a cycle too.
func roomAfter(node *yaml.Node, room int) int {
	room--
	if node.Kind == yaml.AliasNode && room >= 0 {
		return roomAfter(node.Alias, room)
	}

	for _, child := range node.Content {
		if room < 0 {
			break
		}
		room = roomAfter(child, room)
	}
	return room
}

// valueOf follows aliases, so the node's size must have been checked.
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
	case node.Kind == yaml.AliasNode:
		v = valueOf(node.Alias)
	case node.Tag != "!!null":
		v = jsonfile.Text(node.Value)
	}
	return v
}

// YAML implements markdown.Parser.
func (Parser) YAML(fields any) string {
	text, _ := yaml.Marshal(fields) // texts, lists and booleans always encode
	return string(text)
}
