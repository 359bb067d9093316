package plugin_test

import (
	"encoding/json"
	"os"
	"testing"

	"agent-kernel/internal/host"
)

// TestHooksFollowTheRegistrations keeps the plugin level with `enforce install`. UPDATE_DOCS=1 rewrites the file.
func TestHooksFollowTheRegistrations(t *testing.T) {
	type handler struct {
		Type    string  `json:"type"`
		Command string  `json:"command"`
		Timeout float64 `json:"timeout"`
	}
	type group struct {
		Matcher string    `json:"matcher,omitempty"`
		Hooks   []handler `json:"hooks"`
	}

	events := map[string][]group{}
	for _, r := range host.Claude.Registrations() {
		events[r.Event] = append(events[r.Event],
			group{
				r.Matcher,
				[]handler{{"command", "agent-kernel-hook " + r.Event + " --host claude; exit 0", r.Timeout.Seconds()}},
			})
	}

	encoded, err := json.MarshalIndent(map[string]map[string][]group{"hooks": events}, "", "  ")
	const path = "hooks/hooks.json"

	want := string(encoded) + "\n"
	if err == nil && os.Getenv("UPDATE_DOCS") != "" {
		err = os.WriteFile(path, []byte(want), 0o644)
	}
	if got, _ := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is out of date: run `make docs` (%v)", path, err)
	}
}
