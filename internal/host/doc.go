// Package host knows the coding agents that call our hooks: which of their events to register for, how to read
// their payloads as one Event, and how to write one Verdict in their dialect.
//
// A slow command's result, and a long output, reach the hook differently on each host:
//
//   - Claude Code: The log of its background task. Is read from the file that it saves. Of a failed command it
//     saves none, and gives only 5,000 characters from each end of the first 30,000.
//   - Codex: Its transcript, when the agent's poll sees the end. Keeps about 32 KiB from each end.
//   - Gemini CLI: The agent's listing of its background processes, or an error in the output that it reads. Arrives
//     whole.
//   - OpenCode: Nowhere: it ends the command at its time-out. Is read from the file that it saves.
//   - Copilot CLI: read_bash, or the session's log. Is read from the file that it saves.
//
// A hook with no objection prints nothing, and never approves a tool, so the host's own permission prompt still
// comes. Cursor gets {} instead: by its documentation silence blocks a tool only with failClosed, which is not set,
// but invalid JSON always does.
package host
