package policy

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/filepattern"
	"agent-kernel/internal/guard"
)

const askTheUser = "Ask the user if it is needed all the same."

func isSelfProtection(rule string) bool { return strings.HasPrefix(rule, "self.") }

// Command judges a command line by the built-in rules and by the policy's.
func (p *Policy) Command(ctx context.Context, text string, s guard.Setting) guard.Verdict {
	s.Exempt = func(rule string) bool { return slices.Contains(p.loosening.Exempt, rule) }
	v := guard.Command(ctx, text, s)
	parts := matchable(text, v.Commands)
	for _, r := range p.commands {
		if r.whenFile != "" && !exists(filepath.Join(s.Dir, r.whenFile)) && !exists(filepath.Join(p.Root, r.whenFile)) {
			continue
		}
		if i := slices.IndexFunc(parts, func(part string) bool { return p.find(r.rule, part) >= 0 }); i >= 0 {
			add(&v, guard.Finding{Level: r.level, Rule: "policy." + r.id, Part: parts[i], Reason: r.message, Instead: askTheUser})
		}
	}
	// The npm tool's stock list has these two against edits by hand. Commands clear the one and maintain the other.
	denied := slices.DeleteFunc(slices.Clone(p.denied), func(glob string) bool { return glob == "node_modules/**" || glob == ".git/**" })
	for _, written := range v.Writes {
		p.judgePath(&v, written, denied)
	}
	return v
}

// matchable returns the texts that a command pattern is tried on: the commands that would run, less those that
// only print or search their arguments. A pipeline is tried whole as well, and so is what could not be parsed.
func matchable(text string, commands []string) []string {
	parts := slices.DeleteFunc(slices.Clone(commands), func(command string) bool {
		program, _, _ := strings.Cut(command, " ")
		return slices.Contains([]string{"echo", "printf", "grep", "rg", "agent-kernel", "ak"}, path.Base(program))
	})
	if len(commands) == 0 || len(parts) > 0 && strings.Contains(text, "|") && !strings.Contains(text, "<<") {
		parts = append(parts, text)
	}
	return parts
}

// Write judges a file tool that puts text in a file. isIgnored is asked only about a file that would get a secret.
func (p *Policy) Write(file, text string, s guard.Setting, isIgnored func() bool) guard.Verdict {
	v := guard.Write(file, s)
	p.judgePath(&v, file, p.denied)
	if name, inside := p.relative(file); inside {
		for _, found := range p.Scan(name, text) {
			finding := guard.Finding{Level: guard.Deny, Rule: "policy." + found.Rule, Part: name, Reason: found.Message, Instead: askTheUser}
			if found.Rule == RuleSecret {
				if isIgnored() {
					continue
				}
				finding.Level, finding.Instead = guard.Ask, "Read the secret from the environment, or from a file that git ignores."
			}
			add(&v, finding)
		}
	}
	return v
}

func (p *Policy) judgePath(v *guard.Verdict, file string, denied []string) {
	name, inside := p.relative(file)
	switch {
	case !inside:
	case matchesAny(denied, name):
		add(v, guard.Finding{Level: guard.Deny, Rule: "policy.denied-path", Part: name, Reason: "The policy forbids changing this path.", Instead: askTheUser})
	case matchesAny(p.approved, name):
		add(v, guard.Finding{Level: guard.Ask, Rule: "policy.approval-path", Part: name, Reason: "The policy wants a person to approve changes to this path.", Instead: "Tell the user what you want to change."})
	}
}

// matchesAny also holds for a folder that has a listed path in it, since deleting it takes that along.
func matchesAny(globs []string, name string) bool {
	return filepattern.MatchAny(globs, []string{name})
}

func (p *Policy) relative(file string) (name string, inside bool) {
	name, err := filepath.Rel(p.Root, file)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name) && name != "."
}

func add(v *guard.Verdict, f guard.Finding) {
	if !slices.ContainsFunc(v.Findings, func(known guard.Finding) bool { return known.Rule == f.Rule && known.Part == f.Part }) {
		Merge(v, guard.Verdict{Level: f.Level, Findings: []guard.Finding{f}})
	}
}

// Merge adds another verdict's findings to v, keeping the strictest first.
func Merge(v *guard.Verdict, other guard.Verdict) {
	v.Level, v.Findings = max(v.Level, other.Level), append(v.Findings, other.Findings...)
	slices.SortStableFunc(v.Findings, func(a, b guard.Finding) int { return cmp.Compare(b.Level, a.Level) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
