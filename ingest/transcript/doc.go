// Package transcript reads what was said in the session logs of Claude Code,
// Codex, Gemini CLI, OpenCode and Copilot CLI. It touches no store.
//
// Find the sources, then Read each one. A conversation's text has no secrets,
// tool output or injected context, and each turn starts a line with "user: ",
// "assistant: " or "tool: ".
//
// An episode holds these parts of a log as follows:
//
//   - A slash command or skill in Claude Code: user: /fix the cart page, without the text that it expands to. A
//     built-in command that sets a value, such as /model, or has no words after it is left out.
//   - A prompt typed while the agent works: user: , once. One that was taken back is left out.
//   - Shell input after !: tool: the user ran: git status, without its output.
//   - An editor's open files and selection: Left out. The hooks do not take them for the prompt either, so a
//     remember this in them proposes nothing.
//   - A compaction's summary, a task's notification, another session's message: Left out.
//   - A subagent's task: assistant: .
//
// Some logs do not say who wrote a text. These show as user: : the feedback of other tools' stop hooks in Gemini
// CLI, and a custom command's expanded text in OpenCode and in older Gemini chats. Copilot CLI hands such feedback
// to the hooks as a prompt, so it is among the session's observations, though not in the episode. What you type
// into Claude Code's permission and question dialogs is logged as a tool's result, and is not kept.
package transcript
