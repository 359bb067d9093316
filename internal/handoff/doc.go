// Package handoff carries work from one session to the next: checkpoints and handoffs, what a starting model is told
// of earlier work, and seals that forbid reading some files. Package manifest is the files' format.
package handoff
