package doctor

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/config"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/gate"
	"agent-kernel/internal/gate/checks"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/guard/policy"
	"agent-kernel/internal/kernel"
)

// FileKind is the kind of a finding about a file.
const FileKind db.Kind = "file"

// sharedFiles are the files and folders for agents that a team commits.
var sharedFiles = []string{".agent-kernel", ".agents", "AGENTS.md", "CLAUDE.md", "GEMINI.md", "memory", ".mcp.json",
	"opencode.json", ".claude/settings.json",
	".claude/rules", ".claude/skills", ".codex", ".gemini", ".cursor", ".windsurf", ".github/copilot-instructions.md",
	".github/instructions", ".github/hooks", "_meta/handoffs", "_meta/checkpoints"}

// ValidateProject adds the working folder's settings to a validation. checkSchema finds where they depart from the
// schema.
func ValidateProject(
	ctx context.Context,
	k *kernel.Kernel,
	v *Validation,
	checkSchema func(config.File) []textfile.Fault,
) {
	root := gate.Configured(kernel.CheckoutAt(k.Options.Dir)).Repository.Root
	if fspath.TooWide(root) {
		return
	}

	home, _ := os.UserHomeDir() // without one, the usual places of homes remain
	if file, faults := config.Read(root); file.Text != "" || len(faults) > 0 {
		faults = append(faults, checkSchema(file)...)
		var others []string

		// The readers would repeat the schema's faults in other words.
		if len(faults) == 0 {
			if settings := checks.Parse(root, file); settings != nil {
				faults = settings.Faults
			}
			p := policy.Policy{Root: root}
			p.Add(policy.ProjectFile, p.ReadProject())
			others = p.Problems
		}

		faults = append(faults, file.MachinePaths(home, root)...)
		slices.SortStableFunc(faults, func(a, b textfile.Fault) int { return a.Line - b.Line })
		v.addFinding(FileKind, config.Name, append(faultTexts(faults), others...), nil)
	}

	names := sharedFilesIn(root)
	ignored := worktree.Ignored(ctx, root, names)
	for _, name := range names {
		if text, err := textfile.Read(path.Join(root, name), 1<<20); err == nil && name != config.Name &&
			!slices.Contains(ignored, name) {
			if faults := (config.File{Name: name, Text: text}).MachinePaths(home, root); len(faults) > 0 {
				v.addFinding(FileKind, name, nil, faultTexts(faults[:min(len(faults), 10)]))
			}
		}
	}
}

func faultTexts(faults []textfile.Fault) (texts []string) {
	for _, fault := range faults {
		texts = append(texts, fault.Error())
	}
	return texts
}

func sharedFilesIn(root string) (names []string) {
	const most = 5000

	for _, top := range sharedFiles {
		_ = fs.WalkDir(os.DirFS(root), top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || len(names) == most {
				return fs.SkipAll
			}
			if entry.Type().IsRegular() &&
				slices.Contains(strings.Fields(".md .mdc .json .toml .yaml .yml"), path.Ext(name)) {
				names = append(names, name)
			}
			return nil
		})
	}

	return names
}
