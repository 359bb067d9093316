package scan

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

type pythonResolver struct {
	*tree
	projects map[string]*pythonProject // by folder
	// withCode has the folders that hold Python code at any depth, which can be namespace packages.
	withCode map[string]bool
	// published lists, for each top-level name, the roots of the projects that have it.
	published map[string][]string
	roots     map[string][]string // by the importing folder
}

func newPythonResolver(project *tree) *pythonResolver {
	r := &pythonResolver{
		project,
		map[string]*pythonProject{},
		map[string]bool{},
		map[string][]string{},
		map[string][]string{},
	}

	for file := range project.files {
		if LanguageOf(file) == Python {
			for folder := range upward(path.Dir(file)) {
				r.withCode[folder] = true
			}
		}
	}

	for _, file := range project.named("pyproject.toml", "setup.py", "setup.cfg") {
		if folder := path.Dir(file); r.projects[folder] == nil &&
			(path.Base(file) != "setup.py" || !r.isPackage(folder)) {
			r.projects[folder] = readPythonProject(project, folder)
		}
	}
	r.publish()
	return r
}

// publish lets the projects of a repository import each other. One among tests is most likely a fixture that
// imitates some other package, so it may only add to a namespace that a real project has.
func (r *pythonResolver) publish() {
	inside := map[string][]string{}
	for folder := range r.withCode {
		if folder != "." {
			inside[path.Dir(folder)] = append(inside[path.Dir(folder)], path.Base(folder))
		}
	}

	for _, amongTests := range []bool{false, true} {
		for _, folder := range slices.Sorted(maps.Keys(r.projects)) {
			if IsTest(path.Join(folder, "setup.py")) != amongTests {
				continue
			}

			project := r.projects[folder]
			for _, root := range project.roots {
				names := inside[root]
				if r.files[path.Join(root, project.name+".py")] {
					names = append(slices.Clip(names), project.name)
				}
				for _, name := range names {
					if !amongTests || (r.published[name] != nil && r.module(path.Join(root, name)) == "") {
						r.published[name] = append(r.published[name], root)
					}
				}
			}
		}
	}
}

func (r *pythonResolver) isPackage(folder string) bool {
	return r.withExtension(path.Join(folder, "__init__"), ".py", ".pyi") != ""
}

// module returns the file for a module's path, or "".
func (r *pythonResolver) module(name string) string {
	initFile := path.Join(name, "__init__")
	return cmp.Or(r.withExtension(initFile, ".py"), r.withExtension(name, ".py"), r.withExtension(initFile, ".pyi"),
		r.withExtension(name, ".pyi", ".pyx"))
}

// rootsFor guesses sys.path for the files in a folder: where their own package or script is, then each project and
// plain folder above.
func (r *pythonResolver) rootsFor(folder string) []string {
	if roots, known := r.roots[folder]; known {
		return roots
	}

	var roots []string
	for above := range upward(folder) {
		project := r.projects[above]
		switch {
		case project != nil:
			if slices.ContainsFunc(project.roots, func(root string) bool {
				return root != above && within(folder, root) && !IsTest(root+"/a.py")
			}) {
				roots = nil // the folders under src are namespace packages
			}
			roots = append(roots, project.roots...)
		case above == ".":
			roots = append(roots, ".", "src")
		case !r.isPackage(above):
			roots = append(roots, above)
		case !r.hasProjectBetween(folder, above):
			roots = nil // the folders so far are parts of this package, not places to look in
		}
	}

	r.roots[folder] = roots
	return roots
}

func (r *pythonResolver) hasProjectBetween(folder, top string) bool {
	for above := range upward(folder) {
		if above == top || r.projects[above] != nil {
			return above != top
		}
	}
	return false
}

func (r *pythonResolver) resolve(from *sourceFile, imported Import) []target {
	name := strings.TrimLeft(imported.Specifier, ".")
	relative := strings.ReplaceAll(name, ".", "/")
	folder := path.Dir(from.Path)

	if dots := len(imported.Specifier) - len(name); dots > 0 {
		if found := r.take(path.Join(folder, strings.Repeat("../", dots-1), relative), imported.Members); found != nil {
			return found
		}
		return missing()
	}

	top, _, _ := strings.Cut(name, ".")
	standard := pythonModules.has(top)
	project, _ := nearest(r.projects, from.Path)
	required := project != nil && project.requires[normalPythonName(top)]
	ours := false
	roots := r.rootsFor(folder)
	if !r.isPackage(folder) {
		roots = append(slices.Clip(roots), folder) // a script in a package's folder
	}

	for at, root := range slices.Concat(roots, r.published[top]) {
		topFile := r.module(path.Join(root, top))
		topIsPackage := strings.HasPrefix(path.Base(topFile), "__init__.")
		switch {
		case topFile == from.Path && !topIsPackage, topFile != "" && !topIsPackage && name != top:
			continue // it has the name of what it wraps
		case standard && (name == top || !topIsPackage),
			required && at < len(roots) && !slices.Contains(r.published[top], root):
			continue
		}

		if found := r.take(path.Join(root, relative), imported.Members); found != nil {
			return found
		}

		// A namespace package may have other parts that are installed, but a regular one is all here.
		for outer := range upward(relative) {
			ours = ours || (outer != "." && r.isPackage(path.Join(root, outer)))
		}
		if name != top && len(imported.Members) == 0 && r.withCode[path.Join(root, relative)] {
			return nil // a namespace package has no file
		}
	}

	switch {
	case standard:
		return nil
	case ours:
		return missing()
	}
	return external(top)
}

// take resolves `import module`, or `from module import members`, each of which may be a module or a name in one.
// It returns nil if there is no such module.
func (r *pythonResolver) take(module string, members []string) (found []target) {
	own := r.module(module)
	isFolder := own == "" || strings.HasPrefix(path.Base(own), "__init__.")
	needsOwn := len(members) == 0

	for _, member := range members {
		if member == "" {
			continue
		}

		inner := path.Join(module, member)
		if file := r.module(inner); file != "" && isFolder {
			found = append(found, target{file: file})
		} else if own == "" && r.withCode[inner] {
			found = append([]target{}, found...) // a namespace package is in the project, but has no file
		} else {
			needsOwn = true
		}
	}

	switch {
	case needsOwn && own != "":
		found = append(found, target{file: own})
	case needsOwn && found != nil:
		found = append(found, target{})
	}
	return found
}
