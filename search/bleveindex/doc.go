// Package bleveindex keeps the Bleve index that nominates search candidates.
//
// A Bleve index that is open for writing locks every other process out. So the
// index is a series of generations: each is built in a scratch folder, published
// by a rename, and from then on only opened read-only. It is a cache. Whatever
// goes wrong with it is an error to the caller, who then asks FTS5.
//
// Generations are kept up as follows:
//
//   - After a command, if more than 48 texts or 20,000 words were saved since the last generation, the index is
//     refreshed. Up to 2,000 texts are done at once; more go to a background process. One process refreshes at a
//     time, and none waits for it.
//   - A refresh hard-links the old segments into a new folder, applies the changes, merges segments if there are
//     many, and renames the folder into place.
//   - A generation records the point in the store's history that it was built at, with a random stamp. One from
//     another or a restored store is ignored. So is one whose files do not match their recorded sizes and
//     checksums.
package bleveindex
