package userfile

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ErrLayout is the error for a YAML file that is sound, but has no place for a block, as when it is written like JSON.
var ErrLayout = errors.New("is laid out so that a marked block cannot be changed alone")

// PutMember makes a block the home of one member of a YAML mapping, and of any keys that lead to it and are missing.
// body is the member's value, on lines of its own and not indented. After an error the file is as it was.
func (f *File) PutMember(b Block, member Path, body string) error {
	return f.editMember(b, member, func(text string) (string, error) {
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			return "", err
		}

		place := placeIn(&document, member)
		block := indented(b.Start+"\n"+nested(place.missing, body)+b.End+"\n", place.indent)
		return insertBelow(text, place.line, f.withLineEndings(block), f.lineEnding()), nil
	})
}

// RemoveMember is the inverse of PutMember.
func (f *File) RemoveMember(b Block, member Path) error {
	if !b.HoldsMarker(f.text) {
		return nil
	}
	return f.editMember(b, member, func(text string) (string, error) { return text, nil })
}

// editMember gives edit the text without the block, and takes the result if all outside the member means what it did.
func (f *File) editMember(b Block, member Path, edit func(string) (string, error)) error {
	var before, after map[string]any
	if err := yaml.Unmarshal([]byte(f.text), &before); err != nil {
		return f.refuse("is not valid YAML (%s)", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	blocks, err := f.blocks(b)
	if err != nil {
		return err
	}

	b.First = true // such a block has no blank line before it
	text, err := edit(b.without(f.text, blocks))
	if err != nil || yaml.Unmarshal([]byte(text), &after) != nil || !sameOutside(before, after, member) {
		return fmt.Errorf("%s %w", f.path, ErrLayout)
	}

	f.set(text, Update)
	return nil
}

// A yamlPlace is where a new member goes: below a line, which is 0 for the last one.
type yamlPlace struct {
	line, indent int
	missing      Path
}

// placeIn follows a member's path as far as the document has it.
func placeIn(document *yaml.Node, member Path) yamlPlace {
	place := yamlPlace{missing: member}
	if len(document.Content) == 0 {
		return place
	}

	for mapping := document.Content[0]; len(place.missing) > 1; {
		key, value := memberOf(mapping, place.missing[0])
		if key == nil {
			break
		}

		place = yamlPlace{line: key.Line, indent: key.Column + 1, missing: place.missing[1:]}
		if len(value.Content) > 0 {
			place.indent = value.Content[0].Column - 1
		}
		mapping = value
	}
	return place
}

func memberOf(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	return nil, nil
}

func nested(keys Path, body string) string {
	if len(keys) == 0 {
		return strings.TrimSuffix(body, "\n") + "\n"
	}
	return keys[0] + ":\n" + indented(nested(keys[1:], body), 2)
}

func indented(text string, spaces int) string {
	var out strings.Builder
	for l := range strings.Lines(text) {
		out.WriteString(strings.Repeat(" ", spaces) + l)
	}
	return out.String()
}

// insertBelow puts a block below a line. A text that had no last line ending has none afterwards.
func insertBelow(text string, line int, block, ending string) string {
	at := len(text)
	if lines := splitLines(text); line > 0 && line <= len(lines) {
		at = lines[line-1].end
	}

	if at > 0 && text[at-1] != '\n' {
		return text + ending + strings.TrimSuffix(block, ending)
	}
	return text[:at] + block + text[at:]
}
