package kernel

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/jsonfile"
	"agent-kernel/internal/policy"
)

const (
	packName = "the policy pack"
	// guardLine starts the line that makes a critical policy a guard rule. What a person approves is thus exactly what blocks.
	guardLine = "Blocks commands that match: "
)

// loadPolicy gathers the rules for a folder. Without a store, k is nil and the project's own rules remain.
func loadPolicy(ctx context.Context, k *Kernel, s *site) *policy.Policy {
	s = s.configured()
	p := &policy.Policy{Root: s.checkout.Root, InRepository: s.git}
	others := map[string]*policy.Policy{p.Root: p}
	p.Elsewhere = func(path string) *policy.Policy {
		other := siteOf(nearestFolder(path))
		if !other.git {
			return nil
		}
		if others[other.checkout.Root] == nil {
			others[other.checkout.Root] = loadPolicy(ctx, k, other)
		}
		return others[other.checkout.Root]
	}
	own, trusted := p.ReadProject(), false
	if k != nil {
		var lessons []*db.Memory
		err := k.store.View(ctx, func(r *db.Reader) error {
			pack, err := db.Get[*db.Config](r, db.ConfigPolicies)
			if err == nil {
				p.AddJSON(packName, pack.Body)
			} else if !errors.Is(err, db.ErrNotFound) {
				return err
			}
			if own.Digest() != "" {
				if trusted, err = trusts(r, s, own.Loosening); err != nil {
					return err
				}
			}
			lessons, err = r.CriticalPolicies(guardLine)
			return err
		})
		if err == nil {
			err = k.addLessonRules(ctx, p, s, lessons)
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

func unreadPolicy(err error) string { return fmt.Sprintf("%s cannot be read: %v", packName, err) }

func (k *Kernel) addLessonRules(ctx context.Context, p *policy.Policy, s *site, memories []*db.Memory) error {
	var here *Workspace
	for _, m := range memories {
		if m.ProjectID != "" && here == nil {
			found, err := k.workspaceAt(ctx, s.dir)
			if here = &found; err != nil {
				return err
			}
		}
		if m.Unassigned() || (m.ProjectID != "" && m.ProjectID != here.ProjectID()) {
			continue
		}
		var rules []policy.CommandRule
		var rest strings.Builder
		for line := range strings.Lines(m.Text) {
			if pattern, ok := strings.CutPrefix(line, guardLine); ok {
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

// guardPattern returns the pattern for a lesson's guard rule: the one given, or else its exact command.
func guardPattern(given, command string) (string, error) {
	if given == "" {
		if strings.TrimSpace(command) == "" {
			return "", errors.New("the lesson has no command: say what to block with --pattern")
		}
		spelling, ok := policy.Spelling(command)
		if !ok {
			return "", errors.New("the lesson's command has several parts, or only prints or searches: say what to block with --pattern")
		}
		given = "^" + regexp.QuoteMeta(spelling) + "$"
	}
	if err := firstError(policy.CheckPattern(given), atMost("pattern", 500, given)); err != nil || strings.Contains(given, "\n") {
		return "", errors.Join(errors.New("the pattern must be one line of a JavaScript regular expression"), err)
	}
	return given, nil
}

func packProblems(body json.RawMessage) []string {
	var p policy.Policy
	p.AddJSON(packName, body)
	return p.Problems
}

// SetPolicyPack replaces the policy pack with the one in a file. One with a broken rule is refused.
func (k *Kernel) SetPolicyPack(ctx context.Context, path string) (json.RawMessage, error) {
	file, err := jsonfile.Open(k.options.absolute(path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	value, err := file.Value()
	if err != nil {
		return nil, err
	}
	pack := &db.Config{ID: db.ConfigPolicies, Body: value.AppendCompact(nil)}
	if faults := policyFaults(pack.Body); len(faults) > 0 {
		return nil, fmt.Errorf("%s was not taken: %s", path, strings.Join(faults, "; "))
	}
	err = k.write(ctx, func(tx *db.Tx) error { return revise(tx, "set-policy", pack, path) })
	return pack.Body, err
}
