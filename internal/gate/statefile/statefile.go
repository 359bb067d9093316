// Package statefile parses a project's state files.
package statefile

import (
	"errors"
	"io"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/gate/checks"
)

// Read returns every mapping of a state file in YAML or JSON.
func Read(text string) (items []checks.Item, err error) {
	// YAML would misread JSON's comments, and refuse its tabs and some of its escapes.
	// The JSON parser has no limit on nesting, so it is not given what is past ours. The YAML parser has its own.
	if content := []byte(text + "\n"); jsonfile.CheckLimits(content) == nil {
		if document, err := hujson.Parse(content); err == nil {
			return fromJSON(text, &document), nil
		}
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return items, nil
		} else if err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}
		items = collect(items, &document)
	}
}

func collect(items []checks.Item, node *yaml.Node) []checks.Item {
	if node.Kind == yaml.MappingNode {
		item := checks.Item{Line: node.Line, Fields: map[string]string{}}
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
		items = collect(items, child)
	}
	return items
}

func fromJSON(text string, document *hujson.Value) (items []checks.Item) {
	line := 1
	counted := 0
	for value := range document.All() {
		object, ok := value.Value.(*hujson.Object)
		if !ok {
			continue
		}

		line = line + strings.Count(text[counted:value.StartOffset], "\n")
		counted = value.StartOffset
		item := checks.Item{Line: line, Fields: map[string]string{}}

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
