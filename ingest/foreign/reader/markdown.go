package reader

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agent-kernel/db"
	"agent-kernel/ingest/foreign"
	"agent-kernel/internal/text/markdown"
	"agent-kernel/internal/text/markdown/commonmark"
	"agent-kernel/internal/text/visible"
)

const (
	// guidanceNames are read in any folder of a project, and ruleFiles at its root.
	guidanceNames = "{AGENTS.md,AGENT.md,CLAUDE.md,CLAUDE.local.md,GEMINI.md}"
	ruleFiles     = "{.claude/CLAUDE.md,.claude/rules/**/*.md,.cursorrules,.cursor/rules/**/*.{mdc,md}," +
		".windsurfrules,.windsurf/rules/*.md," +
		".github/copilot-instructions.md,.github/instructions/**/*.instructions.md," +
		"memory/{agents,gotchas,plan,progress,verify}.md}"
	// wholeProjectNames are the files whose title names a project, and no topic.
	wholeProjectNames = "{" + guidanceNames + ",.cursorrules,.windsurfrules,copilot-instructions.md}"
)

var comment = markdown.Lazily(`(?s)<!--.*?-->`)

func glob(folder, pattern string) []string {
	names, _ := doublestar.Glob(os.DirFS(folder), pattern, doublestar.WithFilesOnly(),
		doublestar.WithNoFollow()) // the patterns are valid
	slices.Sort(names)
	for i, name := range names {
		names[i] = filepath.Join(folder, name)
	}
	return names
}

func rootGuidance(root string) []string {
	return append(glob(root, guidanceNames), glob(root, ruleFiles)...)
}

// nestedGuidance finds the guidance of subfolders, less that of other people's code.
func nestedGuidance(root string) (files []string) {
	foreignCode := strings.Fields("node_modules vendor third_party testdata fixtures venv target dist build")
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // the function returns no error
		switch readable := err == nil; {
		case !readable || path == root:
		case entry.IsDir():
			if isProjectRoot(path) || entry.Name()[0] == '.' ||
				slices.Contains(foreignCode, entry.Name()) {
				return filepath.SkipDir
			}
		case filepath.Dir(path) != root && doublestar.MatchUnvalidated(guidanceNames, entry.Name()):
			files = append(files, path)
		}
		return nil
	})

	return files
}

// readFiles reads each file once, whatever links lead to it.
func readFiles(files []string, read func(file, text string) error) error {
	seen := map[string]bool{}
	for _, file := range files {
		target, err := filepath.EvalSymlinks(file)
		if err == nil && seen[target] {
			continue
		}

		seen[target] = true
		text, err := readText(file)
		if err != nil {
			return err
		}
		if err := read(file, text); err != nil {
			return err
		}
	}

	return nil
}

// guidance reads the files that people write for agents.
type guidance struct {
	root  string
	place foreign.Place
	to    foreign.Sink
}

func (g guidance) read(file, text string) error {
	fields, body, err := frontMatter(text)
	if err != nil {
		return skipFile(g.to, file, err)
	}

	folder := filepath.Dir(file)
	name := filepath.Base(file)
	isMemory := filepath.Base(folder) == "memory"
	if isMemory && (name == "plan.md" || name == "progress.md") {
		return g.workLog(file, body)
	}

	f := ruleFile{
		path:     file,
		text:     text,
		body:     body,
		hasTopic: !isMemory && !doublestar.MatchUnvalidated(wholeProjectNames, name),
		model:    foreign.Item{Local: true, Place: g.place, Type: db.TypeRule, Detail: fields.String("description")},
	}
	if err := f.applyFrontMatter(fields); err != nil {
		return skipFile(g.to, file, err)
	}

	if below, err := filepath.Rel(g.root, folder); err == nil && below != "." && below[0] != '.' &&
		doublestar.MatchUnvalidated(guidanceNames, name) {
		f.model.Files = []string{filepath.ToSlash(below)}
	}
	if isMemory && slices.Contains([]string{"agents.md", "gotchas.md", "verify.md"}, name) {
		f.hasPreface = true
		f.skip = func(p markdown.Passage) string {
			if isPreface(p) {
				return "a template's preface"
			}
			return ""
		}
	}
	return f.addPassages(g.to)
}

// applyFrontMatter takes over what a file says about when its rules apply, and how much they weigh.
func (f *ruleFile) applyFrontMatter(fields markdown.Fields) error {
	always, err := fields.Bool("alwaysApply")
	if err != nil {
		return err
	}
	mandatory, err := fields.Bool("mandatory")
	if err != nil {
		return err
	}

	always = always || markdown.FoldKey(fields.String("trigger")) == "alwayson"
	if !always {
		f.model.Files = fields.Globs()
	}

	// Cursor and Copilot load a file of theirs on request, unless it says otherwise.
	name := filepath.Base(f.path)
	needsGlobs := strings.HasSuffix(name, ".mdc") || strings.HasSuffix(name, ".instructions.md")
	description := visible.Flat(fields.String("description"))

	switch {
	case fields.OnRequest() || (needsGlobs && !always && len(f.model.Files) == 0):
		stem, _, _ := strings.Cut(name, ".")
		f.condition = markdown.OnRequestOnly(cmp.Or(description, stem, name))
		f.model.Level = db.LevelNote
	case markdown.Qualifies(description):
		f.condition = description
	}

	if mandatory {
		f.model.Level = db.LevelCritical
	}
	return nil
}

// isPreface reports whether a passage of an agent-md file only tells how to keep that file.
func isPreface(p markdown.Passage) bool {
	return p.Opening && (p.Shape == markdown.Paragraph || strings.HasSuffix(p.Above, "Format:"))
}

// workLog makes one account of agent-md's plan or progress file.
func (g guidance) workLog(file, text string) error {
	name := filepath.Base(file)
	item := foreign.Item{
		Kind:  foreign.History,
		Key:   "memory/" + name,
		Local: true,
		At:    file,
		Place: g.place,
		Title: "memory/" + name,
		Text:  text,
		Tags:  []string{strings.TrimSuffix(name, ".md")},
		Skip:  "a template that was not filled in",
	}
	for _, p := range (commonmark.Parser{}).Passages(text) {
		if p.Skip == "" && !isPreface(p) {
			item.Skip = ""
		}
	}

	item.Text = comment().ReplaceAllString(text, "")
	return g.to.Add(item)
}
