// Package recall gives stored knowledge back: searches, lists, a context within a budget, and the hook steps that
// tell a model the rules for a start, a prompt or a file.
package recall
