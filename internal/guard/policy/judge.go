package policy

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"

	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/guard/rules"
)

const askTheUser = "Ask the user if it is needed all the same."

// Command judges a command line by the built-in rules, and by the policy of each project that it works in.
func (p *Policy) Command(ctx context.Context, text string, setting rules.Setting) rules.Verdict {
	return p.Apply(ctx, rules.Command(ctx, text, setting), text, setting)
}

// Apply is Command for a line that the built-in rules have judged already.
func (p *Policy) Apply(ctx context.Context, v rules.Verdict, text string, setting rules.Setting) rules.Verdict {
	policies := p.reachedBy(v)
	// What one project exempts is not exempt in another.
	setting.Exempt = func(rule string) bool {
		return !slices.ContainsFunc(policies, func(q *Policy) bool {
			return !slices.Contains(q.loosening.Exempt, rule)
		})
	}
	if slices.ContainsFunc(v.Findings, func(f rules.Finding) bool { return setting.Exempt(f.Rule) }) {
		v = rules.Command(ctx, text, setting)
	}

	for _, q := range policies {
		q.judgeCommands(&v, text, setting.Dir)

		// The npm tool's stock pack denies these two paths, to stop edits by hand. Commands must still be able to
		// clear node_modules and to maintain .git.
		denied := slices.DeleteFunc(slices.Clone(q.denied), func(glob string) bool {
			return glob == "node_modules/**" || glob == ".git/**"
		})
		for _, written := range v.Writes {
			q.judgePath(&v, written, denied)
			q.judgeText(ctx, &v, written, v.Texts[written])
		}
	}

	return v
}

// Of returns the policy of the project that holds a path: p, unless that is another repository.
func (p *Policy) Of(file string) *Policy {
	_, inside := p.relative(file)
	if p.Elsewhere == nil || file == p.Root || (inside && p.InRepository) {
		return p
	}
	return cmp.Or(p.Elsewhere(file), p)
}

// reachedBy returns p, and the policy of each other project in which a command runs or writes.
func (p *Policy) reachedBy(v rules.Verdict) []*Policy {
	places := slices.Concat(v.Folders, v.Writes)
	for _, f := range v.Findings {
		for _, effect := range f.Effects {
			if effect.Dir != "" {
				places = append(places, filepath.FromSlash(effect.Dir))
			}
		}
	}

	policies := []*Policy{p}
	for _, place := range places {
		if q := p.Of(place); !slices.ContainsFunc(policies, func(known *Policy) bool { return known.Root == q.Root }) {
			policies = append(policies, q)
		}
	}
	return policies
}

func (p *Policy) judgeCommands(v *rules.Verdict, text, dir string) {
	if len(p.commands) == 0 {
		return
	}

	parts := matchable(text, *v)
	for _, r := range p.commands {
		if r.whenFile != "" && !hasFile(dir, r.whenFile) && !hasFile(p.Root, r.whenFile) {
			continue
		}
		if i := slices.IndexFunc(parts, func(part string) bool { return p.hits(r.rule, part, v.Messages) }); i >= 0 {
			add(v, rules.Finding{
				Level:   r.level,
				Rule:    "policy." + r.id,
				Part:    parts[i],
				Reason:  r.message,
				Instead: askTheUser,
			})
		}
	}
}

// Write judges a file tool that puts text in a file.
func (p *Policy) Write(ctx context.Context, file, text string, setting rules.Setting) rules.Verdict {
	v := rules.Write(file, setting)
	p.judgePath(&v, file, p.denied)
	p.judgeText(ctx, &v, file, text)
	return v
}

// Remove judges a file tool that deletes or empties a file.
func (p *Policy) Remove(ctx context.Context, file string, setting rules.Setting) rules.Verdict {
	setting.Exempt = func(rule string) bool { return slices.Contains(p.loosening.Exempt, rule) }
	v := rules.Remove(ctx, file, setting)
	p.judgePath(&v, file, p.denied)
	return v
}

func (p *Policy) judgeText(ctx context.Context, v *rules.Verdict, file, text string) {
	name, inside := p.relative(file)
	if !inside || text == "" {
		return
	}

	isIgnored := sync.OnceValue(func() bool { return len(worktree.Ignored(ctx, p.Root, []string{name})) > 0 })
	for _, found := range p.scanAgentsText(name, text) {
		finding := rules.Finding{
			Level:   rules.Deny,
			Rule:    "policy." + found.Rule,
			Part:    name,
			Reason:  found.Message,
			Instead: askTheUser,
		}
		if found.Rule == RuleSecret {
			if isIgnored() {
				continue
			}
			finding.Level = rules.Ask
			finding.Instead = "Read the secret from the environment, or from a file that git ignores."
		}

		add(v, finding)
	}
}

func (p *Policy) judgePath(v *rules.Verdict, file string, denied []string) {
	name, inside := p.relative(file)
	switch {
	case !inside:
	case matchesAny(denied, name):
		add(v, rules.Finding{
			Level:   rules.Deny,
			Rule:    "policy.denied-path",
			Part:    name,
			Reason:  "The policy forbids changing this path.",
			Instead: askTheUser,
		})
	case matchesAny(p.needApproval, name):
		add(v, rules.Finding{
			Level:   rules.Ask,
			Rule:    "policy.approval-path",
			Part:    name,
			Reason:  "The policy wants a person to approve changes to this path.",
			Instead: "Tell the user what you want to change.",
		})
	}
}

// add merges a finding into a verdict, unless the same rule has objected to the same part already.
func add(v *rules.Verdict, f rules.Finding) {
	same := func(known rules.Finding) bool { return known.Rule == f.Rule && known.Part == f.Part }
	if !slices.ContainsFunc(v.Findings, same) {
		Merge(v, rules.Verdict{Level: f.Level, Findings: []rules.Finding{f}})
	}
}

// Merge adds another verdict's findings to v, keeping the strictest first.
func Merge(v *rules.Verdict, other rules.Verdict) {
	v.Level = max(v.Level, other.Level)
	v.Findings = append(v.Findings, other.Findings...)
	v.Discards = append(v.Discards, other.Discards...)
	v.DiscardsOwn = v.DiscardsOwn || other.DiscardsOwn
	slices.SortStableFunc(v.Findings, func(a, b rules.Finding) int { return cmp.Compare(b.Level, a.Level) })
}
