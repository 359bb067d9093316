package gate

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/config"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/handoff/manifest"
	"agent-kernel/internal/kernel"
)

var errNoGate = fault.Invalid("this project has no [gate] in " + config.Name + ": run `agent-kernel gate init`")

// Gate is the gate of one checkout.
type Gate struct {
	*checks.Settings
	checkout *kernel.Checkout
	// held marks the settings that a turn began with, where the checkout now has others. present is the gate of
	// those, if any.
	held    bool
	present *Gate
	// gone marks the stand-in for a gate whose settings are no longer there.
	gone bool
}

// gateAt returns nil if the folder's project has no gate.
func gateAt(checkout *kernel.Checkout) *Gate {
	checkout = Configured(checkout)
	settings := checks.Load(checkout.Repository.Root)
	if settings == nil || fspath.TooWide(settings.Root) {
		return nil
	}
	return &Gate{Settings: settings, checkout: checkout}
}

// Configured returns the checkout whose settings count here. Without git, that is the nearest folder above that has
// some, short of a shared one such as /tmp.
func Configured(checkout *kernel.Checkout) *kernel.Checkout {
	if checkout.HasGit || fspath.Exists(filepath.Join(checkout.Dir, config.Name)) {
		return checkout
	}

	for dir := filepath.Dir(checkout.Dir); !fspath.TooWide(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err != nil || info.Mode()&fs.ModeSticky != 0 {
			break
		}
		if fspath.Exists(filepath.Join(dir, config.Name)) {
			return kernel.CheckoutAt(dir)
		}
	}
	return checkout
}

// besideTheWork reports whether a file is no part of the work that the gate judges: a manifest, which only describes
// that work, or litter from Python or macOS.
func besideTheWork(name string) bool {
	return manifest.IsManifest(name) || strings.Contains("/"+name, "/__pycache__/") || path.Base(name) == ".DS_Store"
}

// content is the tree that receipts and reviews are tied to.
func (g *Gate) content(ctx context.Context) (worktree.Content, error) {
	content, err := worktree.ContentOf(ctx, g.Root)
	maps.DeleteFunc(content, func(name, _ string) bool { return besideTheWork(name) })
	return content, err
}

func (g *Gate) uncommitted(ctx context.Context) ([]string, error) {
	names, err := worktree.Uncommitted(ctx, g.Root)
	return slices.DeleteFunc(names, besideTheWork), err
}

// soundGate returns the working folder's gate, or why there is none that can be used.
func soundGate(k *kernel.Kernel) (*Gate, error) {
	g := gateAt(kernel.CheckoutAt(k.Options.Dir))
	if g == nil {
		return nil, errNoGate
	}
	return g, g.Err()
}
