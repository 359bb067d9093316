// Package own tells the work that one agent's session did from everybody else's, so that the guard can let the session
// discard its own. It looks at a file just before and just after the session's tool changes it. Whatever happens to the
// file in between two such tools is somebody else's, and so is anything that it is unsure of.
//
// A tool here is a file tool, a command or script that names the file, or a formatter, generator, patch or package
// manager. Moving or copying another's uncommitted work into a file's place makes it theirs. A folder is the
// session's until something in it changes between two of its tools, or it passes 1,000 files. What somebody else
// changes while the tool runs is taken for the agent's.
package own
