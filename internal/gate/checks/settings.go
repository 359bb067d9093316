// Package checks holds the rules by which work counts as done: a project's checks and how they are run, the evidence
// that a change needs, reviews, and the signs of an agent that goes in circles. It keeps no state of its own.
package checks

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/config"
	"agent-kernel/internal/file/textfile"
)

// Settings is the [gate] table, with defaults in the place of what it leaves out.
type Settings struct {
	Profile   Profile  `toml:"profile"`
	Typecheck string   `toml:"typecheck"`
	Lint      string   `toml:"lint"`
	Test      string   `toml:"test"`
	Commands  []string `toml:"commands"`
	// LintFile runs after each edit of a file that LintFiles names, or of any if that is empty.
	LintFile        string   `toml:"lint_file"`
	LintFiles       []string `toml:"lint_files"`
	TimeoutSeconds  int      `toml:"timeout_seconds"`
	MaxFailures     int      `toml:"max_failures"`
	RequiredReading []string `toml:"required_reading"`
	StateFiles      []string `toml:"state_files"`
	// OnStart is a command whose output an agent gets at its start.
	OnStart          string `toml:"on_start"`
	AdviseExports    bool   `toml:"advise_exports"`
	AdviseTruncation bool   `toml:"advise_truncation"`

	// Visual, Progress and Dispatch are nil unless their tables are there.
	Visual     *Visual    `toml:"visual"`
	Progress   *Progress  `toml:"progress"`
	Dispatch   *Dispatch  `toml:"dispatch"`
	Review     Roles      `toml:"review"`
	Rise       Rise       `toml:"rise"`
	NoProgress LoopLimits `toml:"no_progress"`

	// Root is the project's folder.
	Root string `toml:"-"`
	// Text is the whole file that the table was read from.
	Text string `toml:"-"`
	// Faults are what is wrong with the table. No command of a faulty table runs.
	Faults []textfile.Fault `toml:"-"`
}

// Roles names the two agents of a review. Either may be left open.
type Roles struct {
	Author   string `toml:"author"`
	Reviewer string `toml:"reviewer"`
}

// Rise says when the profile goes up a step.
type Rise struct {
	Files    int     `toml:"files"`
	Failures int     `toml:"failures"`
	UpTo     Profile `toml:"up_to"`
}

const maxMaxFailures = 10

// Load reads a project's gate. It returns nil if the project has none.
func Load(root string) *Settings {
	file, faults := config.Read(root)
	s := Parse(root, file)
	if len(faults) > 0 {
		s = defaults(root)
		s.Faults = faults
	}
	return s
}

func defaults(root string) *Settings {
	return &Settings{
		Root:           root,
		TimeoutSeconds: 300,
		MaxFailures:    3,
		StateFiles:     []string{"project-state.*"},
		Rise:           Rise{Files: 25, UpTo: Governed},
		NoProgress:     LoopLimits{EditWarn: 6, EditStop: 12, CallStop: 3, FailureWarn: 4},
	}
}

// Parse is Load for a file that has been read.
func Parse(root string, file config.File) *Settings {
	if !strings.Contains(file.Text, config.GateTable) {
		return nil
	}

	var top struct {
		Gate *Settings `toml:"gate"`
	}

	// The first pass tells whether there is a table, and the second lays it over the defaults.
	if faults := file.Decode(config.GateTable, &top); top.Gate == nil && len(faults) == 0 {
		return nil
	}

	s := defaults(root)
	s.Text = file.Text
	top.Gate = s
	s.Faults = file.Decode(config.GateTable, &top)
	s.Rise.Failures = cmp.Or(s.Rise.Failures, s.MaxFailures)
	if s.Visual != nil {
		s.Visual.Dir = cmp.Or(s.Visual.Dir, ".agent/visual")
		s.Visual.FreshSeconds = cmp.Or(s.Visual.FreshSeconds, 3600)
	}

	if s.Progress != nil {
		s.Progress.File = cmp.Or(s.Progress.File, progressFile)
	}
	if len(s.Faults) == 0 {
		s.Faults = s.brokenInvariants(file)
	}
	s.MaxFailures = min(max(s.MaxFailures, 1), maxMaxFailures)
	return s
}

