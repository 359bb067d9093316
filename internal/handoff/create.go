package handoff

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/project"
	"agent-kernel/internal/handoff/manifest"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/lists"
)

// The kinds of manifest that can be made.
const (
	KindCheckpoint    = "checkpoint"
	KindHandoff       = "handoff"
	KindRetrospective = "retrospective"
)

// DefaultManifestBudget is the maximum, in tokens, of a new manifest that needs one.
const DefaultManifestBudget = 16000

// ManifestModes lists the modes of a manifest's context.
func ManifestModes() []string {
	return []string{string(manifest.Advisory), string(manifest.Bounded), string(manifest.Sealed)}
}

// NewManifest is what its author says. The rest comes from git and the recorded session.
type NewManifest struct {
	Kind, Name, Goal, Session string
	Done, Next                []string
	// Only a handoff has these.
	Success, Decisions, Warnings, Optional []string
	// Read and Optional are spelled as manifest.ParseSelector reads them.
	Read, Forbid []string
	Mode         string
	Budget       int
	// Out is the file to write, by default one in the kind's folder. DryRun writes none.
	Out    string
	DryRun bool
}

// MadeManifest is a new manifest, and its path.
type MadeManifest struct {
	Path    string
	Content []byte
}

// CreateManifest writes a manifest. It only reads the store, and never replaces a file.
func CreateManifest(ctx context.Context, k *kernel.Kernel, n NewManifest) (made MadeManifest, err error) {
	texts := append(lists.Pointers(n.Done, n.Next, n.Success, n.Decisions, n.Warnings), &n.Goal, &n.Name)
	k.Redact(texts...)
	if err := n.check(); err != nil {
		return made, err
	}

	ms := ManifestsHere(k.Options)
	here, err := k.Workspace(ctx)
	if err != nil {
		return made, err
	}

	var mutations []manifest.Mutation
	work, err := kernel.View(ctx, k, func(r *db.Reader) (work session.Work, err error) {
		work, err = session.CurrentWork(k, r, here, n.Session)
		if err == nil && n.Kind == KindRetrospective {
			mutations, err = learned(work, r, here)
		}
		return work, err
	})
	if err != nil {
		return made, err
	}

	d := manifest.Draft{
		Goal:      n.Goal,
		Pending:   lists.Distinct(n.Next),
		Success:   lists.Distinct(n.Success),
		Decisions: lists.Distinct(n.Decisions),
		Warnings:  lists.Distinct(n.Warnings),
		Context:   ms.contextOf(n),
	}

	for _, step := range lists.Distinct(n.Done) {
		d.Done = append(d.Done, manifest.Step{Step: step, Evidence: "as its author says"})
	}
	if err := ms.complete(ctx, &d, work); err != nil {
		return made, err
	}
	if n.Goal == "" && work.Task == "" && n.Kind != KindRetrospective {
		k.Notify("No request is recorded here, so the goal says little. Give one with --goal.")
	}

	d.Identity.Name = cmp.Or(n.Name, slugOf(d.Goal), n.Kind)
	full := ms.freePath(n.Kind, d.Identity.Name)
	if n.Out != "" {
		full = ms.here(n.Out)
	}

	d.Path = ms.repo.Name(full)
	var document any
	switch n.Kind {
	case KindCheckpoint:
		d.Continues = continuedHandoff(ctx, k, ms, here, d.Identity.Session)
		document, err = ms.repo.NewCheckpoint(ctx, d)
	case KindHandoff:
		document = ms.repo.NewHandoff(d)
	default:
		document = manifest.NewRetrospective(d, mutations)
	}

	if err != nil {
		return made, err
	}

	made = MadeManifest{d.Path, manifest.Encode(document)}
	if _, err := ms.repo.Parse(d.Path, made.Content); err != nil {
		return made, fmt.Errorf("the manifest would not be valid, so none was written:\n%w", err)
	}
	if n.DryRun {
		return made, nil
	}
	return made, ms.writeOutput(full, made.Content, "")
}

func (n NewManifest) check() error {
	const longest, most = 4000, 200

	forHandoff := slices.Concat(n.Success, n.Decisions, n.Warnings, n.Optional)
	all := slices.Concat(forHandoff, n.Done, n.Next, n.Read, n.Forbid)
	switch err := kernel.OneOf("kind of manifest", n.Kind, []string{KindCheckpoint, KindHandoff, KindRetrospective}); {
	case err != nil:
		return err
	case n.Kind == KindCheckpoint && len(forHandoff) > 0:
		return fault.Invalidf("a checkpoint has no place for --success, --decision, --warning or --optional: make a %s",
			KindHandoff)
	case n.Kind == KindRetrospective && (len(all) > 0 || n.Mode != "" || n.Budget != 0):
		return fault.Invalidf("a %s takes only --name, --goal, --session and --out", n.Kind)
	case len(all) > most:
		return fault.Invalidf("%d steps, notes and files are given, and the limit is %d: leave some out", len(all),
			most)
	}

	return kernel.FirstError(kernel.OneOf("mode", cmp.Or(n.Mode, string(manifest.Advisory)), ManifestModes()),
		kernel.AtMost("text", longest, append(all, n.Goal, n.Name)...))
}

