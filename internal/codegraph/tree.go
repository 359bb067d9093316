package codegraph

import (
	"context"
	"iter"
	"path"
	"slices"
	"strings"
)

// tree is the files of a project, of any kind, and what went wrong in reading them.
type tree struct {
	root           string
	files, folders map[string]bool
	// readable lists the files that are not excluded, and sources those of them that are code. Both are sorted.
	readable, sources []string
	skipped           []Skip
	problems          []Problem
}

func listTree(ctx context.Context, root string, exclude func(string) bool) (*tree, error) {
	found, err := listFiles(ctx, root)
	if err != nil {
		return nil, err
	}
	t := &tree{root: root, files: make(map[string]bool, len(found.files)), folders: map[string]bool{".": true}}
	for _, name := range found.repositories {
		t.skip(name, NestedRepository)
	}
	for _, name := range found.ignored {
		if path.Base(name) == "node_modules" {
			t.skip(name, Dependencies)
		} else if strings.HasSuffix(name, "/") || LanguageOf(name) != "" {
			t.skip(name, GitIgnored)
		}
	}
	for _, name := range found.files {
		t.files[name] = true
	}
	var dependencies string
	for _, name := range found.files {
		if dependencies == "" || !strings.HasPrefix(name, dependencies) {
			if dependencies = t.dependencyFolder(name); dependencies != "" {
				t.skip(dependencies, Dependencies)
			}
		}
		if dependencies != "" {
			delete(t.files, name)
			continue
		}
		t.add(name, exclude != nil && exclude(name))
	}
	return t, nil
}

func (t *tree) add(name string, excluded bool) {
	for folder := path.Dir(name); !t.folders[folder]; folder = path.Dir(folder) {
		t.folders[folder] = true
	}
	isSource := LanguageOf(name) != ""
	switch {
	case excluded && isSource:
		t.skip(name, Excluded)
	case excluded:
	case isSource:
		t.readable, t.sources = append(t.readable, name), append(t.sources, name)
	case isLinkToFolder(t.root, name):
		t.skip(name+"/", Symlink)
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
		if name == "node_modules" || t.files[folder+"/pyvenv.cfg"] || name == "Pods" && beside("Podfile") ||
			name == "vendor" && slices.ContainsFunc([]string{"go.mod", "go.work", "composer.json", "Gemfile", "Cargo.toml"}, beside) {
			return folder + "/"
		}
	}
	return ""
}

func (t *tree) skip(name string, reason SkipReason) {
	t.skipped = append(t.skipped, Skip{name, reason})
}

func (t *tree) problem(file string, line int, message string) {
	t.problems = append(t.problems, Problem{file, line, message})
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

// upward yields a folder and those above it, ending with ".".
func upward(folder string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(folder) && folder != "." && folder != "/" {
			folder = path.Dir(folder)
		}
	}
}

// nearest returns the value for the closest folder above a file that has one.
func nearest[T any](byFolder map[string]T, file string) (value T, found bool) {
	for folder := range upward(path.Dir(file)) {
		if value, found = byFolder[folder]; found {
			break
		}
	}
	return value, found
}

// within reports whether a name is a folder or lies in it.
func within(name, folder string) bool {
	rest, found := strings.CutPrefix(name, folder)
	return folder == "." || found && (rest == "" || rest[0] == '/')
}

// relativeTo returns the rest of a name that is within a folder.
func relativeTo(name, folder string) string {
	if folder == "." {
		return name
	}
	return strings.TrimPrefix(name[len(folder):], "/")
}

// withExtension returns the first file that there is with one of the extensions, or "".
func (t *tree) withExtension(stem string, extensions ...string) string {
	for _, extension := range extensions {
		if t.files[stem+extension] {
			return stem + extension
		}
	}
	return ""
}

// closest picks the candidate that shares the most folders with a file, and of those the first.
func closest[T any](candidates []T, name func(T) string, file string) (best T) {
	most := -1
	for _, candidate := range candidates {
		for folder := range upward(name(candidate)) {
			if within(file, folder) {
				if shared := len(strings.TrimSuffix(folder, ".")); shared > most {
					best, most = candidate, shared
				}
				break
			}
		}
	}
	return best
}
