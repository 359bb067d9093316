package scan

import (
	"context"
	"path"
	"slices"
	"strings"

	"agent-kernel/internal/architecture/graph"
)

// tree is the files of a project, of any kind, and what went wrong in reading them.
type tree struct {
	root           string
	files, folders map[string]bool
	// links gives the target of each link that stays in the project. Imports go through them, but the scan does not.
	links map[string]string
	// readable lists the files that are not excluded, and sources those of them that are code. Both are sorted.
	readable, sources []string
	skipped           []graph.Skip
	problems          []graph.Problem
}

func listTree(ctx context.Context, root string, exclude func(string) bool) (*tree, error) {
	found, err := listFiles(ctx, root)
	if err != nil {
		return nil, err
	}

	t := &tree{
		root:    root,
		files:   make(map[string]bool, len(found.files)),
		folders: map[string]bool{".": true},
		links:   map[string]string{},
	}

	for _, name := range found.repositories {
		t.skip(name, graph.NestedRepository)
	}

	for _, name := range found.ignored {
		if path.Base(name) == "node_modules" {
			t.skip(name, graph.Dependencies)
		} else if strings.HasSuffix(name, "/") || LanguageOf(name) != "" {
			t.skip(name, graph.GitIgnored)
		}
	}

	for _, name := range found.files {
		t.files[name] = true
	}

	var dependencies string
	for _, name := range found.files {
		if dependencies == "" || !strings.HasPrefix(name, dependencies) {
			dependencies = t.dependencyFolder(name)
			if dependencies != "" {
				t.skip(dependencies, graph.Dependencies)
			}
		}

		if dependencies != "" {
			delete(t.files, name)
			continue
		}

		if excluded := exclude != nil && exclude(name); found.links[name] {
			t.addLink(name, excluded)
		} else {
			t.add(name, excluded && !isSpared(name, exclude))
		}
	}

	return t, nil
}

// isSpared keeps a manifest unless its whole folder is excluded: without its tsconfig, the code beside it would seem
// to import nothing.
func isSpared(name string, exclude func(string) bool) bool {
	return LanguageOf(name) == "" && !exclude(path.Join(path.Dir(name), "any"))
}

func (t *tree) addFolders(name string) {
	for folder := path.Dir(name); !t.folders[folder]; folder = path.Dir(folder) {
		t.folders[folder] = true
	}
}

func (t *tree) addLink(name string, excluded bool) {
	t.addFolders(name)
	target, isFile := linkTarget(t.root, name)
	if target != "" {
		t.links[name] = target
	}

	reason := graph.Symlink
	if excluded {
		reason = graph.Excluded
	}

	if LanguageOf(name) != "" {
		t.skip(name, reason)
	} else if !isFile {
		t.skip(name+"/", reason)
	} else if !excluded {
		t.readable = append(t.readable, name)
	}
}

// real returns a name without the links in it.
func (t *tree) real(name string) string {
	for passed := 0; len(t.links) > 0 && passed < len(name); {
		end := passed + strings.IndexByte(name[passed:]+"/", '/')
		if target, isLink := t.links[name[:end]]; isLink {
			rest := name[end:]
			name = path.Join(target, rest)
			end = len(name) - len(rest)
		}
		passed = max(end+1, 0)
	}
	return name
}

func (t *tree) add(name string, excluded bool) {
	t.addFolders(name)
	isSource := LanguageOf(name) != ""
	switch {
	case excluded && isSource:
		t.skip(name, graph.Excluded)
	case excluded:
	case isSource && t.isOwn(name):
		t.skip(name, graph.Own)
	case isSource:
		t.readable = append(t.readable, name)
		t.sources = append(t.sources, name)
	default:
		t.readable = append(t.readable, name)
	}
}

// dependencyFolder returns the folder of other people's packages that a file is in, or "".
func (t *tree) dependencyFolder(file string) string {
	for end, char := range file {
		if char != '/' {
			continue
		}

		folder := file[:end]
		beside := func(name string) bool { return t.files[path.Join(path.Dir(folder), name)] }
		name := path.Base(folder)

		if name == "node_modules" || t.files[folder+"/pyvenv.cfg"] || (name == "Pods" && beside("Podfile")) ||
			(name == "vendor" && slices.ContainsFunc([]string{
				"go.mod",
				"go.work",
				"composer.json",
				"Gemfile",
				"Cargo.toml",
			},
				beside)) {
			return folder + "/"
		}
	}
	return ""
}

func (t *tree) skip(name string, reason graph.SkipReason) {
	t.skipped = append(t.skipped, graph.Skip{Path: name, Reason: reason})
}

func (t *tree) problem(file string, line int, message string) {
	t.problems = append(t.problems, graph.Problem{File: file, Line: line, Message: message})
}

// named lists the readable files that have one of the names, in any folder.
func (t *tree) named(names ...string) (files []string) {
	for _, file := range t.readable {
		if slices.Contains(names, path.Base(file)) {
			files = append(files, file)
		}
	}
	return files
}

// withExtension returns the first file that there is with one of the extensions, or "".
func (t *tree) withExtension(stem string, extensions ...string) string {
	for _, extension := range extensions {
		if file := t.real(stem + extension); t.files[file] {
			return file
		}
	}
	return ""
}
