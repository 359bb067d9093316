package policy

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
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

func (r CommandRule) name() string { return cmp.Or(r.ID, "unnamed") }

// isStock recognises, by their patterns' digests, the five rules that the npm tool put in every pack. They
// also stop harmless commands, such as deleting .gitignore, and built-in rules cover what they are for.
func isStock(r CommandRule) bool {
	digest := fmt.Sprintf("%.6x", sha256.Sum256([]byte(r.Pattern)))
	stock := []string{"8a45bb5bf415", "2bb14e7292b4", "4231af396825", "06c82abb7114", "0e228dd9bc31"}
	return slices.Contains(stock, digest)
}

// Digest identifies what is loosened. It is "" if nothing is.
func (l Loosening) Digest() string {
	if len(l.Exempt)+len(l.SkipFiles) == 0 {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", l.Exempt, l.SkipFiles)))
}
