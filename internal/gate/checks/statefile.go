package checks

import (
	"errors"
	"io"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"agent-kernel/internal/file/filepattern"
	"agent-kernel/internal/file/jsonfile"
)

// ReadStateFile returns every mapping of a state file in YAML or JSON.
func ReadStateFile(text string) ([]Item, error) {
	// YAML would misread JSON's comments, and refuse its tabs and some of its escapes.
	// The JSON parser has no limit on nesting, so it is not given what is past ours. The YAML parser has its own.
	content := []byte(text + "\n")
	if jsonfile.CheckLimits(content) == nil {
		if document, err := hujson.Parse(content); err == nil {
			return jsonItems(text, &document), nil
		}
	}

	var items []Item
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return items, nil
		}
		if err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}
		items = appendYAMLItems(items, &document)
	}
}

func appendYAMLItems(items []Item, node *yaml.Node) []Item {
	if node.Kind == yaml.MappingNode {
		item := Item{Line: node.Line, Fields: map[string]string{}}
		for i := 0; i+1 < len(node.Content); i += 2 {
			value := node.Content[i+1]
			if value.Alias != nil {
				value = value.Alias
			}
			item.Fields[strings.ToLower(node.Content[i].Value)] = value.Value
		}
		items = append(items, item)
	}

	for _, child := range node.Content {
		items = appendYAMLItems(items, child)
	}
	return items
}

func jsonItems(text string, document *hujson.Value) (items []Item) {
	line := 1
	counted := 0
	for value := range document.All() {
		object, ok := value.Value.(*hujson.Object)
		if !ok {
			continue
		}

		line += strings.Count(text[counted:value.StartOffset], "\n")
		counted = value.StartOffset
		item := Item{Line: line, Fields: map[string]string{}}

		for _, member := range object.Members {
			name, _ := member.Name.Value.(hujson.Literal) // a name is always one
			if literal, ok := member.Value.Value.(hujson.Literal); ok {
				item.Fields[strings.ToLower(name.String())] = literal.String()
			}
		}
		items = append(items, item)
	}

	return items
}

// Item is one mapping of a state file: its scalar fields, by their keys in lower case.
type Item struct {
	Line   int
	Fields map[string]string
}

// IsStateFile reports whether a file's claims need evidence.
func (s *Settings) IsStateFile(name string) bool {
	return hasExtension(name, "yaml yml json") && filepattern.MatchAny(s.StateFiles, []string{name})
}
