package guard

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/gate"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/kernel"
)

// LoadPolicy gathers the rules for a folder. Without a store, k is nil and the project's own rules remain.
func LoadPolicy(ctx context.Context, k *kernel.Kernel, checkout *kernel.Checkout) *policy.Policy {
	checkout = gate.Configured(checkout)
	p := &policy.Policy{Root: checkout.Repository.Root, InRepository: checkout.HasGit}
	others := map[string]*policy.Policy{p.Root: p}

	p.Elsewhere = func(path string) *policy.Policy {
		other := kernel.CheckoutAt(fspath.NearestFolder(path))
		if !other.HasGit {
			return nil
		}
		if others[other.Repository.Root] == nil {
			others[other.Repository.Root] = LoadPolicy(ctx, k, other)
		}
		return others[other.Repository.Root]
	}

	own := p.ReadProject()
	trusted := false
	if k != nil {
		var err error
		trusted, err = addStoredRules(ctx, k, p, checkout, own.Loosening)
		if err != nil {
			p.Problems = append(p.Problems, unreadPolicy(err))
		}
	}

	if !trusted {
		own.Loosening = policy.Loosening{}
	}
	p.Add(policy.ProjectFile, own)
	return p
}

// addStoredRules adds the policy pack and the approved lessons. It reports whether the project's loosening is trusted.
func addStoredRules(
	ctx context.Context,
	k *kernel.Kernel,
	p *policy.Policy,
	checkout *kernel.Checkout,
	loosening policy.Loosening,
) (trusted bool, err error) {
	var lessons []*db.Memory
	err = k.Store.View(ctx, func(r *db.Reader) error {
		pack, err := db.Get[*db.Config](r, db.ConfigPolicies)
		if err == nil {
			p.AddJSON(failure.PackName, pack.Body)
		} else if !errors.Is(err, db.ErrNotFound) {
			return err
		}

		if loosening.Digest() != "" {
			trusted, err = Trusts(r, checkout, loosening)
			if err != nil {
				return err
			}
		}

		lessons, err = r.CriticalPolicies(failure.GuardLine)
		return err
	})
	if err != nil {
		return trusted, err
	}

	return trusted, addLessonRules(ctx, k, p, checkout, lessons)
}

func unreadPolicy(err error) string {
	return fmt.Sprintf("%s cannot be read: %v", failure.PackName, err)
}

// addLessonRules denies the commands that these memories name, if they are global or of this project.
func addLessonRules(
	ctx context.Context,
	k *kernel.Kernel,
	p *policy.Policy,
	checkout *kernel.Checkout,
	memories []*db.Memory,
) error {
	var here *kernel.Workspace
	for _, m := range memories {
		if m.ProjectID != "" && here == nil {
			found, err := k.WorkspaceAt(ctx, checkout.Dir)
			if err != nil {
				return err
			}
			here = &found
		}

		if m.Unassigned() || (m.ProjectID != "" && m.ProjectID != here.ProjectID()) {
			continue
		}

		var rules []policy.CommandRule
		var rest strings.Builder
		for line := range strings.Lines(m.Text) {
			if pattern, ok := strings.CutPrefix(line, failure.GuardLine); ok {
				rules = append(rules, policy.CommandRule{ID: m.ID, Pattern: strings.TrimSpace(pattern)})
			} else {
				rest.WriteString(line)
			}
		}

		for i := range rules {
			rules[i].Message = strings.TrimSpace(rest.String())
		}
		p.Add("the memory "+m.ID, policy.Pack{DenyCommands: rules})
	}

	return nil
}

// openPolicy opens the store just for its rules, until done is called. The guard decides without them if it does not
// open, and the store is then nil.
func openPolicy(
	ctx context.Context,
	options kernel.Options,
	checkout *kernel.Checkout,
) (_ *policy.Policy, _ *kernel.Kernel, done func()) {
	k, err := kernel.Open(ctx, options)
	if err != nil {
		p := LoadPolicy(ctx, nil, checkout)
		p.Problems = append(p.Problems, unreadPolicy(err))
		return p, nil, func() {}
	}

	p := LoadPolicy(ctx, k, checkout)
	if pending, _ := k.ImportPending(ctx); pending {
		k.Notify("The npm tool's store has not been imported, so its policy pack does not apply yet. " +
			"Run `agent-kernel migrate json`.")
	}
	return p, k, func() { k.Close() }
}
