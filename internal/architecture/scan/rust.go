package scan

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// rustModule is a module in a crate's tree: a file, or a block in one.
type rustModule struct {
	file         string
	parent, root *rustModule
	owner        *cargoPackage
	// children has more than one module for a name where #[cfg] chooses among them.
	children map[string][]*rustModule
	// bound has the imports that bind a name in the module, and globs those that end with *.
	bound map[string]Import
	globs []Import
	// folder is where the files of its children are.
	folder string
	marks  Kind
}

type rustPlace struct{ file, scope string }

type rustDeclaration struct {
	rustPlace
	name, pathAttribute string
}

type rustResolver struct {
	*tree
	sources  map[string]*sourceFile
	packages map[string]*cargoPackage
	modules  map[rustPlace]*rustModule
	// declared gives the file for each `mod x;`, or "".
	declared map[rustDeclaration]string
	// names remembers what each name means in each module.
	names map[rustName]rustMeaning
}

func newRustResolver(project *tree, sources []*sourceFile) *rustResolver {
	r := &rustResolver{
		project, map[string]*sourceFile{}, readCargoPackages(project), map[rustPlace]*rustModule{},
		map[rustDeclaration]string{}, map[rustName]rustMeaning{},
	}
	for _, file := range sources {
		r.sources[file.Path] = file
	}

	// A file may be in several crates, and counts for the first. Libraries come first, and files that no module
	// declares last.
	for _, file := range sources {
		if owner, found := nearest(r.packages, file.Path); found && owner.libraryFile == file.Path {
			owner.library = r.crate(file.Path)
		}
	}

	var roots []string
	for _, file := range sources {
		owner, _ := nearest(r.packages, file.Path)
		if (owner != nil && (owner.roots[file.Path] || isUsualRoot(relativeTo(file.Path, owner.folder)))) ||
			(owner == nil && hasWord("lib.rs main.rs", path.Base(file.Path))) {
			roots = append(roots, file.Path)
		}
	}

	// A file such as tests/util.rs may look like a crate, and be a module of the one beside it.
	slices.SortStableFunc(roots, func(a, b string) int { return r.declarations(b) - r.declarations(a) })
	for _, file := range roots {
		if r.modules[rustPlace{file: file}] == nil {
			r.crate(file)
		}
	}

	for _, file := range sources {
		r.adopt(file.Path)
	}
	return r
}

func (r *rustResolver) declarations(file string) (count int) {
	for _, imported := range r.sources[file].Imports {
		if imported.Form == ModuleFile {
			count++
		}
	}
	return count
}

func newRustModule(file, folder string, parent *rustModule, marks Kind) *rustModule {
	m := &rustModule{
		file:     file,
		folder:   folder,
		parent:   parent,
		children: map[string][]*rustModule{},
		bound:    map[string]Import{},
	}

	m.root = m
	if parent != nil {
		m.root = parent.root
		m.owner = parent.owner
		m.marks = parent.marks | marks&Test
	}
	return m
}

func (r *rustResolver) crate(file string) *rustModule {
	root := newRustModule(file, path.Dir(file), nil, 0)
	root.owner, _ = nearest(r.packages, file)
	r.load(root)
	return root
}

// adopt places a file that no `mod` was seen for, as when a macro declares it, where its path says that it belongs.
func (r *rustResolver) adopt(file string) *rustModule {
	if m := r.modules[rustPlace{file: file}]; m != nil {
		return m
	}

	folder := strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/mod")
	above := path.Dir(folder)
	parentFile := cmp.Or(r.withExtension(above, ".rs"), r.withExtension(path.Join(above, "mod"), ".rs"),
		r.withExtension(path.Join(above, "lib"), ".rs"), r.withExtension(path.Join(above, "main"), ".rs"))
	if parentFile == "" || hasWord("lib.rs main.rs", path.Base(file)) || parentFile == file {
		return r.crate(file)
	}

	parent := r.adopt(parentFile)
	if m := r.modules[rustPlace{file: file}]; m != nil {
		return m
	}
	return r.attach(parent, path.Base(folder), newRustModule(file, folder, parent, 0))
}

func (r *rustResolver) attach(parent *rustModule, name string, m *rustModule) *rustModule {
	if known := r.modules[rustPlace{file: m.file}]; known != nil {
		m = known
	} else {
		r.load(m)
	}
	parent.children[name] = append(parent.children[name], m)
	return m
}

// load reads a file's module, and those that it declares.
func (r *rustResolver) load(top *rustModule) {
	r.modules[rustPlace{file: top.file}] = top
	source := r.sources[top.file]
	if source == nil {
		return
	}

	for _, imported := range source.Imports {
		m := cmp.Or(r.modules[rustPlace{top.file, imported.Scope}], top)
		switch name := imported.Specifier; imported.Form {
		case InlineModule:
			place := rustPlace{top.file, strings.TrimPrefix(imported.Scope+"::"+name, "::")}
			if r.modules[place] == nil {
				r.modules[place] = newRustModule(top.file, path.Join(m.folder, cmp.Or(imported.Name, name)), m,
					imported.Kind)
				m.children[name] = append(m.children[name], r.modules[place])
			}
		case ModuleFile:
			r.declare(m, imported)
		case Wildcard:
			m.globs = append(m.globs, imported)
		case ByName, ExternCrate:
			if _, taken := m.bound[imported.Alias]; !taken {
				m.bound[imported.Alias] = imported
			}
		}
	}
}

func (r *rustResolver) declare(parent *rustModule, imported Import) {
	folder := path.Join(parent.folder, imported.Specifier)
	file := r.withExtension(folder, ".rs", "/mod.rs")
	if imported.Name != "" {
		base := parent.folder
		if imported.Scope == "" {
			base = path.Dir(parent.file)
		}
		file = r.withExtension(path.Join(base, imported.Name), "")
		folder = path.Dir(file)
	}

	r.declared[rustDeclaration{rustPlace{parent.file, imported.Scope}, imported.Specifier, imported.Name}] = file
	r.attach(parent, imported.Specifier, newRustModule(file, folder, parent, imported.Kind))
}

func (r *rustResolver) resolve(from *sourceFile, imported Import) (found []target) {
	place := rustPlace{from.Path, imported.Scope}
	m := cmp.Or(r.modules[place], r.modules[rustPlace{file: from.Path}])
	switch imported.Form {
	case InlineModule:
	case ModuleFile:
		found = local(r.declared[rustDeclaration{place, imported.Specifier, imported.Name}])
	case ByPath:
		found = local(r.withExtension(path.Join(path.Dir(from.Path), imported.Specifier), ""))
	default:
		reached := r.follow(m, imported, imported.Form != Wildcard)
		for _, module := range reached.modules {
			found = append(found, target{file: module.file})
		}

		switch first, _, isPath := strings.Cut(strings.TrimLeft(imported.Name, ":"), "::"); {
		case reached.crate != "" && !rustCrates.has(reached.crate):
			found = external(reached.crate)
		case reached.known || imported.Form == Mention || first == "" || (first[0] >= 'A' && first[0] <= 'Z'):
			// What is left with a capital is an enum, whose variants are being imported.
		case m.owner == nil || imported.Form == ExternCrate:
			found = external(first)
		case isPath: // a single name is a macro of this file
			found = missing()
		}
	}

	for i := range found {
		found[i].marks = m.marks
	}
	return found
}
