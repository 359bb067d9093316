package scan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agent-kernel/internal/file/jsonfile"
)

// tsConfig is a tsconfig.json or jsconfig.json with all that it extends. Its paths count from the project's root.
type tsConfig struct {
	baseURL, outDir, rootDir string
	// paths has the aliases, whose targets count from pathsBase unless there is a baseURL.
	paths                             jsonfile.Value
	folder, pathsBase                 string
	rootDirs, files, include, exclude []string
	moduleSuffixes, conditions        []string
	references                        []string
}

// maxExtends limits how many files one configuration is read from.
const maxExtends = 64

func (r *scriptResolver) config(file string) *tsConfig {
	if r.configs[file] == nil {
		config := &tsConfig{folder: path.Dir(file)}
		r.configs[file] = config
		r.inherit(config, file, map[string]bool{})
	}
	return r.configs[file]
}

// inherit applies a file to a configuration, after the files that it extends.
func (r *scriptResolver) inherit(c *tsConfig, file string, seen map[string]bool) {
	if seen[file] || len(seen) > maxExtends {
		return
	}

	seen[file] = true
	content := r.readJSON(file)
	for _, name := range texts(member(content, "extends")) {
		if base := r.extended(name, file); base != "" {
			r.inherit(c, base, seen)
		} else if isRelative(name) && !isFrameworkConfig(name) {
			r.problem(file, 0, "extends "+name+", which is missing or ignored, so its path aliases are unknown")
		}
	}

	places := func(value jsonfile.Value, inherited []string) []string {
		if value.Kind == jsonfile.Null {
			return inherited
		}
		list := []string{}
		for _, name := range texts(value) {
			list = append(list, c.place(path.Dir(file), name))
		}
		return list
	}

	options := member(content, "compilerOptions")
	place := func(key, inherited string) string {
		return cmp.Or(append(places(member(options, key), nil), inherited)...)
	}
	c.baseURL, c.outDir, c.rootDir = place("baseUrl", c.baseURL), place("outDir", c.outDir), place("rootDir", c.rootDir)
	c.rootDirs = places(member(options, "rootDirs"), c.rootDirs)
	c.files = places(member(content, "files"), c.files)
	c.include = places(member(content, "include"), c.include)
	c.exclude = places(member(content, "exclude"), c.exclude)
	if paths, found := options.Get("paths"); found {
		c.paths = paths
		c.pathsBase = path.Dir(file)
	}

	if suffixes := texts(member(options, "moduleSuffixes")); suffixes != nil {
		c.moduleSuffixes = suffixes
	}

	c.conditions = append(c.conditions, texts(member(options, "customConditions"))...)
	c.references = nil // they alone are not inherited
	for _, reference := range member(content, "references").Items {
		name := c.place(path.Dir(file), member(reference, "path").Text)
		c.references = append(c.references, r.withExtension(name, "", "/tsconfig.json"))
	}
}

func (c *tsConfig) place(base, name string) string {
	if rest, found := strings.CutPrefix(name, "${configDir}"); found {
		base = c.folder
		name = rest
	}
	return path.Join(base, strings.ReplaceAll(name, `\`, "/"))
}

// extended finds the file that `extends` names: by its path, or in a package of the workspace.
func (r *scriptResolver) extended(name, from string) string {
	candidates := []string{path.Join(path.Dir(from), name)}
	if _, installed, found := strings.Cut(name, "node_modules/"); found || !isRelative(name) {
		packageName, subpath := splitPackage(cmp.Or(installed, name))
		owner := r.packageNamed(packageName, from)
		if owner == nil {
			return ""
		}
		candidates = nil
		for _, exported := range append(mapped(owner.subpaths(), subpath, nil), subpath) {
			candidates = append(candidates, path.Join(owner.folder, exported))
		}
	}

	for _, candidate := range candidates {
		if file := r.withExtension(candidate, "", ".json", "/tsconfig.json"); path.Ext(file) == ".json" {
			return file
		}
	}
	return ""
}

func (c *tsConfig) covers(file string) bool {
	matches := func(pattern string) bool {
		if !strings.ContainsAny(pattern, "*?") {
			return within(file, pattern)
		}
		// Only * and ? are wildcards to the compiler, and brackets are common in the names of routes.
		pattern = strings.NewReplacer("[", `\[`, "{", `\{`).Replace(pattern)
		return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
	}

	included := slices.ContainsFunc(c.include, matches) ||
		(c.include == nil && c.files == nil && within(file, c.folder))
	return slices.Contains(c.files, file) || (included && !slices.ContainsFunc(c.exclude, matches))
}

// configsFor returns the configuration that covers a file, as an editor would find it, and the nearest one.
// Tests are often left out of every configuration, and still use the aliases of the nearest.
func (r *scriptResolver) configsFor(file string) (configs []*tsConfig) {
	for folder := range upward(path.Dir(file)) {
		queue := slices.Clone(r.configsIn[folder])
		for at := 0; at < len(queue); at++ {
			config := r.config(queue[at])
			if config.covers(file) {
				return slices.Compact(append([]*tsConfig{config}, configs...))
			}
			if len(configs) == 0 && config.folder == folder && (config.paths.Items != nil || config.baseURL != "") {
				configs = append(configs, config)
			}

			for _, reference := range config.references {
				// Another package of the workspace does not hold the file, and there may be thousands.
				if at < len(r.configsIn[folder]) && reference != "" && within(file, path.Dir(reference)) &&
					!slices.Contains(queue, reference) {
					queue = append(queue, reference)
				}
			}
		}
	}
	return configs
}

// byCompilerPaths applies paths and baseUrl. Without a file, aliased says that the name was meant to be in the project.
func (r *scriptResolver) byCompilerPaths(name string, configs []*tsConfig) (file string, aliased bool) {
	for _, config := range configs {
		if alias, star, found := bestPattern(config.paths, name); found {
			for _, pattern := range texts(alias) {
				wanted := config.place(cmp.Or(config.baseURL, config.pathsBase), strings.Replace(pattern, "*", star, 1))
				if file := r.asFileOrFolder(wanted); file != "" {
					return file, true
				}

				if owner, found := nearest(r.packages, wanted+"/"); found {
					if file := r.sourceOf(owner, wanted); file != "" {
						return file, true
					}
				}
				aliased = aliased || (alias.Key != "*" && !strings.Contains(wanted, "node_modules"))
			}
		}
		if first, _, _ := strings.Cut(name, "/"); config.baseURL != "" && first != "" {
			if file := r.asFileOrFolder(path.Join(config.baseURL, name)); file != "" && file != r.importer.path {
				return file, true
			}
			aliased = aliased || (first != name && r.folders[path.Join(config.baseURL, first)])
		}
	}
	return "", aliased
}

// bestPattern finds the key that is a name, or else the one with the longest start of those whose * makes it the name.
func bestPattern(patterns jsonfile.Value, name string) (best jsonfile.Value, star string, found bool) {
	longest := -1
	for _, pattern := range patterns.Items {
		before, after, wild := strings.Cut(pattern.Key, "*")
		if !wild && before == name {
			return pattern, "", true
		}

		rest, starts := strings.CutPrefix(name, before)
		middle, ends := strings.CutSuffix(rest, after)
		if wild && starts && ends && (len(before) > longest ||
			(len(before) == longest && len(pattern.Key) > len(best.Key))) {
			best = pattern
			star = middle
			found = true
			longest = len(before)
		}
	}

	return best, star, found
}
