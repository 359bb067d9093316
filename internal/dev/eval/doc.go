// Command eval scores the query pipeline on labelled data, and the hooks on recorded sessions.
// docs/figures.md has the results.
//
// # Searches
//
// Each set is a folder with corpus.jsonl (id, text, and optionally title, group, date) and queries.jsonl (query,
// relevant, group). A query searches the documents of its group. An empty relevant means that nothing should be
// found. The data is not shipped.
//
// A turn counts as inside a context if 60% of its word triples are.
//
// # Rules
//
// A set of rules is a folder with corpus.jsonl (id, group, text, and optionally files and always) and queries.jsonl
// (group, kind, query, relevant, files). Each group is one project. kind is task, or idle for a prompt that needs
// no rule. A session is a start, the task as a prompt, and a read and an edit of each file.
//
// # Recorded sessions
//
// If the folder, or a set in it, has sessions.jsonl and classes.jsonl, its sessions are played in order to the
// hooks, as Claude Code's events. The replay has a scratch home, and a git repository for each project that is
// reset after every session. The commands are never run.
//
//   - Session: id, project, task, steps.
//   - Step: command, exit, output, with the project's folder written as /testbed. Optionally files, label (a
//     class's id, or another word), recovered (the session used the class's remedy and got past the error) and echo
//     (the step itself holds the remedy, so it is no repeat).
//   - Entry of files: [operation, path, text], where text may be [start, end] in the command's characters. The
//     operations are write, append, edit, touch, copy (from the path in text), restore, mkdir and remove.
//   - Class: One mistake that recurs: id, project, and remedy, a regular expression that may use lookarounds.
//
// Files are stand-ins: edit appends its text, and a project's file starts as one line. A repeat is a session's
// first mistake of a class that an earlier session recovered from. A reply holds a remedy if its first 2,000
// characters match.
//
// The measures are these, and a share of nothing is printed as NaN:
//
//   - prevented: Share of repeats whose remedy was shown before the command was chosen, or in a refusal of it.
//   - answered: Share of repeats whose remedy was shown no later than the reply to the failure.
//   - class mean: answered for each class, averaged, so that rare classes weigh as much as common ones.
//   - right replies: Share of replies to failures that hold that failure's remedy.
//   - useful: Share of the shown text that is useful: up to 600 characters for each remedy that is the step's own,
//     or that an earlier session used and this one has not been shown.
//   - noisy steps/1000: Steps of no class that got text, per 1,000 steps. Refusals are left out.
//   - tokens/session: Characters shown, divided by 4.
package main
