package setup

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
)

func TestHookStatusHasOnlyItsReleasedKeys(t *testing.T) {
	encoded, err := json.Marshal(HookStatus{})
	if err != nil {
		t.Fatal(err)
	}
	var fields map[string]any
	if err := json.Unmarshal(encoded, &fields); err != nil {
		t.Fatal(err)
	}

	want := []string{"events", "found", "host", "path", "state", "steps", "tested"}
	if got := slices.Sorted(maps.Keys(fields)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
