package codegraph

import (
	"cmp"
	"path"
	"slices"
)

// A resolver finds what an import names. It returns nothing for the standard library.
type resolver interface {
	resolve(from *sourceFile, imported Import) []target
}

// target is a file in the project, an external package, or with neither, something missing.
type target struct {
	file, external string
	// unit is set if the import names a whole folder, for which file stands.
	unit string
}

func local(file string) []target    { return []target{{file: file}} }
func external(name string) []target { return []target{{external: name}} }
func missing() []target             { return []target{{}} }

// family groups the languages whose files import each other.
func family(language Language) Language {
	switch language {
	case TypeScript:
		return JavaScript
	case Kotlin:
		return Java
	}
	return language
}

// resolvesByPath reports whether imports in a language can be resolved without parsing their targets.
func resolvesByPath(language Language) bool {
	return slices.Contains([]Language{JavaScript, Python, Ruby, Swift}, family(language))
}

// resolvers builds each family's resolver when it is first needed.
type resolvers struct {
	tree    *tree
	sources map[Language][]*sourceFile
	built   map[Language]resolver
}

func newResolvers(project *tree, sources []*sourceFile) *resolvers {
	r := &resolvers{project, map[Language][]*sourceFile{}, map[Language]resolver{}}
	for _, file := range sources {
		r.sources[family(file.Language)] = append(r.sources[family(file.Language)], file)
	}
	return r
}

func (r *resolvers) of(language Language) resolver {
	language = family(language)
	if r.built[language] == nil {
		r.built[language] = newGoResolver(r.tree, r.sources[language])
	}
	return r.built[language]
}

// link is an import with one of its targets.
type link struct {
	target
	specifier string
	line      int
	kind      Kind
}

// add puts a file and its imports in the graph.
func (g *Graph) add(file *sourceFile, r resolver) {
	node := File{Path: file.Path, Language: file.Language, Hash: file.hash, Lines: file.lines, Test: IsTest(file.Path), Unit: file.Path, Symbols: file.Symbols}
	if node.Symbols == nil {
		node.Symbols = []Symbol{}
	}
	if file.Language == Go && !node.Test {
		node.Unit = path.Dir(file.Path)
	}
	g.Files = append(g.Files, node)
	for _, l := range linksOf(file, r) {
		if node.Test {
			l.kind |= Test
		}
		switch {
		case l.external != "":
			g.External = append(g.External, External{file.Path, file.Language, l.external, l.specifier, l.line, l.kind})
		case l.file == "":
			g.Unresolved = append(g.Unresolved, Unresolved{file.Path, l.specifier, l.line, l.kind})
		case l.file != file.Path:
			if LanguageOf(l.file) == "" {
				l.kind |= Asset
			}
			g.Edges = append(g.Edges, Edge{file.Path, l.file, cmp.Or(l.unit, l.file), l.line, l.specifier, l.kind})
		}
	}
}

// linksOf resolves a file's imports, and merges those that repeat.
func linksOf(file *sourceFile, r resolver) (links []link) {
	seen := map[link]int{}
	for _, imported := range file.Imports {
		for _, to := range r.resolve(file, imported) {
			key := link{target: to, specifier: imported.Specifier}
			at, repeats := seen[key]
			if !repeats {
				seen[key] = len(links)
				links = append(links, link{to, imported.Specifier, imported.Line, imported.Kind})
				continue
			}
			// The line is that of the import which binds most tightly.
			first := &links[at]
			merged := mergeKinds(first.kind, imported.Kind)
			if merged != first.kind && merged == imported.Kind {
				first.line = imported.Line
			}
			first.kind = merged
		}
	}
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(a.line, b.line) })
	return links
}

// mergeKinds keeps the marks that two imports share. If neither is loaded with the file, nor is the pair.
func mergeKinds(a, b Kind) Kind {
	merged := a & b
	if a.Has(TypeOnly|Dynamic) && b.Has(TypeOnly|Dynamic) && !merged.Has(TypeOnly) {
		merged |= Dynamic
	}
	return merged
}
