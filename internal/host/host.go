package host

import (
	"fmt"
	"slices"
	"strings"
)

// Name identifies a host, as --host spells it.
type Name string

// The hosts. Cursor and Antigravity follow their vendors' documentation and have not been run.
const (
	Claude      Name = "claude"
	Codex       Name = "codex"
	Gemini      Name = "gemini"
	OpenCode    Name = "opencode"
	Cursor      Name = "cursor"
	Copilot     Name = "copilot"
	Antigravity Name = "antigravity"
)

// All lists the hosts in the order in which they are shown.
func All() []Name {
	return []Name{Claude, Codex, Gemini, OpenCode, Cursor, Copilot, Antigravity}
}

// Parse finds a host by its name, in any case. "claude-code", "codex-cli" and the like are accepted too.
func Parse(name string) (Name, error) {
	short := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), "-cli"), "-code")
	if slices.Contains(All(), Name(short)) {
		return Name(short), nil
	}
	var known []string
	for _, host := range All() {
		known = append(known, string(host))
	}
	return "", fmt.Errorf("unknown host %q: use one of %s", name, strings.Join(known, ", "))
}

// Every text that a hook gives to a model stands between these two lines, so that it can be told from the
// conversation when a transcript is read.
const (
	OpenMarker  = "[agent-kernel]"
	CloseMarker = "[/agent-kernel]"
)
