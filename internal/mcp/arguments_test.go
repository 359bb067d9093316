package mcp

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

type probeArguments struct {
	Query  string `json:"query"`
	Limit  number `json:"limit,omitempty"`
	Files  list   `json:"files,omitempty"`
	Tags   csv    `json:"tags,omitempty"`
	Format format `json:"response_format,omitempty"`
}

func decodeProbe(t *testing.T, arguments string) (probeArguments, error) {
	t.Helper()

	schema, err := schemaOf(reflect.TypeFor[probeArguments]())
	if err != nil {
		t.Fatal(err)
	}

	var decoded probeArguments
	err = decodeArguments(json.RawMessage(arguments), schema, &decoded)
	return decoded, err
}

func TestArgumentsTakeTheSpellingsOfModels(t *testing.T) {
	want := probeArguments{Query: "q", Limit: 3, Files: list{"a,b"}, Tags: csv{"x", "y"}}
	for _, arguments := range []string{
		`{"query":"q","limit":3,"files":["a,b"],"tags":["x","y"]}`,
		`{"query":"q","limit":"3","files":"a,b","tags":"x,y"}`,
		`{"query":"q","limit":3.5,"files":"a,b","tags":["x,y"],"added_by_the_host":true}`,
	} {
		got, err := decodeProbe(t, arguments)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v (%v)", arguments, got, err)
		}
	}
}

func TestABadArgumentIsNamed(t *testing.T) {
	for arguments, want := range map[string]string{
		``:                                      `"query" is missing`,
		`{"query":null}`:                        `"query" is missing`,
		`["q"]`:                                 "must be a JSON object",
		`{"query":1}`:                           `"query" must be of type string`,
		`{"query":"q","limit":"many"}`:          `"limit" must be of type number`,
		`{"query":"q","response_format":"xml"}`: "unknown response_format",
	} {
		_, err := decodeProbe(t, arguments)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", arguments, err, want)
		}
	}
}

func TestANumberIsKeptWithinItsRange(t *testing.T) {
	for given, want := range map[number]int{0: 10, -4: 1, 7: 7, 900: 50} {
		if got := given.within(1, 50, 10); got != want {
			t.Errorf("%d: got %d, want %d", given, got, want)
		}
	}
}
