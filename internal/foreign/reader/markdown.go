package reader

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agent-kernel/db"
	"agent-kernel/internal/foreign"
)

const (
	// guidanceNames are read in any folder of a project, and ruleFiles at its root.
	guidanceNames = "{AGENTS.md,AGENT.md,CLAUDE.md,CLAUDE.local.md,GEMINI.md}"
	ruleFiles     = "{.claude/CLAUDE.md,.claude/rules/**/*.md,.cursorrules,.cursor/rules/**/*.{mdc,md},.windsurfrules,.windsurf/rules/*.md," +
		".github/copilot-instructions.md,.github/instructions/**/*.instructions.md,memory/{agents,gotchas,plan,progress,verify}.md}"
)

func glob(folder, pattern string) []string {
	names, _ := doublestar.Glob(os.DirFS(folder), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow()) // the patterns are valid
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
			if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil || entry.Name()[0] == '.' || slices.Contains(foreignCode, entry.Name()) {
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
		} else if err := read(file, text); err != nil {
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
	fields, body := frontMatter(text)
	model := foreign.Item{Local: true, Place: g.place, Type: db.TypeRule, Detail: fields.text("description")}
	if fields.word("alwaysApply") != "true" {
		model.Files = fields.list("globs", "paths", "applyTo")
	}
	if fields.word("alwaysApply") == "false" && len(model.Files) == 0 {
		model.Level = db.LevelNote // Cursor loads it only on request
	}
	folder, name := filepath.Dir(file), filepath.Base(file)
	if below, err := filepath.Rel(g.root, folder); err == nil && below != "." && below[0] != '.' && doublestar.MatchUnvalidated(guidanceNames, name) {
		model.Files = []string{filepath.ToSlash(below)}
	}
	if filepath.Base(folder) != "memory" {
		return addPassages(g.to, model, file, text, body, nil)
	} else if name == "plan.md" || name == "progress.md" {
		return g.workLog(file, body)
	}
	return addPassages(g.to, model, file, text, body, func(p passage) string {
		if slices.Contains([]string{"agents.md", "gotchas.md", "verify.md"}, name) && isPreface(p) {
			return "a template's preface"
		}
		return ""
	})
}

// isPreface reports whether a passage of an agent-md file only tells how to keep that file.
func isPreface(p passage) bool {
	return p.opening && (p.shape == paragraph || strings.HasSuffix(p.lead, "Format:"))
}

// workLog makes one account of agent-md's plan or progress file.
func (g guidance) workLog(file, text string) error {
	name := filepath.Base(file)
	item := foreign.Item{Kind: foreign.History, Key: "memory/" + name, Local: true, At: file, Place: g.place, Title: "memory/" + name,
		Text: text, Tags: []string{strings.TrimSuffix(name, ".md")}, Skip: "a template that was not filled in"}
	err := splitPassages(text, 1, func(p passage) error {
		if p.skip == "" && !isPreface(p) {
			item.Skip = ""
		}
		return nil
	})
	if err != nil {
		return err
	}
	item.Text = comment.ReplaceAllString(text, "")
	return g.to.Add(item)
}

// addPassages makes a statement like model of each passage of body, which is the end of text. skip may give a reason to pass one over.
func addPassages(to foreign.Sink, model foreign.Item, file, text, body string, skip func(passage) string) error {
	return splitPassages(body, 1+strings.Count(text[:len(text)-len(body)], "\n"), func(p passage) error {
		item := model
		item.At, item.Skip = fmt.Sprintf("%s:%d", file, p.line), p.skip
		if item.Skip == "" && skip != nil {
			item.Skip = skip(p)
		}
		if item.Skip == "" {
			item.Text = p.statement()
		}
		if p.shape == steps {
			item.Type = db.TypeWorkflow
		}
		return to.Add(item)
	})
}
