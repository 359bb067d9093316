package handoff

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/safefile"
	"agent-kernel/internal/handoff/manifest"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/session/journal"
	"agent-kernel/internal/text/lists"
)

// ErrSealed is the error for replacing a sealed manifest.
var ErrSealed = fault.Invalid("a manifest that forbids some reads is active")

// ledger holds the reads beyond an active manifest, each once.
type ledger struct{ Loads []manifest.Load }

const maxLoads = 1000

// Activate has the hooks hold agents in this checkout to a manifest's policy.
func (ms Manifests) Activate(ctx context.Context, path string) (*Activation, error) {
	m, err := ms.open(ctx, path)
	if err != nil {
		return nil, err
	}

	switch old, err := ms.stateDir.active(ms.repo.Root); {
	case err != nil:
		return nil, err
	case old == nil:
	case old.SHA256 == m.SHA256:
		return old, nil
	case old.Mode == manifest.Sealed:
		return nil, fmt.Errorf("%w (%s): a person must first run `agent-kernel manifest deactivate`", ErrSealed,
			old.Manifest)
	case fspath.Exists(ms.stateDir.ledgerDir(ms.repo.Root)):
		return nil, fault.Invalidf("%s is active, and has noted reads: run `agent-kernel manifest deactivate` first, which reports them",
			old.Manifest)
	}

	policy := m.Context()
	a := &Activation{
		Root:      ms.repo.Root,
		Manifest:  m.Path,
		SHA256:    m.SHA256,
		Schema:    m.Schema,
		Mode:      policy.Policy.Mode,
		Forbidden: lists.Distinct(policy.Forbidden),
		Activated: manifest.Stamp(ms.options.Clock()),
	}

	for _, s := range slices.Concat(policy.Required, policy.Optional) {
		a.Allowlist = append(a.Allowlist, s.Path)
	}

	a.Allowlist = lists.Distinct(a.Allowlist)
	if err := ms.stateDir.save(ms.stateDir.activePath(a.Root), a); err != nil {
		return nil, fmt.Errorf("%w; run this outside the sandbox, or allow writing to that folder", err)
	}
	ms.audit(ctx, "manifest-activate", a)
	return a, nil
}

// audit notes a decision if it can: a seal is set and lifted whatever has become of the store.
func (ms Manifests) audit(ctx context.Context, action string, a *Activation) {
	k, err := kernel.Open(ctx, ms.options)
	if err == nil {
		defer k.Close()
		err = k.Write(ctx, func(tx *db.Tx) error {
			return tx.Audit(db.Decision{
				Action:   action,
				RecordID: a.SHA256,
				Detail:   string(a.Mode) + " " + ms.pathOf(a.Manifest),
			})
		})
	}

	if err != nil {
		ms.notify(fmt.Sprintf("This was not added to the audit table: %v", err))
	}
}

// Deactivation is the end of an active manifest.
type Deactivation struct {
	Deactivated bool            `json:"deactivated"`
	Manifest    string          `json:"manifest,omitempty"`
	Loads       []manifest.Load `json:"loads_beyond_manifest"`
	// Receipt is the file that the loads were added to.
	Receipt string `json:"receipt,omitempty"`
}

// Deactivate lifts the active manifest, and adds the reads beyond it to a receipt: the named one, or else the one that
// Compile kept. If that fails, the manifest stays active.
func (ms Manifests) Deactivate(ctx context.Context, receipt string) (d Deactivation, err error) {
	root := ms.repo.Root
	d.Loads = []manifest.Load{}
	active, damaged := ms.stateDir.active(root)
	if active == nil && damaged == nil {
		return d, nil
	}
	if damaged != nil {
		active = &Activation{}
	}

	noted, err := journal.Open[ledger](ctx, ms.stateDir.ledgerDir(root), session.JournalWait)
	if err != nil {
		return d, err
	}
	defer func() { err = errors.Join(err, noted.Close()) }()

	d.Manifest = active.Manifest
	d.Loads = append(d.Loads, noted.State.Loads...)
	if d.Receipt, err = ms.addLoads(receipt, active, d.Loads); err != nil {
		return d, fmt.Errorf("%w\nThe manifest is still active", err)
	}
	if err := os.Remove(ms.stateDir.activePath(root)); err != nil {
		return d, err
	}

	_ = os.Remove(filepath.Dir(ms.stateDir.activePath(root))) // it stays while another checkout has one
	noted.Remove()
	ms.audit(ctx, "manifest-deactivate", active)
	d.Deactivated = true
	return d, nil
}

func (ms Manifests) addLoads(given string, active *Activation, loads []manifest.Load) (receipt string, err error) {
	path := ms.stateDir.receiptPath(ms.repo.Root)
	if given != "" {
		path = ms.locate(given)
	}

	m, err := ms.repo.Read(path)
	if err == nil && (m.Receipt == nil ||
		(m.Receipt.ManifestSHA256 != active.SHA256 && m.Receipt.Manifest != active.Manifest)) {
		err = fault.Invalidf("%s is not a receipt for %s: name the one that `agent-kernel manifest compile` wrote",
			m.Path, active.Manifest)
	}

	if err != nil && given == "" {
		return "", nil // it was never compiled, and the loads are only reported
	}
	if err != nil {
		return "", err
	}
	m.Receipt.Loads = append(m.Receipt.Loads, loads...)
	return m.Path, safefile.Write(path, manifest.Encode(m.Receipt), 0o600)
}
