package manifest

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"agent-kernel/internal/git/worktree"
)

// maxFiles bounds the files that a new manifest lists.
const maxFiles = 100

// Draft is what is known of the work, from which a manifest is made.
type Draft struct {
	Identity Identity
	State    State
	// Path is where the manifest will be kept.
	Path           string
	Goal, Position string
	// Continues is the handoff that a checkpoint follows.
	Continues string
	Done      []Step
	// Pending has the next step first.
	Pending []string
	// Edited are the files that the session changed, whether or not they are committed.
	Edited                       []string
	Success, Decisions, Warnings []string
	Context                      HandoffContext
}

// files lists the work's files that exist inside the repository, the session's own first.
func (r Repo) files(d Draft) (files []string) {
	names := slices.Clone(d.Edited)
	for _, change := range d.State.Changed {
		names = append(names, change.Path)
	}

	for _, name := range names {
		if len(files) == maxFiles {
			break
		}
		if full, err := r.Resolve(name); err == nil && !slices.Contains(files, name) && !IsManifest(name) {
			if info, err := os.Stat(full); err == nil && info.Mode().IsRegular() {
				files = append(files, name)
			}
		}
	}

	return files
}

func (d Draft) next() string {
	if len(d.Pending) > 0 {
		return d.Pending[0]
	}
	return "Look at the changed files, and go on towards the goal"
}

// NewCheckpoint makes a checkpoint.
func (r Repo) NewCheckpoint(ctx context.Context, d Draft) (c *Checkpoint, err error) {
	c = &Checkpoint{
		Schema:    CheckpointSchema,
		Identity:  d.Identity,
		Outputs:   r.files(d),
		Completed: append([]Step{}, d.Done...),
		Pending:   append([]string{}, d.Pending...),
	}

	c.Task.Goal = d.Goal
	c.Task.HandoffRef = d.Continues
	c.Resume.Position = cmp.Or(d.Position, "Under way")
	c.Resume.NextOperation = d.next()
	c.Context.Policy = d.Context.Policy
	c.Context.Bounds = d.Context.Bounds
	c.Provenance.Revision = d.State.Revision
	if d.State.Dirty {
		c.Provenance.DirtyTree, err = r.dirtyTree(ctx, d.State.Commit)
	}

	return c, err
}

// NewHandoff makes a handoff. What is done is inherited for as long as its files and its history stand.
func (r Repo) NewHandoff(d Draft) *Handoff {
	h := &Handoff{Schema: HandoffSchema, Context: d.Context, Warnings: d.Warnings}
	h.Identity.Identity = d.Identity
	h.Provenance.Revision = d.State.Revision
	h.Objective.Goal = d.Goal
	h.Objective.Success = append([]string{}, d.Success...)
	h.Context.Policy.Mode = cmp.Or(d.Context.Policy.Mode, Advisory)
	h.Execution.EntryPhase = d.next()
	h.Resume.Prompt = "Resume the handoff " + d.Path +
		". `agent-kernel manifest compile --bundle-out -` prints its context."
	if d.Position != "" {
		h.OpenThreads = []string{d.Position}
	}

	for _, decision := range d.Decisions {
		h.Contract.Decisions = append(h.Contract.Decisions, Decision{Decision: decision})
	}
	if d.State.Branch != "" {
		h.Runtime.Preflight = []Check{{Check: "current_branch", Expected: d.State.Branch}}
	}
	if d.State.Dirty && d.State.Commit != "" {
		h.Context.Optional = append(h.Context.Optional, Selector{GitDiff: "HEAD", Reason: "the uncommitted work"})
	}

	for _, name := range r.files(d) {
		if worktree.Sensitive(name) {
			continue
		}
		if hash, err := r.hashFile(name); err == nil {
			h.Provenance.Artifacts = append(h.Provenance.Artifacts, Artifact{Path: name, SHA256: hash})
		}

		required := slices.ContainsFunc(d.Context.Required, func(s Selector) bool { return s.Path == name })
		if !required && firstMatch(d.Context.Forbidden, name) == "" {
			h.Context.Optional = append(h.Context.Optional, Selector{Path: name})
		}
	}

	h.addPhases(d)
	return h
}

func (h *Handoff) addPhases(d Draft) {
	var done []string
	for _, step := range d.Done {
		h.Workflow.Phases = append(h.Workflow.Phases, Phase{step.Step, phaseInherited, step.Evidence})
		done = append(done, step.Step)
	}

	h.Workflow.Phases = append(h.Workflow.Phases, Phase{Name: d.next(), Status: phaseRequired})
	for _, step := range d.Pending[min(1, len(d.Pending)):] {
		h.Workflow.Phases = append(h.Workflow.Phases, Phase{Name: step, Status: phaseRequired})
	}

	if len(done) > 0 {
		for _, event := range []string{
			"branch_diverged",
			"commit_diverged",
			"artifact_missing",
			"artifact_hash_mismatch",
		} {
			h.Workflow.Rules = append(h.Workflow.Rules, Invalidation{Trigger{Event: event}, done})
		}
	}
}

// NewRetrospective makes a retrospective of what was learned, and of the uncommitted changes to agents' own files.
func NewRetrospective(d Draft, learned []Mutation) *Retrospective {
	r := &Retrospective{Schema: RetrospectiveSchema, Mutations: append([]Mutation{}, learned...)}
	r.Identity.Created = d.Identity.Created
	r.Identity.Session = d.Identity.Session
	r.Identity.Scope = d.Goal
	r.Analyzed.Learnings = len(learned)

	for _, change := range d.State.Changed {
		if kind := agentFileType(change.Path); kind != "" && len(r.Mutations) < len(learned)+maxFiles {
			r.Mutations = append(r.Mutations, Mutation{
				Op:     change.Op,
				Type:   kind,
				Path:   change.Path,
				Reason: "Changed in the working tree",
				Status: "applied",
			})
		}
	}

	return r
}

// agentFileType says what a file is to agents, or returns "" for any other.
func agentFileType(name string) string {
	if slices.Contains([]string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"}, path.Base(name)) {
		return "prose"
	}

	top, below, _ := strings.Cut(name, "/")
	if !slices.Contains([]string{".agents", ".claude", ".codex", ".gemini", ".opencode", ".cursor"}, top) {
		return ""
	}

	switch folder, _, _ := strings.Cut(below, "/"); folder {
	case "skills", "agents", "hooks":
		return strings.TrimSuffix(folder, "s")
	case "hooks.json":
		return "hook"
	case "rules":
		return "prose"
	}
	return ""
}