// contextOf makes a manifest that forbids something sealed, unless it is told otherwise.
func (ms Manifests) contextOf(n NewManifest) (c manifest.HandoffContext) {
	place := kernel.Workspace{Dir: fspath.Real(ms.options.Dir), Root: ms.repo.Root}
	selectors := func(texts []string) (all []manifest.Selector) {
		for _, text := range lists.Distinct(texts) {
			s := manifest.Selector{Path: text}
			if !fspath.Exists(ms.locate(text)) {
				s = manifest.ParseSelector(text)
			}
			s.Path = place.Path(s.Path)
			if !fspath.Exists(ms.pathOf(s.Path)) {
				ms.notify(s.Path + " does not exist yet.")
			}
			all = append(all, s)
		}
		return all
	}

	c.Required, c.Optional, c.Forbidden = selectors(n.Read), selectors(n.Optional), place.Paths(n.Forbid)
	c.Policy.Mode = manifest.Mode(n.Mode)
	if n.Mode == "" && len(c.Forbidden) > 0 {
		c.Policy.Mode = manifest.Sealed
	}

	c.Budget.Maximum = n.Budget
	if n.Budget == 0 && (n.Kind == KindHandoff || c.Policy.Mode != "" || len(c.Required) > 0) {
		c.Budget = manifest.Budget{Target: DefaultManifestBudget / 2, Maximum: DefaultManifestBudget}
	}
	return c
}

// complete fills a draft from git and a session.
func (ms Manifests) complete(ctx context.Context, d *manifest.Draft, work session.Work) (err error) {
	d.Identity.Created = manifest.Stamp(ms.options.Clock())
	if d.State, err = ms.repo.State(ctx, ""); err != nil {
		return err
	}

	// Anybody may have saved an untracked file, so it counts only if the session wrote it or the author names it.
	ofTheWork := work.Written(ms.repo.Root)
	for _, named := range slices.Concat(d.Context.Required, d.Context.Optional) {
		ofTheWork = append(ofTheWork, named.Path)
	}
	d.State.Changed = slices.DeleteFunc(d.State.Changed, func(change manifest.Change) bool {
		return change.Untracked && !slices.Contains(ofTheWork, change.Path)
	})

	fill(work, d)
	d.Goal = cmp.Or(d.Goal, "Continue the work on "+cmp.Or(d.State.Branch, filepath.Base(ms.repo.Root)))
	return nil
}

// slugOf spells a text's first words for a file name, or returns "" if they have no Latin letter or digit.
func slugOf(text string) string {
	words := strings.Fields(text)
	text = strings.Join(words[:min(len(words), 6)], " ")
	if !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.Is(unicode.Latin, r) || ('0' <= r && r <= '9')
	}) {
		return ""
	}
	return strings.TrimRight(project.Slug(text), "._-")
}

func (ms Manifests) freePath(kind, name string) string {
	dir := map[string]string{
		KindCheckpoint:    manifest.CheckpointDir,
		KindHandoff:       manifest.HandoffDir,
		KindRetrospective: manifest.RetrospectiveDir,
	}[kind]

	stem := filepath.Join(ms.repo.Root, dir, cmp.Or(slugOf(name), kind)+ms.options.Clock().UTC().Format("-2006-01-02"))
	path := stem + ".json"
	for n := 2; fspath.Exists(path); n++ {
		path = fmt.Sprintf("%s-%d.json", stem, n)
	}
	return path
}

// continuedHandoff returns the path of the handoff that a session is working from, or "".
func continuedHandoff(
	ctx context.Context,
	k *kernel.Kernel,
	ms Manifests,
	here kernel.Workspace,
	sessionID string,
) string {
	// The reference is a help, and no reason to go without the checkpoint.
	m, _ := waitingManifest(ctx, k, ms, here, sessionID)
	if m == nil {
		return ""
	}
	if m.Handoff == nil {
		return m.Checkpoint.Task.HandoffRef
	}
	return m.Path
}

// waitingManifest returns the manifest in the tree that a session should know of: the active one, or else
// this branch's newest that is still fresh.
func waitingManifest(
	ctx context.Context,
	k *kernel.Kernel,
	ms Manifests,
	here kernel.Workspace,
	sessionID string,
) (*manifest.Manifest, error) {
	if active, _ := ms.stateDir.active(ms.repo.Root); active != nil {
		if m, err := ms.repo.Read(ms.pathOf(active.Manifest)); err == nil && m.Resumable() && !ms.isAutomatic(m) {
			return m, nil
		}
	}

	listed, err := ms.list(ctx, ms.usualDirs(), false)
	// A date in the future would keep one in front for ever.
	listed = slices.DeleteFunc(listed, func(m *manifest.Manifest) bool {
		return m.Created().After(ms.options.Clock().AddDate(0, 0, 1))
	})
	if err != nil || len(listed) == 0 {
		return nil, err
	}
	m, _ := manifest.Newest(listed) // of two as new, either will do
	return ifFresh(ctx, k, m, here, sessionID)
}

// ifFresh returns a manifest unless it is old, or another session has started since and edited files.
func ifFresh(
	ctx context.Context,
	k *kernel.Kernel,
	m *manifest.Manifest,
	here kernel.Workspace,
	sessionID string,
) (*manifest.Manifest, error) {
	if k.Options.Clock().Sub(m.Created()) > session.HandoffAge {
		return nil, nil
	}
	return kernel.View(ctx, k, func(r *db.Reader) (*manifest.Manifest, error) {
		sessions, err := session.SessionsIn(r, here)
		for _, s := range sessions {
			if s.ID == sessionID || !s.StartedAt.UTC().After(m.Created()) {
				continue
			}
			if edits, err := r.Count(db.KindObservation,
				db.Filter{Session: s.ID, Type: "file_edit"}); err != nil || edits > 0 {
				return nil, err
			}
		}

		return m, err
	})
}
