package scan

import (
	"path"
	"slices"
	"strings"
)

type rubyResolver struct {
	*tree
	// libraries are the lib folders of the project's gems.
	libraries []string
}

func newRubyResolver(project *tree) *rubyResolver {
	r := &rubyResolver{tree: project}
	for _, file := range project.readable {
		if path.Ext(file) == ".gemspec" {
			r.libraries = append(r.libraries, path.Join(path.Dir(file), "lib"))
		}
	}
	return r
}

func (r *rubyResolver) resolve(from *sourceFile, imported Import) []target {
	name := strings.TrimSuffix(imported.Specifier, ".rb")
	if imported.Form == ByPath {
		return local(r.withExtension(path.Join(path.Dir(from.Path), name), ".rb"))
	}

	var loadPath []string
	for folder := range upward(path.Dir(from.Path)) {
		if isRelative(name) || hasWord("spec test", path.Base(folder)) {
			loadPath = append(loadPath, folder)
		}
		loadPath = append(loadPath, path.Join(folder, "lib"))
	}

	for _, folder := range slices.Concat(loadPath, r.libraries) {
		if file := r.withExtension(path.Join(folder, name), ".rb"); file != "" {
			return local(file)
		}
	}

	switch gem, _, _ := strings.Cut(name, "/"); {
	case isRelative(name) || gem == "":
		return missing()
	case rubyLibraries.has(gem):
		return nil
	default:
		return external(gem)
	}
}