func (s *Settings) brokenInvariants(file config.File) (faults []textfile.Fault) {
	need := func(holds bool, key, format string, args ...any) {
		if !holds {
			faults = append(faults, file.FaultAt(config.GateTable+"."+key, format, args...))
		}
	}

	inside := func(key, name string) {
		need(s.Holds(name), key, "%q leaves the project; give a path from its root", name)
	}
	need(s.MaxFailures >= 1 && s.MaxFailures <= maxMaxFailures, "max_failures", "it must be from 1 to %d",
		maxMaxFailures)
	need(s.TimeoutSeconds >= 1 && s.TimeoutSeconds <= 86400, "timeout_seconds", "it must be from 1 to 86400")
	need(!s.Profile.Strict() || len(s.Checks()) > 0, "profile",
		"%s needs a check: set typecheck, lint, test or commands", s.Profile)
	need(s.Review.Author == "" || !SameName(s.Review.Author, s.Review.Reviewer), "review.reviewer",
		"the reviewer cannot be the author")
	need(s.LintFile == "" || strings.Contains(s.LintFile, filePlaceholder), "lint_file",
		"it needs %s where the file's name goes", filePlaceholder)
	need(s.Dispatch == nil || strings.TrimSpace(s.Dispatch.Command) != "", "dispatch.command",
		"name the dispatcher that agents are to use")
	for i, name := range s.RequiredReading {
		inside(fmt.Sprint("required_reading.", i), name)
	}

	if s.Visual != nil {
		inside("visual.artifacts_dir", s.Visual.Dir)
	}
	if s.Progress != nil {
		inside("progress.file", s.Progress.File)
	}
	return faults
}

// Err returns the faults as one error, or nil.
func (s *Settings) Err() error {
	if len(s.Faults) == 0 {
		return nil
	}
	var all []string
	for _, fault := range s.Faults {
		all = append(all, fault.Error())
	}
	return fmt.Errorf("the gate's settings are broken: %s", strings.Join(all, "; "))
}

// Holds reports whether a path from the root stays in the project, also once links are followed.
func (s *Settings) Holds(name string) bool {
	if !filepath.IsLocal(filepath.FromSlash(name)) {
		return false
	}

	for path := s.Path(name); len(path) > len(s.Root); path = filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			_, inside := s.Name(resolved)
			return inside
		}
	}
	return true
}

// Path returns the absolute path of a name from the root.
func (s *Settings) Path(name string) string { return filepath.Join(s.Root, filepath.FromSlash(name)) }

// Name is the inverse of Path.
func (s *Settings) Name(path string) (name string, inside bool) {
	name, err := filepath.Rel(s.Root, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// Check is a command that must pass.
type Check struct {
	Name    string `json:"name"`
	Command string `json:"command"`
}

// Checks returns the commands of the gate, in the order in which they run.
func (s *Settings) Checks() []Check {
	all := []Check{{"typecheck", s.Typecheck}, {"lint", s.Lint}, {"test", s.Test}}
	for i, command := range s.Commands {
		all = append(all, Check{fmt.Sprint("command ", i+1), command})
	}
	return withCommands(all)
}

// AllCommands returns everything that a hook may run.
func (s *Settings) AllCommands() []Check {
	return withCommands(append(s.Checks(), Check{"lint_file", s.LintFile}, Check{"on_start", s.OnStart}))
}

func withCommands(checks []Check) []Check {
	return slices.DeleteFunc(checks, func(c Check) bool { return strings.TrimSpace(c.Command) == "" })
}

// Digest identifies a list of commands.
func Digest(checks []Check) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", checks)))
}

// Timeout is how long each check may take.
func (s *Settings) Timeout() time.Duration { return time.Duration(s.TimeoutSeconds) * time.Second }
