package kernel

import (
	"cmp"
	"os"
	"strings"
)

// Caller is who runs a command. The name is the caller's own word, or else a guess from the environment.
type Caller struct {
	Name string `json:"name"`
	// Session identifies the host's session, where the host tells its shell.
	Session string `json:"session,omitempty"`
	// Named says that the caller gave the name, so that it is no guess.
	Named bool `json:"-"`
}

// WhoCalls returns the caller of this process. name may be empty.
func WhoCalls(name string) Caller {
	var hosts []string
	var sessions string
	// Each host sets one variable that shows it is there, and one that tells its sessions apart.
	for _, h := range []struct{ name, sign, session string }{
		{"claude", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID"},
		{"codex", "CODEX_THREAD_ID", "CODEX_THREAD_ID"},
		{"gemini", "GEMINI_CLI", "GEMINI_SESSION_ID"},
		{"opencode", "OPENCODE", "OPENCODE_PID"},
		{"copilot", "COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"},
	} {
		if os.Getenv(h.sign) != "" {
			hosts = append(hosts, h.name)
			sessions += os.Getenv(h.session)
		}
	}

	// An agent that another one started has the variables of both, and so gets a name of its own: "claude+codex".
	caller := Caller{
		Name:  cmp.Or(strings.TrimSpace(name), strings.Join(hosts, "+")),
		Named: strings.TrimSpace(name) != "",
	}
	if sessions != "" {
		caller.Session = CallerIn(strings.Join(hosts, " "), sessions).Session
	}
	return caller
}

// CallerIn returns the agent of a host's session, as WhoCalls names it in that session's shell.
func CallerIn(host, session string) Caller {
	return Caller{Name: host, Session: Digest(host + session)[:16], Named: true}
}
