package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/gate"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/kernel"
)

// LoadPolicy gathers the rules for a folder. Without a store, k is nil and the project's own rules remain.
func LoadPolicy(ctx context.Context, k *kernel.Kernel, s *kernel.Checkout) *policy.Policy {
	s = gate.Configured(s)
	p := &policy.Policy{Root: s.Repository.Root, InRepository: s.HasGit}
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
		var lessons []*db.Memory
		err := k.Store.View(ctx, func(r *db.Reader) error {
			pack, err := db.Get[*db.Config](r, db.ConfigPolicies)
			if err == nil {
				p.AddJSON(failure.PackName, pack.Body)
			} else if !errors.Is(err, db.ErrNotFound) {
				return err
			}

			if own.Digest() != "" {
				if trusted, err = Trusts(r, s, own.Loosening); err != nil {
					return err
				}
			}
			lessons, err = r.CriticalPolicies(failure.GuardLine)
			return err
		})
		if err == nil {
			err = addLessonRules(ctx, k, p, s, lessons)
		}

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

func unreadPolicy(err error) string {
	return fmt.Sprintf("%s cannot be read: %v", failure.PackName, err)
}

func addLessonRules(
	ctx context.Context,
	k *kernel.Kernel,
	p *policy.Policy,
	s *kernel.Checkout,
	memories []*db.Memory,
) error {
	var here *kernel.Workspace
	for _, m := range memories {
		if m.ProjectID != "" && here == nil {
			found, err := k.WorkspaceAt(ctx, s.Dir)
			here = &found
			if err != nil {
				return err
			}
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

func packProblems(body json.RawMessage) []string {
	var p policy.Policy
	p.AddJSON(failure.PackName, body)
	return p.Problems
}

// SetPolicyPack replaces the policy pack with the one in a file. One with a broken rule is refused.
func SetPolicyPack(ctx context.Context, k *kernel.Kernel, path string) (json.RawMessage, error) {
	file, err := jsonfile.Open(k.Options.Absolute(path))
	if err != nil {
		return nil, err
	}
	defer file.Close()

	value, err := file.Value()
	if err != nil {
		return nil, err
	}

	pack := &db.Config{ID: db.ConfigPolicies, Body: value.AppendCompact(nil)}
	if faults := PolicyFaults(pack.Body); len(faults) > 0 {
		return nil, fault.Invalidf("%s was not taken: %s", path, strings.Join(faults, "; "))
	}
	err = k.Write(ctx, func(tx *db.Tx) error { return kernel.Revise(tx, "set-policy", pack, path) })
	return pack.Body, err
}

func PolicyFaults(body json.RawMessage) (faults []string) {
	var pack map[string]json.RawMessage
	if json.Unmarshal(body, &pack) != nil {
		return []string{"the policy pack is not a JSON object"}
	}
	if patterns := []string(nil); json.Unmarshal(pack["secretPatterns"], &patterns) != nil || patterns == nil {
		faults = append(faults, "secretPatterns must be a list of strings")
	}

	type rule struct{ ID, Pattern string }

	for _, key := range []string{"denyCommands", "forbiddenContentPatterns"} {
		var rules []rule
		if json.Unmarshal(pack[key], &rules) != nil || rules == nil || slices.ContainsFunc(rules, func(r rule) bool {
			return r.ID == "" || r.Pattern == ""
		}) {
			faults = append(faults, key+" must be a list of rules, each with an id and a pattern")
		}
	}

	if len(faults) > 0 {
		return faults
	}
	return packProblems(body)
}
