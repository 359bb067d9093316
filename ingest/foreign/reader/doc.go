// Package reader reads the stores of other memory tools, and finds them on this machine.
//
// A passage of Markdown keeps what it depends on. Layout counts in any language, and sentences only in English:
//
//   - Headings, and labels in bold: Before it. The title of a project's own guidance is left out, unless it
//     forbids, limits or is one of several.
//   - The paragraph above a list: Before each item.
//   - A sentence such as "This section applies only to releases.": Before each passage of the section.
//   - "None of the above is allowed." after a list: After each item.
//   - A paragraph that starts with "This", "Otherwise", "Except" or the like: Joined to the one before it.
//   - globs, paths or applyTo, or a nested file's folder: The memory's files.
//   - A description that says when the file applies: Before each rule.
//   - A file that Cursor, Windsurf or Copilot loads only on request: Only on request (DESCRIPTION) before each
//     rule, at the level note.
//   - mandatory: true: The level critical.
package reader
