// Package own tells the work that one agent's session did from everybody else's, so that the guard can let the session
// discard its own. It looks at a file just before and just after the session's tool changes it. Whatever happens to the
// file in between two such tools is somebody else's, and so is anything that it is unsure of.
//
// The hooks look at a file just before and just after the session's tool changes it: a file tool, a command that
// names it, a script that names it, or a formatter, generator, patch or package manager. Any other change makes the
// file somebody else's, and so does moving or copying another's uncommitted work into its place. A folder is the
// session's until something in it changes between two of its tools, or it passes 1,000 files. A change of yours to
// such a file or folder while that tool runs is taken for the agent's. guard --command has no session, so nothing
// is its own.
package own
