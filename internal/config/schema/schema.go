// Package schema checks a project's settings against the JSON Schema that ships with the program.
// It stands apart so that the lean hook need not link the validator.
//
// The walk down to single values is ours. santhosh-tekuri/jsonschema would report every fault by itself,
// but adds 8 ms of CPU time to the start of every command, which otherwise takes 17 ms.
package schema

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/pelletier/go-toml/v2"

	"agent-kernel/internal/config"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/text/spelling"
)

// Text is the schema.
//
//go:embed config.schema.json
var Text string

// Check returns every place at which a file departs from the schema.
func Check(file config.File) []textfile.Fault {
	var root jsonschema.Schema
	if err := json.Unmarshal([]byte(Text), &root); err != nil {
		return []textfile.Fault{{File: "the schema", Cause: err.Error()}}
	}
	document := map[string]any{}
	if err := toml.Unmarshal([]byte(file.Text), &document); err != nil {
		return []textfile.Fault{file.FaultOf(err)}
	}
	return check(file, "", &root, document)
}

// check goes down to single values, because the validator stops at its first fault and does not say where that is.
func check(file config.File, key string, schema *jsonschema.Schema, value any) (faults []textfile.Fault) {
	below := func(name string) string { return strings.TrimPrefix(key+"."+name, ".") }
	if table, ok := value.(map[string]any); ok && schema.Properties != nil {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			if len(faults) >= config.MaxFaults {
				break
			}
			if known := schema.Properties[name]; known != nil {
				faults = append(faults, check(file, below(name), known, table[name])...)
			} else {
				faults = append(faults, file.FaultAt(below(name), "unknown key%s", suggestion(name, schema)))
			}
		}
	} else if list, ok := value.([]any); ok && schema.Items != nil {
		for i, item := range list {
			faults = append(faults, check(file, below(fmt.Sprint(i)), schema.Items, item)...)
			if len(faults) >= config.MaxFaults {
				break
			}
		}
	}

	if len(faults) > 0 {
		return faults
	}

	resolved, err := schema.CloneSchemas().Resolve(nil)
	if err == nil {
		err = resolved.Validate(value)
	}
	if err != nil {
		return []textfile.Fault{file.FaultAt(key, "it must be %s", wanted(schema))}
	}
	return nil
}

func wanted(schema *jsonschema.Schema) string {
	switch {
	case schema.Enum != nil:
		return "one of " + strings.ReplaceAll(strings.Trim(fmt.Sprint(schema.Enum), "[]"), " ", ", ")
	case schema.Maximum != nil:
		return fmt.Sprintf("a whole number from %.0f to %.0f", *schema.Minimum, *schema.Maximum)
	case schema.Minimum != nil:
		return fmt.Sprintf("a whole number, %.0f or more", *schema.Minimum)
	case schema.MinLength != nil:
		return "text in quotes, and not empty"
	case schema.Required != nil:
		return "a table with " + strings.Join(schema.Required, " and ")
	}
	return map[string]string{
		"string":  "text in quotes",
		"boolean": "true or false",
		"array":   "a list",
		"object":  "a table",
	}[schema.Type]
}

func suggestion(name string, schema *jsonschema.Schema) string {
	known := spelling.Closest(strings.ToLower(name), slices.Sorted(maps.Keys(schema.Properties)))
	if known == "" {
		return ""
	}
	return "; did you mean " + known + "?"
}
