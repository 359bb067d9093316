// Package manifest reads, checks and makes the files from which work is resumed: checkpoints, handoffs and
// retrospectives, in KERNEL's v1 formats. It compares one with a checkout, gathers the context that it names
// within a budget, and tells which reads it forbids. It needs no store.
//
// The hook reads manifests, and takes about 5 ms in all, so they are not checked by a JSON Schema library.
// santhosh-tekuri/jsonschema adds 8 ms of CPU time to the start of any program that links it. google/jsonschema-go
// takes 2 ms to check a handoff, and reports only one of its faults.
//
// A checkout can diverge from a manifest in these ways. All but the last three are hard:
//
//   - branch_diverged: Another branch.
//   - commit_diverged: The recorded commit is not in this history.
//   - branch_unknown, commit_unknown: There is nothing to compare with.
//   - dirty_tree_hash_mismatch: A checkpoint's changes to tracked files are not the same.
//   - artifact_missing, artifact_hash_mismatch: A handoff's file is gone or changed.
//   - commit_advanced: New commits, with their files.
//   - dirty_changed: The tree was clean and is not, or the reverse.
//   - files_changed: Uncommitted files, untracked ones included, that were written or removed since, going by their
//     times.
//
// Manifests do not count as changes, here or for the gate. A handoff's invalidation_rules turn events into phases
// that must be checked again.
package manifest
