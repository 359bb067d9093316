// Package host knows the coding agents that call our hooks: which of their events to register for, how to read
// their payloads as one Event, and how to write one Verdict in their dialect.
//
// The result of a command that outlasts the host's wait comes from the background task's log in Claude Code, from
// the transcript in Codex, from the agent's listing or reading of its background processes in Gemini CLI, and from
// read_bash or the session's log in Copilot CLI. OpenCode ends the command instead.
//
// Claude Code, OpenCode and Copilot CLI save a long output in a file, which is read. For a failed command Claude
// Code saves none, and gives only 5,000 characters from each end of the first 30,000. Codex keeps about 32 KiB from
// each end, and Gemini CLI sends it whole.
//
// A hook with no objection prints nothing, and never approves a tool, so the host's own permission prompt still
// comes. Cursor gets {} instead: by its documentation silence blocks a tool only with failClosed, which is not set,
// but invalid JSON always does.
package host
