// Package capture asks a command of the user's, usually a small model, what a session's changes teach.
// It proposes the answers, and keeps a diff that got no usable one for another try.
//
//   - The changes are the difference between the checkout at the session's start and at its end: committed or not,
//     and whoever made them, so a pull counts too. An untracked file counts only if the session's agent wrote it.
//     Secrets, files such as .env, lock files, guidance files and .agents/ are left out. At most 48 KiB are sent: 8
//     KiB of a file, and the text of 40 tracked files. A session that is excluded from history is not captured, nor
//     is one whose host is killed. OpenCode reports no end, so there each turn that changes something is captured.
//   - The command runs in the background, with sh, in an empty folder. It reads a prompt on standard input, and
//     prints {"items": [{"type": "lesson", "text": "…", "reason": "…", "files": ["…"]}]}; prose or a code fence
//     around that does no harm. If it is an agent itself, its session is neither captured nor recorded.
//   - The items are validated, and dropped if they repeat a memory or a proposal, or were rejected before. The rest
//     wait in the inbox, in every mode.
//   - A failure, a time-out (120 s by default) or a junk answer is logged for capture status and doctor, and the
//     changes are kept for another try.
package capture
