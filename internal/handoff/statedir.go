package handoff

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/file/safefile"
	"agent-kernel/internal/handoff/manifest"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
)

// StateDir is the folder in the home that holds what belongs to one checkout on this disk: its active manifest, its
// last receipt and its automatic checkpoints. They are files so that a seal holds whatever becomes of the store.
type StateDir string

// maxAutomatic is how many automatic checkpoints a checkout keeps.
const maxAutomatic = 5

func StateDirOf(options kernel.Options) StateDir {
	return StateDir(filepath.Join(options.Home, "manifests"))
}

func (s StateDir) path(kind, root string) string {
	return filepath.Join(string(s), kind, kernel.Digest(root)[:16])
}

func (s StateDir) activePath(root string) string     { return s.path("active", root) + ".json" }
func (s StateDir) receiptPath(root string) string    { return s.path("receipts", root) + ".json" }
func (s StateDir) ledgerDir(root string) string      { return s.path("ledgers", root) }
func (s StateDir) checkpointsDir(root string) string { return s.path("checkpoints", root) }

func (StateDir) save(path string, document any) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return safefile.Write(path, manifest.Encode(document), 0o600)
}

// Activation is a copy of a manifest's policy, so that editing the manifest lifts nothing.
type Activation struct {
	Root      string        `json:"root"`
	Manifest  string        `json:"manifest"`
	SHA256    string        `json:"manifest_sha256"`
	Schema    string        `json:"schema"`
	Mode      manifest.Mode `json:"mode"`
	Forbidden []string      `json:"forbidden"`
	Allowlist []string      `json:"allowlist"`
	Activated string        `json:"activated"`
}

// errDamagedActivation means that nobody can tell what is forbidden.
var errDamagedActivation = errors.New("the record of the active manifest is damaged")

func readActivation(path string) (*Activation, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}

	var a Activation
	if err != nil || json.Unmarshal(content, &a) != nil || a.Root == "" || a.Mode == "" {
		return nil, fmt.Errorf("%s: %w: a person can clear it with `agent-kernel manifest deactivate`", path,
			errDamagedActivation)
	}
	return &a, nil
}

// active returns a checkout's activation, or nil.
func (s StateDir) active(root string) (*Activation, error) { return readActivation(s.activePath(root)) }

// activePaths lists the activations of all checkouts.
func (s StateDir) activePaths() (paths []string) {
	dir := filepath.Join(string(s), "active")
	entries, _ := os.ReadDir(dir) // it is missing unless one is active
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".json") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func (s StateDir) Sealed(dir string) bool {
	a, err := s.active(repoOf(dir).Root)
	return err != nil || (a != nil && a.Mode == manifest.Sealed)
}

// pruneCheckpoints removes the automatic checkpoints, of any checkout, that would not be offered again.
func (s StateDir) pruneCheckpoints(now time.Time) (err error) {
	parent := filepath.Join(string(s), "checkpoints")
	dirs, _ := os.ReadDir(parent)
	for _, dir := range dirs {
		var files []fs.FileInfo
		entries, _ := os.ReadDir(filepath.Join(parent, dir.Name()))
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), ".json") {
				files = append(files, info)
			}
		}

		slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
		for i, file := range files {
			if i >= maxAutomatic || now.Sub(file.ModTime()) > session.HandoffAge {
				err = errors.Join(err, os.RemoveAll(filepath.Join(parent, dir.Name(), file.Name())))
			}
		}
	}

	return err
}
