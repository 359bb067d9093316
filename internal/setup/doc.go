// Package setup does all that installs: guidance files, hooks, the MCP server, the git hook and a project's trust.
// It also splits a project that was joined wrongly.
package setup
