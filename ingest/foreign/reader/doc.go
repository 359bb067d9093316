// Package reader reads the stores of other memory tools, and finds them on this machine.
//
// A passage of Markdown keeps what it depends on. Layout counts in any language, and sentences only in English:
//
//   - Headings, bold labels, the paragraph above a list, and a sentence or description that says when a section or
//     file applies go before each passage. The title of a project's own guidance is left out, unless it forbids,
//     limits or is one of several.
//   - "None of the above is allowed." after a list goes after each item.
//   - A paragraph that starts with "This", "Otherwise", "Except" or the like is joined to the one before it.
//   - The keys globs, paths and applyTo, or a nested file's folder, give the memory's files.
//   - The rules of a file that its host loads only on request say so, and have the level note.
package reader
