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
// store is the folder that the hook must be told to use, or "".
func OpenCodePlugin(command []string, store string) string {
	quotedCommand, _ := json.Marshal(command) // strings always encode
	quotedStore, _ := json.Marshal(store)
	return strings.NewReplacer(
		`const command = ["agent-kernel-hook"]`, "const command = "+string(quotedCommand),
		`const store = ""`, "const store = "+string(quotedStore),
	).Replace(pluginSource)
}
