package manifest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

const eventNames = "branch_match branch_diverged branch_unknown commit_match commit_advanced commit_diverged commit_unknown " +
	"dirty_match dirty_changed dirty_tree_hash_match dirty_tree_hash_mismatch artifact_match artifact_missing artifact_hash_mismatch files_changed"

// The states of an event.
const (
	match    = "match"
	warn     = "warn"
	diverged = "diverged"
)

// Divergence is how a checkout differs from what a manifest recorded.
type Divergence struct {
	Events []Event `json:"events"`
	// Phases are the handoff's, after its invalidation rules.
	Phases []Phase `json:"phases"`
	// Hard says that the manifest can no longer be taken at its word.
	Hard bool `json:"hard_divergence"`
}

// Event is one comparison.
type Event struct {
	Event    string   `json:"event"`
	Status   string   `json:"status"`
	Path     string   `json:"path,omitempty"`
	Expected string   `json:"expected,omitempty"`
	Actual   string   `json:"actual,omitempty"`
	Count    int      `json:"count,omitempty"`
	Files    []string `json:"files,omitempty"`
}

// Divergence compares a checkpoint or a handoff with the checkout.
func (r Repo) Divergence(ctx context.Context, m *Manifest) (d Divergence, err error) {
	now, err := r.State(ctx, m.Path)
	if err != nil {
		return d, err
	}

	d.Events = []Event{}
	d.Phases = []Phase{}
	switch then := m.Revision(); {
	case r.Git:
		d.Events = append(d.Events, compare("branch", "diverged", diverged, then.Branch, now.Branch),
			r.compareCommits(ctx, then.Commit, now.Commit),
			compare("dirty", "changed", warn, strconv.FormatBool(then.Dirty), strconv.FormatBool(now.Dirty)))
	case then != Revision{}:
		d.Events = append(d.Events, Event{Event: "branch_unknown", Status: diverged},
			Event{Event: "commit_unknown", Status: diverged})
	}

	if m.Handoff != nil {
		for _, artifact := range m.Handoff.Provenance.Artifacts {
			d.Events = append(d.Events, r.compareArtifact(artifact))
		}
	} else if r.Git && m.Checkpoint.Provenance.DirtyTree != "" {
		tree, err := r.compareTree(ctx, m, now.Commit)
		if err != nil {
			return d, err
		}
		d.Events = append(d.Events, tree)
	}

	if files := r.writtenSince(m, now); len(files) > 0 {
		d.Events = append(d.Events, Event{Event: "files_changed", Status: warn, Count: len(files), Files: files})
	}
	if m.Handoff != nil {
		d.invalidate(m.Handoff)
	}
	d.Hard = slices.ContainsFunc(d.Events, func(e Event) bool { return e.Status == diverged })
	return d, ctx.Err() // a git that was cut short looks like a missing commit
}

// compare gives the event SUBJECT_match, or else SUBJECT_OTHERWISE with the status.
func compare(subject, otherwise, status, expected, actual string) Event {
	if expected == actual {
		return Event{Event: subject + "_match", Status: match}
	}
	return Event{Event: subject + "_" + otherwise, Status: status, Expected: expected, Actual: actual}
}

func (r Repo) compareCommits(ctx context.Context, recorded, head string) Event {
	if (recorded == "") != (head == "") {
		return Event{Event: "commit_unknown", Status: diverged, Expected: recorded, Actual: head}
	}

	commit := r.commit(ctx, recorded)
	e := compare("commit", "diverged", diverged, cmp.Or(commit, recorded), head)
	if commit == "" || commit == head {
		return e
	}

	var behind int
	counts, _ := r.git(ctx, "rev-list", "--left-right", "--count", commit+"..."+head)
	if _, err := fmt.Sscan(counts, &behind, &e.Count); err == nil && behind == 0 {
		e.Event = "commit_advanced"
		e.Status = warn
	}

	names, _ := r.diffNames(ctx, commit+".."+head) // they only add detail
	e.Files = slices.DeleteFunc(names, IsManifest)
	return e
}

// compareTree also takes it as a match if the same work has been committed since, or the manifest has been staged.
func (r Repo) compareTree(ctx context.Context, m *Manifest, head string) (Event, error) {
	recorded := m.Checkpoint.Provenance
	hash, err := r.dirtyTree(ctx, head)
	if commit := r.commit(ctx, recorded.Commit); err == nil && hash != recorded.DirtyTree && commit != "" {
		if same, _ := r.dirtyTree(ctx, commit, ":(exclude)"+CheckpointDir, ":(exclude)"+HandoffDir,
			":(exclude)"+RetrospectiveDir); same == recorded.DirtyTree {
			hash = same
		}
	}
	return compare("dirty_tree_hash", "mismatch", diverged, strings.ToLower(recorded.DirtyTree), hash), err
}

