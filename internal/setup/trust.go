package setup

import (
	"cmp"
	"context"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/guard"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge"
)

// Trust is a checkout's standing.
type Trust struct {
	Root    string `json:"root"`
	Trusted bool   `json:"trusted"`
	// Knowledge counts the memories that the repository's files now give.
	Knowledge int `json:"knowledge"`
	policy.Loosening
}

// TrustProject lets a checkout's committed knowledge count as approved, and its settings loosen the guard for as
// long as what they loosen stays the same.
func TrustProject(ctx context.Context, k *kernel.Kernel, folder string, revoke bool) (Trust, error) {
	root, err := kernel.ProjectTop(k.Options, cmp.Or(folder, "."))
	if err != nil {
		return Trust{}, err
	}

	checkout := kernel.CheckoutAt(root)
	p := policy.Policy{Root: root}
	own := p.ReadProject()
	value := guard.TrustValue(checkout, own.Loosening)
	action := "trust"
	p.Add(policy.ProjectFile, own)

	if revoke {
		value = ""
		action = "revoke-trust"
	} else if len(p.Problems) > 0 {
		return Trust{}, fault.Invalidf("repair the project's settings first: %s", strings.Join(p.Problems, "; "))
	}

	var there kernel.Workspace
	err = k.WriteAt(ctx, root, true, func(tx *db.Tx, here kernel.Workspace) error {
		there = here
		if err := tx.SetSetting(knowledge.TrustSetting(checkout), value); err != nil {
			return err
		}
		if err := kernel.Audit(tx, action, here.Project, root); err != nil {
			return err
		}

		// Revoking drops the knowledge of every worktree, since one that can only read could not drop its own.
		return knowledge.DropMirrors(tx, func(top string) bool {
			return revoke && kernel.CheckoutAt(top).Repository.CommonDir == checkout.Repository.CommonDir
		})
	})
	if err != nil {
		return Trust{}, err
	}

	knowledge.Refresh(ctx, k, there)
	mirrors, err := kernel.View(ctx, k, (*db.Reader).Mirrors)
	return Trust{root, !revoke, len(mirrors[there.Root].Memories), own.Loosening}, err
}
