package host

import (
	_ "embed"
	"encoding/json"
	"strings"
)

//go:embed plugin.js
var pluginSource string

// OpenCodePlugin returns the JavaScript module that connects OpenCode to the hook. command is the program and its
// leading arguments, such as {"/usr/local/bin/agent-kernel-hook"}; the plugin adds "EVENT --host opencode".
func OpenCodePlugin(command []string) string {
	quoted, _ := json.Marshal(command) // strings always encode
	return strings.Replace(pluginSource, `["agent-kernel-hook"]`, string(quoted), 1)
}
