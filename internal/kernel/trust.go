package kernel

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/policy"
)

// Trust belongs to a checkout on this disk, since any fork shares the project's id.
func trustSetting(s *site) string { return "trust:" + s.checkout.CommonDir }

// trustValue ties trust to this very repository, and to what it loosened when the person looked.
func trustValue(s *site, l policy.Loosening) string { return s.stamp + " " + l.Digest() }

func trusts(r *db.Reader, s *site, l policy.Loosening) (bool, error) {
	value, err := r.Setting(trustSetting(s))
	return value == trustValue(s, l), err
}

// trustsKnowledge outlasts a change to what the settings loosen, which has no bearing on knowledge.
func trustsKnowledge(r *db.Reader, s *site) (bool, error) {
	value, err := r.Setting(trustSetting(s))
	return strings.HasPrefix(value, s.stamp+" "), err
}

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
func (k *Kernel) TrustProject(ctx context.Context, folder string, revoke bool) (Trust, error) {
	root, err := projectTop(k.options, cmp.Or(folder, "."))
	if err != nil {
		return Trust{}, err
	}
	s, p := siteOf(root), policy.Policy{Root: root}
	own := p.ReadProject()
	value, action := trustValue(s, own.Loosening), "trust"
	if p.Add(policy.ProjectFile, own); revoke {
		value, action = "", "revoke-trust"
	} else if len(p.Problems) > 0 {
		return Trust{}, fmt.Errorf("repair the project's settings first: %s", strings.Join(p.Problems, "; "))
	}
	var there Workspace
	err = k.writeAt(ctx, root, true, func(tx *db.Tx, here Workspace) error {
		there = here
		// Every worktree starts afresh, so that one which can only read keeps nothing that trust gave it.
		return firstError(tx.SetSetting(trustSetting(s), value), audit(tx, action, here.Project, root),
			dropMirrors(tx, func(top string) bool { return revoke && siteOf(top).checkout.CommonDir == s.checkout.CommonDir }))
	})
	if err != nil {
		return Trust{}, err
	}
	k.following(ctx, there)
	mirrors, err := view(ctx, k, (*db.Reader).Mirrors)
	return Trust{root, !revoke, len(mirrors[there.Root].Memories), own.Loosening}, err
}
