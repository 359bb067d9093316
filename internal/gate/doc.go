// Package gate keeps an agent from calling work done before the project's checks pass. It runs them at the end of a
// turn, keeps the evidence, and holds the reviews. Package checks reads the settings and runs single commands.
//
// # Old failures
//
// A failure that a session leaves behind stays new in its later turns: they are compared with the files before that
// work, until the gate lets one through.
//
// The earlier errors come from a run on those files in the evidence log. Without one, the failed check runs once on
// a copy in a private temporary folder, which is then removed. Your files and your repository are only read.
//
//   - The copy has what git ignores, such as node_modules and .venv, except for caches and what was written since.
//     It may take 90 seconds and 4 GiB.
//   - Paths to the project lead to the copy: in links, small text files, variables and Python's editable installs.
//     If the output names the project's folder, or Python opens a file there, the run does not count.
//   - To restore uncommitted work, the session's journal keeps its text. It leaves out files that hold a secret,
//     and untracked files that the agent did not write.
//
// Where the errors cannot be compared, the failure holds the turn but raises no profile, and the refusal says why.
// That is so:
//
//   - without git, or if the agent changed a file whose earlier text was not kept;
//   - if an ignored file or package is gone, or one such as .env has changed;
//   - if the check uses Docker, ssh or the like, runs out of time, names no error, or prints more than about 512
//     KiB.
//
// # Changed settings
//
// A turn is judged by the settings that it began with. If they are stashed, deleted or edited meanwhile, the
// earlier ones apply, also to the session's later turns, until they are put back, a person runs gate trust, or they
// change between two turns. Another branch's trusted checks count at once. If a trusted gate's settings are gone
// when a turn begins, an agent that changes files must say, once a session, that its work is unverified.
//
// # Sandboxes
//
// Codex's sandbox cannot write the store. There review and gate wrap-gap leave an errand in a temporary file and
// print its name. The hook after the command carries it out, and tells the agent the result. So the command's
// output must not be thrown away.
//
// The hook takes the agent's name and session from the host, and ignores --agent. A hand-off is completed when the
// turn ends, where the hook runs the trusted checks itself. An errand can therefore bring neither a receipt nor a
// second reviewer.
//
// # The evidence log
//
// Runs, rises, gaps, reviews and trust go into the checkout's evidence log in the store (gate log). Each entry's
// hash covers the one before it, and gate status --verify follows the chain.
//
// That shows edits, but not a log that was rewritten whole.
package gate
