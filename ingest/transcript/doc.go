// Package transcript reads what was said in the session logs of Claude Code,
// Codex, Gemini CLI, OpenCode and Copilot CLI. It touches no store.
//
// Find the sources, then Read each one. A conversation's text has no secrets,
// tool output or injected context, and each turn starts a line with "user: ",
// "assistant: " or "tool: ".
//
// Not all that a log files under the user is the user's own words:
//
//   - A slash command is kept as it was typed, without the text that it expands to. A built-in one that sets a
//     value, such as /model, or has no words after it is left out.
//   - A prompt that was typed while the agent worked is kept once, unless it was taken back.
//   - Shell input after "!" becomes a tool's line, without its output.
//   - An editor's open files and selection, a compaction's summary, a task's notification and another session's
//     message are left out.
//   - A subagent's task counts as the assistant's.
//
// Some logs do not say who wrote a text, which then passes for the user's: the feedback of other tools' stop hooks
// in Gemini CLI, and a custom command's expanded text in OpenCode and in older Gemini chats.
package transcript
