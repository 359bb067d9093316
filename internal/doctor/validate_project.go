package doctor

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"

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
var sharedFiles = []string{
	".agent-kernel", ".agents", "AGENTS.md", "CLAUDE.md", "GEMINI.md", "memory", ".mcp.json", "opencode.json",
	".claude/settings.json", ".claude/rules", ".claude/skills", ".codex", ".gemini", ".cursor", ".windsurf",
	".github/copilot-instructions.md", ".github/instructions", ".github/hooks",
	"_meta/handoffs", "_meta/checkpoints",
}

// textExtensions are those of the shared files that are worth reading.
var textExtensions = []string{".md", ".mdc", ".json", ".toml", ".yaml", ".yml"}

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
	v.addConfig(root, home, checkSchema)
	v.addSharedFiles(ctx, root, home)
}

// addConfig adds the faults of a project's config.toml, if it has one.
func (v *Validation) addConfig(root, home string, checkSchema func(config.File) []textfile.Fault) {
	file, faults := config.Read(root)
	if file.Text == "" && len(faults) == 0 {
		return
	}
	faults = append(faults, checkSchema(file)...)

	// The gate and the guard read the file only if it fits the schema, or they would repeat its faults in other words.
	var policyProblems []string
	if len(faults) == 0 {
		if settings := checks.Parse(root, file); settings != nil {
			faults = settings.Faults
		}
		p := policy.Policy{Root: root}
		p.Add(policy.ProjectFile, p.ReadProject())
		policyProblems = p.Problems
	}

	faults = append(faults, file.MachinePaths(home, root)...)
	slices.SortStableFunc(faults, func(a, b textfile.Fault) int { return a.Line - b.Line })
	v.addFinding(FileKind, config.Name, append(faultTexts(faults), policyProblems...), nil)
}

// addSharedFiles warns of this machine's own paths in the other files that a team commits.
func (v *Validation) addSharedFiles(ctx context.Context, root, home string) {
	const maxFileBytes, maxWarnings = 1 << 20, 10

	names := sharedFilesIn(root)
	ignored := worktree.Ignored(ctx, root, names)
	for _, name := range names {
		if name == config.Name || slices.Contains(ignored, name) {
			continue
		}
		text, err := textfile.Read(path.Join(root, name), maxFileBytes)
		if err != nil {
			continue
		}

		faults := config.File{Name: name, Text: text}.MachinePaths(home, root)
		if len(faults) > 0 {
			v.addFinding(FileKind, name, nil, faultTexts(faults[:min(len(faults), maxWarnings)]))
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
			if entry.Type().IsRegular() && slices.Contains(textExtensions, path.Ext(name)) {
				names = append(names, name)
			}
			return nil
		})
	}

	return names
}
