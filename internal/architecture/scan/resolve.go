package scan

import (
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
	// marks are those that the importing file alone cannot tell.
	marks Kind
}

// local is missing() for "".
func local(file string) []target    { return []target{{file: file}} }
func external(name string) []target { return []target{{external: name}} }
func missing() []target             { return []target{{}} }

// family groups the languages whose files import each other.
func family(language Language) Language {
	switch language {
	case TypeScript, Vue, Svelte, Astro:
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

func (r *resolvers) links(file *sourceFile) []link {
	language := family(file.Language)
	if r.built[language] == nil {
		r.built[language] = newResolver(language, r.tree, r.sources[language])
	}
	defer func() {
		if fault := recover(); fault != nil {
			r.tree.problem(file.Path, 0, ownFault(fault))
		}
	}()
	return linksOf(file, r.built[language])
}

func newResolver(language Language, project *tree, sources []*sourceFile) resolver {
	switch language {
	case Go:
		return newGoResolver(project, sources)
	case JavaScript:
		return newScriptResolver(project)
	case Python:
		return newPythonResolver(project)
	case Rust:
		return newRustResolver(project, sources)
	case Ruby:
		return newRubyResolver(project)
	case Swift:
		return newSwiftResolver(project)
	}
	return newNameResolver(project, sources)
}

// importedFolder names the folder that a file is imported as part of, or "" if it is imported by itself.
func importedFolder(file string) string {
	switch language := LanguageOf(file); {
	case language == Go && !IsTest(file):
		return path.Dir(file)
	case language == Swift:
		return swiftModuleFolder(file)
	}
	return ""
}
