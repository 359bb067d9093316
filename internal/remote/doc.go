// Package remote keeps stores on several machines level through a branch of a git repository, one file for each record.
//
// The branch's history is a straight line. A sync fetches its tip, merges what changed since the base into the store,
// and pushes what still differs as one commit; if another machine was quicker, it starts again. The base is the last
// commit whose content the store holds, and is saved in the same transaction as the last of that content. A commit is
// noted before it is pushed, so that after an interruption the branch itself tells whether it arrived, and no count
// is added twice. Each commit names the store that made it. A store that meets a commit of its own which it does not
// know has been restored or copied, and so may hold changes that the branch has already.
//
// Projects are matched by their origin. Where one side has none, the first commit and the name must agree, and
// without git the name. On a team's remote the first commit is enough, so forks work.
//
// Clocks decide no conflict. At a first sync, a forgotten record stays only if the other copy is a later version
// than the machine that forgot it had seen.
//
// The records are on the branch agent-kernel (or --branch), which shares no history with your code: one JSON file
// for each record, such as memories/3f/ID.json, and agent-kernel.json with the format's number. A deleted record's
// file holds deletedAt, and either purged, or under seen the numbers and short digests of its versions. Git's
// history keeps what it said.
//
// If the branch's history is replaced, or a remote is removed and added again, both sides merge as at a first sync:
// of two counts the higher one stays.
package remote
