// Package policy holds the rules that a user adds to the built-in guard: the
// policy pack, a project's own rules, and approved lessons.
//
// A rule that is broken is reported and left out. All the others still apply.
package policy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agent-kernel/internal/guard/rules"
)

// Policy is the rules in force in one project.
type Policy struct {
	// Root is the project's folder, from which paths count.
	Root string
	// Problems has a sentence for each rule or file that is broken.
	Problems []string
	// PackSecrets are the secret patterns of the policy pack, without the project's.
	PackSecrets []string
	// InRepository is false if Root is only the working folder, below which other projects may lie.
	InRepository bool
	// Elsewhere returns the policy of the repository that holds a path, or nil if none does.
	Elsewhere func(path string) *Policy

	commands             []commandRule
	content              []contentRule
	denied, needApproval []string // globs of paths
	loosening            Loosening
}

type commandRule struct {
	rule
	level    rules.Level
	whenFile string
}

type contentRule struct {
	rule
	files, when []string
}

// AddJSON adds a policy pack.
func (p *Policy) AddJSON(source string, encoded []byte) {
	var pack Pack
	// Decoding goes on past a value of the wrong type, so the rest of the pack is kept.
	if err := json.Unmarshal(encoded, &pack); err != nil {
		p.problem(source, "%v", err)
	}
	p.PackSecrets = pack.SecretPatterns
	p.Add(source, pack)
}

// Add adds rules. source names them in problems.
func (p *Policy) Add(source string, pack Pack) {
	addCommand := func(r CommandRule, level rules.Level, whenFile string) {
		if compiled, ok := p.compile(source, r); ok {
			p.commands = append(p.commands, commandRule{compiled, level, whenFile})
		}
	}

	for _, r := range pack.DenyCommands {
		if !isStock(r) {
			addCommand(r, rules.Deny, "")
		}
	}

	for _, r := range pack.AskCommands {
		addCommand(r, rules.Ask, "")
	}
	for _, r := range pack.ForbiddenDependencies {
		addCommand(CommandRule{"forbidden-dependency", r.CommandPattern, r.Message}, rules.Deny, r.WhenFileExists)
	}

	content := slices.Clone(pack.ForbiddenContent)
	for _, pattern := range pack.SecretPatterns {
		secret := CommandRule{
			ID:      RuleSecret,
			Pattern: pattern,
			Message: "This matches one of the policy's secret patterns.",
		}
		content = append(content, ContentRule{CommandRule: secret})
	}

	for _, r := range content {
		files := p.globs(source, r.Files)
		if compiled, ok := p.compile(source, r.CommandRule); ok && (len(files) > 0 || len(r.Files) == 0) {
			p.content = append(p.content, contentRule{compiled, files, r.WhenProjectContains})
		}
	}

	p.denied = append(p.denied, p.globs(source, pack.DenyWritePaths)...)
	p.needApproval = append(p.needApproval, p.globs(source, pack.RequireApprovalPaths)...)
	p.loosening.SkipFiles = append(p.loosening.SkipFiles, p.globs(source, pack.SkipFiles)...)

	p.addExemptions(source, pack.Exempt)
}

func (p *Policy) addExemptions(source string, ids []string) {
	for _, id := range ids {
		switch {
		case isSelfProtection(id):
			p.problem(source, "the rule %s protects the guard itself, and cannot be exempted", id)
		case strings.HasPrefix(id, "gate."):
			p.problem(source, "the rule %s cannot be exempted: its settings are under [gate]", id)
		case !slices.ContainsFunc(rules.Rules(), func(r rules.Rule) bool { return r.ID == id }):
			p.problem(source, "there is no rule %q to exempt; `agent-kernel guard rules` lists them", id)
		default:
			p.loosening.Exempt = append(p.loosening.Exempt, id)
		}
	}
}

func (p *Policy) globs(source string, given []string) (valid []string) {
	for _, glob := range given {
		if glob != "" && doublestar.ValidatePattern(glob) {
			valid = append(valid, glob)
		} else {
			p.problem(source, "%q is not a valid glob", glob)
		}
	}
	return valid
}

func (p *Policy) problem(source, format string, args ...any) {
	if text := source + ": " + fmt.Sprintf(format, args...); !slices.Contains(p.Problems, text) {
		p.Problems = append(p.Problems, text)
	}
}

func isSelfProtection(rule string) bool { return strings.HasPrefix(rule, "self.") }
