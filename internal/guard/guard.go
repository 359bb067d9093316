// Package guard judges a shell command, without running it, by how hard its effect is to undo.
package guard

import "context"

// Command judges a command line.
func Command(ctx context.Context, text string, s Setting) Verdict { return Verdict{} }

// Write judges an agent's file tool that writes or deletes path.
func Write(path string, s Setting) Verdict { return Verdict{} }

// Rules lists the built-in rules.
func Rules() []Rule { return nil }
