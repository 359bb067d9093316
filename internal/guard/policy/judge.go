package policy

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"agent-kernel/internal/file/filepattern"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/guard/rules"
)

const askTheUser = "Ask the user if it is needed all the same."

func isSelfProtection(rule string) bool { return strings.HasPrefix(rule, "self.") }

// Command judges a command line by the built-in rules, and by the policy of each project that it works in.
func (p *Policy) Command(ctx context.Context, text string, s rules.Setting) rules.Verdict {
	return p.Apply(ctx, rules.Command(ctx, text, s), text, s)
}

// Apply is Command for a line that the built-in rules have judged already.
func (p *Policy) Apply(ctx context.Context, v rules.Verdict, text string, s rules.Setting) rules.Verdict {
	policies := p.reachedBy(v)
	// What one project exempts is not exempt in another.
	s.Exempt = func(rule string) bool {
		return !slices.ContainsFunc(policies, func(q *Policy) bool {
			return !slices.Contains(q.loosening.Exempt, rule)
		})
	}
	if slices.ContainsFunc(v.Findings, func(f rules.Finding) bool { return s.Exempt(f.Rule) }) {
		v = rules.Command(ctx, text, s)
	}

	for _, q := range policies {
		q.judgeCommands(&v, text, s.Dir)
		// The npm tool's stock list has these two against edits by hand. Commands clear the one and maintain the other.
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
	if _, inside := p.relative(file); p.Elsewhere == nil || file == p.Root || (inside && p.InRepository) {
		return p
	}
	return cmp.Or(p.Elsewhere(file), p)
}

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
		if r.whenFile != "" && !fspath.Exists(filepath.Join(dir, r.whenFile)) && !fspath.Exists(filepath.Join(p.Root, r.whenFile)) {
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
func (p *Policy) Write(ctx context.Context, file, text string, s rules.Setting) rules.Verdict {
	v := rules.Write(file, s)
	p.judgePath(&v, file, p.denied)
	p.judgeText(ctx, &v, file, text)
	return v
}

// Remove judges a file tool that deletes or empties a file.
func (p *Policy) Remove(ctx context.Context, file string, s rules.Setting) rules.Verdict {
	s.Exempt = func(rule string) bool { return slices.Contains(p.loosening.Exempt, rule) }
	v := rules.Remove(ctx, file, s)
	p.judgePath(&v, file, p.denied)
	return v
}

func (p *Policy) judgeText(ctx context.Context, v *rules.Verdict, file, text string) {
	name, inside := p.relative(file)
	if !inside || text == "" {
		return
	}

	isIgnored := sync.OnceValue(func() bool { return len(worktree.Ignored(ctx, p.Root, []string{name})) > 0 })
	for _, found := range p.Scan(name, text) {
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
	case matchesAny(p.approved, name):
		add(v, rules.Finding{
			Level:   rules.Ask,
			Rule:    "policy.approval-path",
			Part:    name,
			Reason:  "The policy wants a person to approve changes to this path.",
			Instead: "Tell the user what you want to change.",
		})
	}
}

// matchesAny holds for all below a listed path. It also holds for a folder that has one in it, since deleting it
// takes that along.
func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob, anchored := strings.CutPrefix(glob, "/")
		if filepattern.Match(glob, name) && (!anchored || strings.Contains(glob, "/") || !filepattern.IsGlob(glob)) {
			return true
		}

		// As in .gitignore, a name without a slash counts at any depth.
		glob = filepattern.Clean(glob)
		if !anchored && !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}

		for above := name; above != "." && above != "/"; above = path.Dir(above) {
			if doublestar.MatchUnvalidated(glob, above) {
				return true
			}
		}
		return false
	})
}

func (p *Policy) relative(file string) (name string, inside bool) {
	name, err := filepath.Rel(p.Root, file)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name) && name != "."
}

func add(v *rules.Verdict, f rules.Finding) {
	if !slices.ContainsFunc(v.Findings, func(known rules.Finding) bool {
		return known.Rule == f.Rule && known.Part == f.Part
	}) {
		Merge(v, rules.Verdict{Level: f.Level, Findings: []rules.Finding{f}})
	}
}

// Merge adds another verdict's findings to v, keeping the strictest first.
func Merge(v *rules.Verdict, other rules.Verdict) {
	v.Level = max(v.Level, other.Level)
	v.Findings = append(v.Findings, other.Findings...)
	slices.SortStableFunc(v.Findings, func(a, b rules.Finding) int { return cmp.Compare(b.Level, a.Level) })
}
