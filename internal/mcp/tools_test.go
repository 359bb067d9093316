package mcp

import (
	"encoding/json"
	"os"
	"testing"
)

// Model APIs refuse a longer name, and Claude Code does not shorten it.
func TestNoToolsNameInThePluginPasses64Characters(t *testing.T) {
	var plugin struct {
		Name       string
		MCPServers map[string]any
	}
	text, err := os.ReadFile("../../plugin/.claude-plugin/plugin.json")
	if err != nil || json.Unmarshal(text, &plugin) != nil || len(plugin.MCPServers) == 0 {
		t.Fatalf("%v: %s", err, text)
	}

	for server := range plugin.MCPServers {
		for _, tool := range tools() {
			if name := "mcp__plugin_" + plugin.Name + "_" + server + "__" + toolPrefix + tool.name; len(name) > 64 {
				t.Errorf("%s has %d characters", name, len(name))
			}
		}
	}
}
