// Package guard decides whether a command or an edit may go ahead. It joins the built-in rules (package rules), the
// user's own (package policy), change contracts and the gate's objections, logs what it stops, and lets a person
// allow it.
package guard
