package scan

import (
	"slices"
	"strings"

	"agent-kernel/internal/architecture/graph"
)

type rustName struct {
	in   *rustModule
	name string
	// ends says that the name ends a path, where it may also be a function's.
	ends bool
}

// rustMeaning is where a path leads: to modules of the project, into another crate, or neither.
type rustMeaning struct {
	known   bool
	modules []*rustModule
	crate   string
	// whole says that the path names the modules themselves, not an item in them.
	whole bool
}

func moduleMeaning(modules ...*rustModule) rustMeaning {
	return rustMeaning{known: true, modules: modules, whole: true}
}

// follow walks a path as far as it names modules. It passes through a re-export of a module, but not of an item:
// a file that imports an item from a facade depends on the facade.
func (r *rustResolver) follow(from *rustModule, imported Import, ends bool) rustMeaning {
	segments := strings.Split(imported.Name, "::")
	at := r.start(from, segments, imported)
	if segments[0] == "" {
		segments = segments[1:]
	}

	for i, segment := range segments[min(1, len(segments)):] {
		last := ends && i == len(segments)-2
		at.whole = at.whole && (!last || imported.Form != Mention)
		if !at.whole {
			break // code cannot end a path with a module
		}

		var next []*rustModule
		for _, m := range at.modules {
			if segment == "self" {
				next = append(next, m)
			} else if segment == "super" && m.parent != nil {
				next = append(next, m.parent)
			} else if inner := r.lookUp(m, segment, last); inner.whole {
				next = append(next, inner.modules...)
			}
		}

		at.whole = next != nil
		if at.whole {
			at.modules = next[:min(len(next), maxAlternatives)]
		}
	}

	return at
}

// exportsNamesake reports whether a module passes on a function that has the name of the child module that it is from,
// as after `mod spawn; pub use spawn::spawn;`. A path that ends with the name then means the function.
func (r *rustResolver) exportsNamesake(m *rustModule, name string) bool {
	if imported, bound := m.bound[name]; bound {
		return imported.Kind.Has(ReExport)
	}

	source := r.sources[m.children[name][0].file]
	return source != nil && slices.ContainsFunc(m.globs, func(glob Import) bool {
		return strings.TrimPrefix(glob.Name, "self::") == name
	}) &&
		slices.ContainsFunc(source.Symbols, func(symbol graph.Declaration) bool {
			return symbol.Name == name && symbol.Kind == graph.Function
		})
}

// maxAlternatives limits the modules that one path may name under different #[cfg].
const maxAlternatives = 32

// start finds what the first segment of a path means.
func (r *rustResolver) start(from *rustModule, segments []string, imported Import) rustMeaning {
	first := segments[0]
	fromRoot := from.owner != nil && from.owner.edition2015 && (imported.Form != Mention || first == "")
	switch {
	case imported.Form == ExternCrate && first == "self", first == "crate":
		return moduleMeaning(from.root)
	case imported.Form == ExternCrate:
		return r.otherCrate(from, first)
	case first == "self":
		return moduleMeaning(from)
	case first == "super" && from.parent != nil:
		return moduleMeaning(from.parent)
	case first == "" && len(segments) > 1 && !fromRoot:
		return r.otherCrate(from, segments[1])
	case first == "" && len(segments) > 1:
		first = segments[1]
	}

	scope := from
	if fromRoot {
		scope = from.root
	}

	// A function may have the name of a module or a crate, so only those count at the start of a longer path.
	inScope := r.lookUp(scope, first, false)
	if inScope.whole || (inScope.crate != "" && inScope.crate == first) {
		return inScope
	}
	if other := r.otherCrate(from, first); other.known {
		return other
	}
	if renamed := from.root.bound[first]; renamed.Form == ExternCrate {
		return r.lookUp(from.root, first, false)
	}

	return rustMeaning{known: inScope.known} // whatever it is, the import that bound the name has the edge
}

func (r *rustResolver) otherCrate(from *rustModule, name string) rustMeaning {
	if owner := from.owner; owner != nil {
		folder, depends := owner.dependencies[name]
		if other := r.packages[folder]; other != nil && other.library != nil {
			return moduleMeaning(other.library)
		}
		if !depends && name == owner.libraryName && owner.library != nil {
			return moduleMeaning(owner.library)
		}

		// A library's name may lack its package's hyphens, as md-5 gives md5.
		for key := range owner.dependencies {
			depends = depends || strings.ReplaceAll(key, "_", "") == name
		}
		if depends {
			return rustMeaning{known: true, crate: name}
		}
	}

	if rustCrates.has(name) {
		return rustMeaning{known: true, crate: name}
	}
	return rustMeaning{}
}

// lookUp finds a name among a module's children, its imports, and what its globs bring.
func (r *rustResolver) lookUp(m *rustModule, name string, ends bool) (meaning rustMeaning) {
	if children := m.children[name]; children != nil {
		if ends && r.exportsNamesake(m, name) {
			return rustMeaning{known: true}
		}
		return moduleMeaning(children...)
	}

	if name == "" || (name[0] >= 'A' && name[0] <= 'Z') {
		return rustMeaning{}
	}

	key := rustName{m, name, ends}
	if known, seen := r.names[key]; seen {
		return known
	}

	r.names[key] = rustMeaning{} // which ends a loop of imports
	defer func() { r.names[key] = meaning }()

	if imported, bound := m.bound[name]; bound {
		meaning = r.follow(m, imported, ends)
		meaning.known = true
		return meaning
	}

	for _, glob := range m.globs {
		if source := r.follow(m, glob, false); source.whole {
			for _, other := range source.modules {
				meaning = r.lookUp(other, name, ends)
				if meaning.known {
					return meaning
				}
			}
		}
	}

	return rustMeaning{}
}
