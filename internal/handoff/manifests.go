package handoff

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/safefile"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/handoff/manifest"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/tokens"
	"agent-kernel/internal/text/visible"
)

// Manifests are those of the checkout that the working folder is in. Reading them needs no store.
type Manifests struct {
	options  kernel.Options
	repo     manifest.Repo
	stateDir StateDir
}

// ManifestsHere finds the checkout.
func ManifestsHere(options kernel.Options) Manifests {
	return Manifests{options, repoOf(options.Dir), StateDirOf(options)}
}

func repoOf(dir string) manifest.Repo {
	s := kernel.CheckoutAt(dir)
	return manifest.Repo{Root: s.Repository.Root, Git: s.HasGit}
}

func (ms Manifests) notify(message string) {
	if ms.options.Notify != nil {
		ms.options.Notify(message)
	}
}

// here makes a path absolute from the working folder.
func (ms Manifests) here(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(fspath.Real(ms.options.Dir), path)
}

// locate takes a path from the working folder or, if it exists only there, from the top of the checkout.
func (ms Manifests) locate(path string) string {
	full := ms.here(path)
	if fromTop := filepath.Join(ms.repo.Root, path); !filepath.IsAbs(path) && !fspath.Exists(full) &&
		fspath.Exists(fromTop) {
		return fromTop
	}
	if !fspath.Within(ms.repo.Root, full) {
		return fspath.Real(full)
	}
	return full
}

// ManifestVerdict is the verdict on a file.
type ManifestVerdict struct {
	Manifest string           `json:"manifest"`
	Valid    bool             `json:"valid"`
	Schema   string           `json:"schema,omitempty"`
	Faults   []textfile.Fault `json:"faults"`
}

// Validate checks a manifest or a receipt. Only a file that cannot be read is an error.
func (ms Manifests) Validate(path string) (ManifestVerdict, error) {
	full := ms.locate(path)
	m, err := ms.repo.Read(full)
	if faults, invalid := errors.AsType[manifest.Faults](err); invalid {
		return ManifestVerdict{Manifest: ms.repo.Name(full), Faults: faults}, nil
	}
	if err != nil {
		return ManifestVerdict{}, err
	}
	return ManifestVerdict{m.Path, true, m.Schema, []textfile.Fault{}}, nil
}

// ManifestRef names a checkpoint or a handoff.
type ManifestRef struct {
	Manifest string `json:"manifest"`
	Schema   string `json:"schema"`
	Name     string `json:"name"`
	Created  string `json:"created"`
	Branch   string `json:"branch"`
}

func refOf(m *manifest.Manifest) ManifestRef {
	return ManifestRef{m.Path, m.Schema, m.Identity().Name, m.Identity().Created, m.Revision().Branch}
}

// Latest returns the newest manifest of this branch, or nil. Without dirs it looks in the usual folders and among the
// automatic checkpoints.
func (ms Manifests) Latest(ctx context.Context, dirs []string, anyBranch bool) (*ManifestRef, error) {
	m, err := ms.latest(ctx, dirs, anyBranch)
	if m == nil || err != nil {
		return nil, err
	}
	return new(refOf(m)), nil
}

func (ms Manifests) latest(ctx context.Context, given []string, anyBranch bool) (*manifest.Manifest, error) {
	var dirs []string
	for _, dir := range given {
		dirs = append(dirs, ms.locate(dir))
		if !fspath.IsFolder(dirs[len(dirs)-1]) {
			return nil, fault.Invalidf("%s is not a folder", dir)
		}
	}

	if len(given) == 0 {
		dirs = append(ms.usualDirs(), ms.stateDir.checkpointsDir(ms.repo.Root))
	}

	listed, err := ms.list(ctx, lists.Distinct(dirs), anyBranch)
	if err != nil {
		return nil, err
	}

	// What a session wrote on purpose says more than the checkpoint that was made for it afterwards.
	return manifest.Newest(slices.DeleteFunc(slices.Clone(listed), func(m *manifest.Manifest) bool {
		return ms.isAutomatic(m) && slices.ContainsFunc(listed, func(other *manifest.Manifest) bool {
			return other.Handoff != nil && other.Identity().Session == m.Identity().Session
		})
	}))
}

func (ms Manifests) usualDirs() []string {
	return []string{
		filepath.Join(ms.repo.Root, manifest.CheckpointDir),
		filepath.Join(ms.repo.Root, manifest.HandoffDir),
	}
}

func (ms Manifests) isAutomatic(m *manifest.Manifest) bool {
	return fspath.Within(string(ms.stateDir), ms.pathOf(m.Path))
}

func (ms Manifests) pathOf(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(ms.repo.Root, name)
}

func (ms Manifests) list(ctx context.Context, dirs []string, anyBranch bool) ([]*manifest.Manifest, error) {
	listed, broken := ms.repo.List(dirs...)
	for _, err := range broken {
		ms.notify("Skipped " + visible.FirstLine(err.Error()))
	}
	if anyBranch || len(listed) == 0 {
		return listed, nil
	}
	branch, err := ms.repo.Branch(ctx)
	return slices.DeleteFunc(listed, func(m *manifest.Manifest) bool { return m.Revision().Branch != branch }), err
}

