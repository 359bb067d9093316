// Package githook puts the scan of staged files in front of a repository's pre-commit hook.
//
// A hook that is a link or not a shell script moves to hooks.before-agent-kernel/ and is run from there under its
// own name, with links to the files that were beside it (so a find in it needs -L). If git tracks that hook, or
// another hook links to it, install changes nothing and prints the line to add by hand.
package githook
