// Package policy holds the rules that a user adds to the built-in guard: the
// policy pack, a project's own rules, and approved lessons.
//
// A rule that is broken is reported and left out. All the others still apply.
package policy

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agent-kernel/internal/guard/rules"
)

// Pack is a set of rules. Its JSON form is the npm tool's policy pack, and its TOML form a project's [guard] table.
type Pack struct {
	DenyCommands          []CommandRule    `json:"denyCommands" toml:"deny_commands"`
	AskCommands           []CommandRule    `json:"askCommands" toml:"ask_commands"`
	ForbiddenDependencies []DependencyRule `json:"forbiddenDependencyPatterns" toml:"forbidden_dependencies"`
	ForbiddenContent      []ContentRule    `json:"forbiddenContentPatterns" toml:"forbidden_content"`
	SecretPatterns        []string         `json:"secretPatterns" toml:"secret_patterns"`
	DenyWritePaths        []string         `json:"denyWritePaths" toml:"deny_write_paths"`
	RequireApprovalPaths  []string         `json:"requireApprovalPaths" toml:"require_approval_paths"`
	Loosening
}

// Loosening is the part of a pack that lets more through.
type Loosening struct {
	// Exempt names built-in rules to leave out.
	Exempt []string `json:"exempt" toml:"exempt"`
	// SkipFiles are globs of files that are not scanned.
	SkipFiles []string `json:"skipFiles" toml:"skip_files"`
}

// CommandRule stops the commands that match a pattern.
type CommandRule struct {
	ID      string `json:"id" toml:"id"`
	Pattern string `json:"pattern" toml:"pattern"`
	Message string `json:"message" toml:"message"`
}

// DependencyRule stops commands in the projects that have a certain file.
type DependencyRule struct {
	WhenFileExists string `json:"whenFileExists" toml:"when_file_exists"`
	CommandPattern string `json:"commandPattern" toml:"command_pattern"`
	Message        string `json:"message" toml:"message"`
}

// ContentRule forbids text in files.
type ContentRule struct {
	CommandRule
	// Files are globs; without any, every file counts.
	Files []string `json:"files" toml:"files"`
	// WhenProjectContains limits the rule to projects whose package.json has one of these words, or that have a
	// folder of that name.
	WhenProjectContains []string `json:"whenProjectContains" toml:"when_project_contains"`
}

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

	commands         []commandRule
	content          []contentRule
	denied, approved []string
	loosening        Loosening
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
		content = append(content, ContentRule{CommandRule: CommandRule{
			RuleSecret,
			pattern,
			"This matches one of the policy's secret patterns.",
		}})
	}

	for _, r := range content {
		files := p.globs(source, r.Files)
		if compiled, ok := p.compile(source, r.CommandRule); ok && (len(files) > 0 || len(r.Files) == 0) {
			p.content = append(p.content, contentRule{compiled, files, r.WhenProjectContains})
		}
	}

	p.denied = append(p.denied, p.globs(source, pack.DenyWritePaths)...)
	p.approved = append(p.approved, p.globs(source, pack.RequireApprovalPaths)...)
	p.loosening.SkipFiles = append(p.loosening.SkipFiles, p.globs(source, pack.SkipFiles)...)

	for _, id := range pack.Exempt {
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

// isStock recognises, by their patterns' digests, the five rules that the npm tool put in every pack. They
// also stop harmless commands, such as deleting .gitignore, and built-in rules cover what they are for.
func isStock(r CommandRule) bool {
	digest := fmt.Sprintf("%.6x", sha256.Sum256([]byte(r.Pattern)))
	return slices.Contains([]string{"8a45bb5bf415", "2bb14e7292b4", "4231af396825", "06c82abb7114", "0e228dd9bc31"},
		digest)
}

func (r CommandRule) name() string { return cmp.Or(r.ID, "unnamed") }