func (r Repo) compareArtifact(a Artifact) Event {
	hash, err := r.hashFile(a.Path)
	if err != nil {
		return Event{Event: "artifact_missing", Status: diverged, Path: a.Path}
	}
	e := compare("artifact", "hash_mismatch", diverged, strings.ToLower(a.SHA256), hash)
	e.Path = a.Path
	return e
}

// writtenSince finds by their times the uncommitted files that changed after the manifest was made. Its hashes say
// nothing of untracked files, nor which file it was. A checkpoint's outputs that are gone count too.
func (r Repo) writtenSince(m *Manifest, now State) (files []string) {
	seen := map[string]bool{}
	look := func(name string, existed bool) {
		if seen[name] || checkRelative(name) != nil {
			return
		}
		seen[name] = true
		if info, err := os.Lstat(r.abs(name)); (err == nil && !info.IsDir() && info.ModTime().After(m.Created())) ||
			(err != nil && existed) {
			files = append(files, name)
		}
	}

	if m.Handoff != nil {
		for _, artifact := range m.Handoff.Provenance.Artifacts {
			seen[artifact.Path] = true
		}
	} else {
		for _, output := range m.Checkpoint.Outputs {
			look(output, !strings.Contains(output, " ")) // one that was written by hand may be prose
		}
	}

	for _, change := range now.Changed {
		look(change.Path, !m.Revision().Dirty)
	}
	slices.Sort(files)
	return files
}

func (d *Divergence) invalidate(h *Handoff) {
	d.Phases = append(d.Phases, h.Workflow.Phases...)
	for _, rule := range h.Workflow.Rules {
		if slices.ContainsFunc(d.Events, rule.When.firesOn) {
			for i, phase := range d.Phases {
				if slices.Contains(rule.Phases, phase.Name) {
					d.Phases[i].Status = phaseInvalidated
				}
			}
		}
	}
}

func (t Trigger) firesOn(e Event) bool {
	named := func(name string) bool { return name != "" && matches(t.PathGlob, name) }
	return t.Event == e.Event && (t.PathGlob == "" || named(e.Path) || slices.ContainsFunc(e.Files, named))
}

// Changes says in words what does not match, the hard events first.
func (d Divergence) Changes() (changes []string) {
	for _, status := range []string{diverged, warn} {
		for _, e := range d.Events {
			if e.Status == status {
				changes = append(changes, e.describe())
			}
		}
	}
	return changes
}

func (e Event) describe() string {
	switch e.Event {
	case "branch_diverged":
		return fmt.Sprintf("The branch was %s, and is %s", cmp.Or(e.Expected, "none"), cmp.Or(e.Actual, "none"))
	case "branch_unknown":
		return "This folder is not in git, so it has no branch"
	case "commit_unknown":
		return "There is no commit to compare with"
	case "commit_diverged":
		return fmt.Sprintf("Commit %.12s is not in the history of %.12s%s", e.Expected, e.Actual,
			listing("; these differ: ", e.Files))
	case "commit_advanced":
		return fmt.Sprintf("New commits: %d%s", e.Count, listing(", which change ", e.Files))
	case "dirty_changed":
		if e.Actual == "true" {
			return "There are uncommitted changes, and there were none"
		}
		return "The uncommitted changes were committed, stashed or dropped"
	case "dirty_tree_hash_mismatch":
		return "The uncommitted changes are not the same"
	case "artifact_missing":
		return e.Path + " is gone"
	case "artifact_hash_mismatch":
		return e.Path + " has changed"
	}
	return listing("Written or removed since: ", e.Files)
}

// listing names the first few items after a lead, and counts the rest.
func listing(lead string, items []string) string {
	const most = 10
	switch {
	case len(items) == 0:
		return ""
	case len(items) > most:
		return fmt.Sprintf("%s%s and %d more", lead, strings.Join(items[:most], ", "), len(items)-most)
	}
	return lead + strings.Join(items, ", ")
}

// Invalidated names the phases that no longer count as done.
func (d Divergence) Invalidated() (names []string) {
	for _, phase := range d.Phases {
		if phase.Status == phaseInvalidated {
			names = append(names, phase.Name)
		}
	}
	return names
}
