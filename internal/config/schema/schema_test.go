package schema

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/guard/policy"
)

func TestTheSchemaHasTheKeysThatAreRead(t *testing.T) {
	var root jsonschema.Schema
	if err := json.Unmarshal([]byte(Text), &root); err != nil {
		t.Fatal(err)
	}

	var compare func(key string, schema *jsonschema.Schema, read reflect.Type)
	compare = func(key string, schema *jsonschema.Schema, read reflect.Type) {
		switch read.Kind() {
		case reflect.Pointer:
			compare(key, schema, read.Elem())
		case reflect.Slice:
			compare(key, schema.Items, read.Elem())
		case reflect.Struct:
			fields := map[string]reflect.Type{}
			for _, field := range reflect.VisibleFields(read) {
				if name := field.Tag.Get("toml"); name != "" && name != "-" {
					fields[name] = field.Type
				}
			}

			if got, want := slices.Sorted(maps.Keys(schema.Properties)), slices.Sorted(maps.Keys(fields)); !slices.Equal(got, want) {
				t.Fatalf("%s has %v, and %v are read", key, got, want)
			}
			for name, field := range fields {
				compare(key+"."+name, schema.Properties[name], field)
			}
		}
	}

	compare("gate", root.Properties["gate"], reflect.TypeFor[checks.Settings]())
	compare("guard", root.Properties["guard"], reflect.TypeFor[policy.Pack]())
}
