package checks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Wish is what the user asks of a new gate.
type Wish struct {
	// From is an older tool's settings file. Without it, one is looked for.
	From string
	// Profile replaces the one that is found.
	Profile *Profile
	// Memory adds the memory/ folder, and the rule that its progress file is kept up.
	Memory bool
}

// Draft is a gate that has not been written yet.
type Draft struct {
	// Table is the text of the [gate] table, and From the file that it was converted from, if any.
	Table, From string
	Notes       []string
}

// NewDraft converts a project's older settings, and detects the checks that they leave open.
func NewDraft(root string, asked Wish) (d Draft, err error) {
	s := defaults(root)
	d.From = cmp.Or(asked.From, s.olderSettings())
	if d.From == "" {
		d.Notes = s.detect()
	} else if d.Notes, err = s.convert(d.From); err != nil {
		return d, err
	}

	if asked.Profile != nil {
		s.Profile = *asked.Profile
	}
	if asked.Memory {
		s.Progress = &Progress{progressFile, true}
	}
	d.Table = s.table()
	return d, nil
}

// table writes the settings that a draft can have.
func (s *Settings) table() string {
	var text strings.Builder
	text.WriteString("[gate]\n")
	put(&text, "profile", s.Profile.String())
	put(&text, "typecheck", s.Typecheck)
	put(&text, "lint", s.Lint)
	put(&text, "test", s.Test)
	put(&text, "commands", s.Commands)
	if len(s.Checks()) == 0 {
		text.WriteString("# test = 'the command that runs the tests'\n")
	}

	put(&text, "lint_file", s.LintFile)
	put(&text, "on_start", s.OnStart)
	put(&text, "required_reading", s.RequiredReading)
	put(&text, "timeout_seconds", s.TimeoutSeconds)
	put(&text, "max_failures", s.MaxFailures)
	put(&text, "advise_exports", true)
	put(&text, "advise_truncation", true)

	if v := s.Visual; v != nil {
		text.WriteString("\n[gate.visual]\n")
		put(&text, "required", v.Required)
		put(&text, "artifacts_dir", v.Dir)
		put(&text, "freshness_seconds", v.FreshSeconds)
	}

	if p := s.Progress; p != nil {
		text.WriteString("\n[gate.progress]\n")
		put(&text, "file", p.File)
		put(&text, "required", p.Required)
	}

	if d := s.Dispatch; d != nil {
		text.WriteString("\n[gate.dispatch]\n")
		put(&text, "command", d.Command)
		put(&text, "blocked", d.Blocked)
	}

	if s.Review != (Roles{}) {
		text.WriteString("\n[gate.review]\n")
		put(&text, "author", s.Review.Author)
		put(&text, "reviewer", s.Review.Reviewer)
	}
	return text.String()
}

// put writes one key, unless its value is empty.
func put[T string | int | bool | []string](to *strings.Builder, key string, value T) {
	line, _ := toml.Marshal(map[string]T{key: value}) // these types always encode
	if !slices.Contains([]string{"''", "0", "[]"}, strings.TrimSpace(strings.TrimPrefix(string(line), key+" ="))) {
		to.Write(line)
	}
}

var memoryFiles = map[string][2]string{
	progressFile: {
		"Progress",
		"What is done, what is under way, and what comes next. Update it whenever the source changes.",
	},
	"memory/plan.md":    {"Plan", "The goal, and the steps that lead to it."},
	"memory/verify.md":  {"Verify", "How to tell that the work is right, beyond what the gate checks."},
	"memory/gotchas.md": {"Gotchas", "What is surprising about this project."},
}

// MemoryFiles returns the names of the files in a new memory/ folder.
func MemoryFiles() []string { return slices.Sorted(maps.Keys(memoryFiles)) }

// MemoryText returns the first text of one of them.
func MemoryText(name string) string {
	return fmt.Sprintf("# %s\n\n<!-- %s -->\n", memoryFiles[name][0], memoryFiles[name][1])
}
