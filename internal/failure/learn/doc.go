// Package learn finds out what ended a failure, and what the recoveries from one mistake have in common.
// It touches no store and no file, so live hooks and past transcripts feed it alike.
//
//	failure -> recovery -> remedy
//
// A [Trail] follows one session. Each failed command is a [Mistake]: its error, without the names that the agent chose.
// The failure is over when the same job runs without that error, under whatever spelling. What the session itself did in
// between is its recovery. [RemedyOf] then keeps what the recoveries of several sessions share.
//
// A failure is over when the same job runs without that error, even if it then meets another. The same job is:
//
//   - the same command, or a wider run of it, or the failed test alone;
//   - that command under another launcher (npx, python -m, pnpm for npm), or with another flag or variable;
//   - the same command in another folder, if something was not found;
//   - another test runner on the same files, or the project's own make test.
//
// Another package's tests, a formatter, a run that skips tests or checks, and a run while work is stashed end
// nothing.
//
// A recovery is the other spelling of the command, the commands that ran since its last failure, and the session's
// edits since its first. A file is read just before and after the agent's own tool writes it, so the user's edits and
// other sessions' are never credited. Nothing is credited after a pull, a switch of branches, a discard or the
// removal of a source file, after more than 30 edits and commands, or if a line silences a check (@ts-ignore, noqa,
// a skipped test). Ignored files, .env files and keys are named but not read.
package learn
