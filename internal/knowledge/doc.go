// Package knowledge keeps the store level with the rules that a repository holds in .agents/, and writes them there.
// Package agentsdir reads and writes that folder, and package capture proposes rules from a session's changes.
package knowledge