// open reads a checkpoint or a handoff. Without a path it is the latest.
func (ms Manifests) open(ctx context.Context, path string) (*manifest.Manifest, error) {
	if path == "" {
		m, err := ms.latest(ctx, nil, false)
		if m == nil && err == nil {
			err = fault.Invalid("this branch has no manifest: name one, or make one with `agent-kernel manifest create`")
		}
		return m, err
	}

	m, err := ms.repo.Read(ms.locate(path))
	if err == nil && !m.Resumable() {
		err = fault.Invalidf("%s is a %s, and only a checkpoint or a handoff can be resumed", m.Path, m.Schema)
	}
	return m, err
}

// Diverged is a manifest's divergence.
type Diverged struct {
	Manifest string `json:"manifest"`
	manifest.Divergence
}

// Divergence compares a manifest with the checkout.
func (ms Manifests) Divergence(ctx context.Context, path string) (Diverged, error) {
	m, err := ms.open(ctx, path)
	if err != nil {
		return Diverged{}, err
	}
	d, err := ms.repo.Divergence(ctx, m)
	return Diverged{m.Path, d}, err
}

// Preflight runs a manifest's checks.
func (ms Manifests) Preflight(ctx context.Context, path string) (manifest.Preflight, error) {
	m, err := ms.open(ctx, path)
	if err != nil {
		return manifest.Preflight{}, err
	}
	return ms.repo.Preflight(ctx, m), nil
}

// Resumption says where to go on. A checkpoint has Position and NextOperation, and a handoff EntryPhase and Prompt.
type Resumption struct {
	ManifestRef
	Position      string              `json:"position,omitempty"`
	NextOperation string              `json:"next_operation,omitempty"`
	EntryPhase    string              `json:"entry_phase,omitempty"`
	Prompt        string              `json:"prompt,omitempty"`
	Entrypoint    string              `json:"entrypoint,omitempty"`
	Briefing      string              `json:"briefing"`
	Divergence    manifest.Divergence `json:"divergence"`
}

// Resume reads a manifest for the agent that takes over.
func (ms Manifests) Resume(ctx context.Context, path string) (r Resumption, err error) {
	m, err := ms.open(ctx, path)
	if err != nil {
		return r, err
	}

	r.Divergence, err = ms.repo.Divergence(ctx, m)
	r.ManifestRef = refOf(m)
	r.Briefing = m.Briefing(r.Divergence.Phases)

	if h := m.Handoff; h != nil {
		r.EntryPhase = h.Execution.EntryPhase
		r.Entrypoint = h.Execution.Entrypoint
		r.Prompt = h.Resume.Prompt
	} else {
		r.Position = m.Checkpoint.Resume.Position
		r.Entrypoint = m.Checkpoint.Resume.Entrypoint
		r.NextOperation = m.Checkpoint.Resume.NextOperation
	}

	return r, err
}

// Compilation asks for a manifest's context. The files are written only if they are named.
type Compilation struct {
	Manifest, BundleOut, ReceiptOut string
	// Budget, if set, lowers the manifest's maximum.
	Budget int
}

// Compile gathers a manifest's context. The receipt is kept in the home, for Deactivate.
func (ms Manifests) Compile(ctx context.Context, ask Compilation) (c manifest.Compiled, err error) {
	m, err := ms.open(ctx, ask.Manifest)
	if err != nil {
		return c, err
	}

	active, err := ms.stateDir.active(ms.repo.Root)
	if err != nil {
		return c, err
	}

	_ = os.MkdirAll(ms.options.Home, 0o700) // without it, counting only starts more slowly
	counter := tokens.Open(filepath.Join(ms.options.Home, "cache"))
	defer counter.Close()

	options := manifest.CompileOptions{Count: counter.Count, Maximum: ask.Budget, Now: ms.options.Clock()}
	if active != nil && active.Mode == manifest.Sealed {
		options.Forbidden = active.Forbidden // or a second manifest would be a way around the first
	}

	c = ms.repo.Compile(ctx, m, options)
	if ask.BundleOut != "" && len(c.Refusals) == 0 {
		err = ms.writeOutput(ask.BundleOut, []byte(c.Bundle), "# Resuming the ")
	}
	if ask.ReceiptOut != "" && err == nil {
		err = ms.writeOutput(ask.ReceiptOut, manifest.Encode(c.Receipt), manifest.ReceiptSchema)
	}
	if failed := ms.stateDir.save(ms.stateDir.receiptPath(ms.repo.Root),
		c.Receipt); failed != nil && ask.ReceiptOut == "" {
		ms.notify(fmt.Sprintf("The receipt was not kept (%v). Name a file for it with --receipt-out.", failed))
	}

	return c, err
}

// writeOutput replaces only a file that is empty, or whose beginning has the mark of an earlier output.
func (ms Manifests) writeOutput(path string, content []byte, mark string) error {
	full := ms.here(path)
	if fspath.Within(ms.repo.Root, full) {
		if _, err := ms.repo.Resolve(ms.repo.Name(full)); err != nil {
			return err
		}
	}

	if info, err := os.Stat(full); err == nil && !info.Mode().IsRegular() {
		return fault.Invalidf("%s is not a regular file: name one", path)
	}

	if info, err := os.Stat(full); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if err == nil && info.Size() > 0 && (mark == "" || !strings.Contains(textfile.Start(full, 200), mark)) {
		return fault.Invalidf("%s exists, and would be lost: remove it, or name another file", path)
	}

	if err := os.MkdirAll(filepath.Dir(full), 0o777); err != nil {
		return err
	}
	return safefile.Write(full, content, 0o666)
}
