// Package install knows where each coding agent reads its hooks, MCP servers,
// guidance and skills, and plans the edits that put ours there or take them out.
// Start at Installer.
//
// # Guidance
//
// AGENTS.md holds the memories, and CLAUDE.md and GEMINI.md import it, so each arrives once. Copilot CLI reads all
// three and follows an import in CLAUDE.md, so with Copilot among the hosts, Claude's import goes into
// .claude/CLAUDE.md. Where you keep text of your own in both files, nothing is imported and each gets the memories.
// Copilot CLI has them twice if that happens to GEMINI.md, or if your own CLAUDE.md imports AGENTS.md. A file's
// block leaves out the memories that your own text in it has already. Cursor, Antigravity and Windsurf read
// AGENTS.md too, so their rule files repeat only the critical rules.
//
// AGENTS.md is written for Codex, for OpenCode, and for Copilot beside Claude Code or Gemini CLI. Otherwise, as in
// link --host claude,cursor, each host's files hold everything. Memories that name files then become glob rules
// (agent-kernel-* in .claude/rules, .github/instructions or the host's rule folder), unless they are critical.
//
// link --global also writes your global memories, for all who can read the repository; your store remembers that
// choice. link --project-only leaves out even our skills and the note on how to use the program, which sync
// provides. The files record --host and --project-only, so a later link or link --check needs neither.
//
// # Hook lines
//
// A project's file that names a full path or a store has the line of the system that wrote it. Copilot's entries
// have a line for each shell. Cursor's lines print {} for a missing program; in a project they have no ending, and
// Cursor goes ahead on the shell's exit code. Antigravity uses cmd on Windows and mangles quotes, so its line ends
// in || exit 0, or is an encoded PowerShell command if it would need them.
package install
