package mcp

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
)

// A tool's arguments are a struct: the jsonschema tag describes a field, and one
// without omitempty is required. The types below take the spellings that models use.
type (
	// number may come as a fraction or in quotes.
	number int
	// list is an array of strings, or a single one.
	list []string
	// csv is a comma-separated string, or an array.
	csv []string

	memoryType string
	level      string
	scope      string
	format     string
)

const (
	formatJSON     format = "json"
	formatMarkdown format = "markdown"
)

// UnmarshalJSON implements json.Unmarshaler.
func (n *number) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	value, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	if err != nil || math.IsNaN(value) {
		return &json.UnmarshalTypeError{Value: "text", Type: reflect.TypeFor[number]()}
	}
	*n = number(max(math.MinInt32, min(value, math.MaxInt32)))
	return nil
}

// within returns the number inside a range, or the fallback if it was not given.
func (n number) within(least, most, fallback int) int {
	if n == 0 {
		return fallback
	}
	return max(least, min(int(n), most))
}

// UnmarshalJSON implements json.Unmarshaler.
func (l *list) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*l = make(list, 1)
		return json.Unmarshal(data, &(*l)[0])
	}
	return json.Unmarshal(data, (*[]string)(l))
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *csv) UnmarshalJSON(data []byte) error {
	var items list
	err := items.UnmarshalJSON(data)
	for _, item := range items {
		*c = append(*c, strings.Split(item, ",")...)
	}
	return err
}

// UnmarshalJSON implements json.Unmarshaler.
func (f *format) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*string)(f)); err != nil || *f == "" || *f == formatJSON || *f == formatMarkdown {
		return err
	}
	return fault.Invalidf("unknown response_format: use %s or %s", formatJSON, formatMarkdown)
}

// schemaOf gives each property one plain type, which is all that some hosts' models accept.
func schemaOf(arguments reflect.Type) (*jsonschema.Schema, error) {
	choice := func(values ...string) *jsonschema.Schema {
		schema := &jsonschema.Schema{Type: "string"}
		for _, value := range values {
			schema.Enum = append(schema.Enum, value)
		}
		return schema
	}

	schema, err := jsonschema.ForType(arguments,
		&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[number]():     {Type: "number"},
			reflect.TypeFor[*number]():    {Type: "number"},
			reflect.TypeFor[list]():       {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
			reflect.TypeFor[csv]():        {Type: "string"},
			reflect.TypeFor[memoryType](): choice(db.MemoryTypes()...),
			reflect.TypeFor[level]():      choice(db.Levels()...),
			reflect.TypeFor[scope]():      choice(db.Scopes()...),
			reflect.TypeFor[format]():     choice(string(formatJSON), string(formatMarkdown)),
		}})
	if err != nil {
		return nil, err
	}

	schema.AdditionalProperties = nil // hosts add arguments of their own
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}

	for _, property := range schema.Properties {
		if last := len(property.Types) - 1; last >= 0 {
			property.Type = property.Types[last]
			property.Types = nil // the other one is null
		}
	}
	return schema, nil
}

// decodeArguments fills a tool's struct, and names the argument that is missing or of another type.
func decodeArguments(raw json.RawMessage, schema *jsonschema.Schema, into any) error {
	if len(raw) == 0 {
		raw = json.RawMessage("{}")
	}

	var given map[string]json.RawMessage
	if json.Unmarshal(raw, &given) != nil {
		return fault.Invalid("the arguments must be a JSON object")
	}

	for _, name := range schema.Required {
		if value := string(given[name]); value == "" || value == "null" {
			return fault.Invalidf("the argument %q is missing", name)
		}
	}

	err := json.Unmarshal(raw, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if name := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:]; schema.Properties[name] != nil {
			return fault.Invalidf("the argument %q must be of type %s", name, schema.Properties[name].Type)
		}
	}
	return err
}
