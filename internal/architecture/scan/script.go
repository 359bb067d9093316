package scan

import (
	"path"
	"slices"
	"strings"
)

// scriptResolver resolves JavaScript and TypeScript. It accepts what either Node.js, the compiler or a bundler would.
type scriptResolver struct {
	*tree
	// packages is by folder, and members, the packages of workspaces, by name.
	packages map[string]*npmPackage
	members  map[string][]*npmPackage
	configs  map[string]*tsConfig
	// configsIn lists the compiler's configurations in each folder, the main one first.
	configsIn map[string][]string
	// aliases is by the folder of a package.
	aliases  map[string][]alias
	importer *scriptImporter
}

// scriptImporter is a file whose imports are being resolved.
type scriptImporter struct {
	path       string
	typeScript bool
	// configs has the configuration that covers the file, then the nearest one if that is another.
	configs []*tsConfig
}

func newScriptResolver(project *tree) *scriptResolver {
	r := &scriptResolver{
		tree:      project,
		configs:   map[string]*tsConfig{},
		configsIn: map[string][]string{},
		aliases:   map[string][]alias{},
		importer:  &scriptImporter{},
	}

	r.readPackages()
	for _, file := range project.named("tsconfig.json", "jsconfig.json") {
		r.configsIn[path.Dir(file)] = slices.Insert(r.configsIn[path.Dir(file)], 0, file)
	}

	for _, file := range project.readable {
		if matched, _ := path.Match("tsconfig.*.json", path.Base(file)); matched {
			r.configsIn[path.Dir(file)] = append(r.configsIn[path.Dir(file)], file)
		}
	}
	return r
}

func (r *scriptResolver) resolve(from *sourceFile, imported Import) []target {
	if r.importer.path != from.Path {
		r.importer = &scriptImporter{from.Path, from.Language != JavaScript, r.configsFor(from.Path)}
	}

	name := withoutLoaders(imported.Specifier)
	if isRelative(name) || imported.Form == ByPath {
		return local(r.relative(name))
	}

	file, aliased := r.byCompilerPaths(name, r.importer.configs)
	if file != "" {
		return local(file)
	}
	if file := r.byConfiguredAlias(name); file != "" {
		return local(file)
	}

	if strings.HasPrefix(name, "#") {
		if found := r.subpathImport(name, imported.Form); !slices.Equal(found, missing()) {
			return found
		}
	}
	if isFrameworkModule(name) {
		return nil
	}
	if strings.HasPrefix(name, "#") {
		return local(r.byCustom(name))
	}
	return r.bare(name, imported.Form, aliased)
}

func isRelative(name string) bool {
	return name == "." || name == ".." || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../")
}

// withoutLoaders drops what bundlers allow around a path, as in "raw-loader!./a.txt" and "./a.svg?url".
func withoutLoaders(specifier string) string {
	specifier, _, _ = strings.Cut(specifier[strings.LastIndexByte(specifier, '!')+1:], "?")
	return specifier
}

func (r *scriptResolver) relative(name string) string {
	wanted := path.Join(path.Dir(r.importer.path), name)
	if last := path.Base(name); strings.HasSuffix(name, "/") || last == "." || last == ".." {
		return r.asFolder(wanted)
	}
	if file := r.asFileOrFolder(wanted); file != "" {
		return file
	}

	for _, config := range r.importer.configs {
		for _, root := range config.rootDirs {
			if !within(wanted, root) {
				continue
			}
			for _, other := range config.rootDirs {
				if file := r.asFileOrFolder(path.Join(other, relativeTo(wanted, root))); file != "" {
					return file
				}
			}
		}
	}

	return ""
}

// bare resolves a name that is not a path. aliased says that the compiler's configuration claims it.
func (r *scriptResolver) bare(name string, form Form, aliased bool) []target {
	if scheme, rest, found := strings.Cut(name, ":"); found && !strings.Contains(scheme, "/") {
		return byScheme(scheme, rest)
	}

	packageName, subpath := splitPackage(name)
	if inProject := r.packageNamed(packageName, r.importer.path); inProject != nil {
		return local(r.entry(inProject, subpath, form))
	}

	switch _, declared := r.dependency(packageName, r.importer.path); {
	case nodeModules.has(packageName):
		return nil
	case !isPackageName(packageName):
		return local(r.byCustom(name))
	case aliased && !declared:
		return missing()
	}
	return external(packageName)
}

func byScheme(scheme, rest string) []target {
	switch scheme {
	case "node", "bun", "data":
		return nil
	case "npm", "jsr":
		name, _ := splitPackage(strings.TrimPrefix(rest, "/"))
		if version := strings.LastIndexByte(name, '@'); version > 0 {
			name = name[:version]
		}
		return external(name)
	}

	name, _ := splitPackage(strings.TrimPrefix(rest, "//"))
	if strings.HasPrefix(rest, "//") {
		return external(name)
	}
	return external(scheme + ":" + name)
}

// splitPackage parts "@a/b/c" into "@a/b" and "./c".
func splitPackage(name string) (packageName, subpath string) {
	parts := strings.SplitN(name, "/", 3)
	packageName = parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		packageName += "/" + parts[1]
	}
	return packageName, "." + strings.TrimSuffix(name[len(packageName):], "/")
}

func isPackageName(name string) bool {
	return name != "" && name != "@" && !strings.HasPrefix(name, "@/") && !strings.HasPrefix(name, "@@") &&
		!strings.ContainsAny(name[:1], "~$.")
}

func (r *scriptResolver) asFileOrFolder(name string) string {
	if file := r.asFile(name); file != "" {
		return file
	}
	return r.asFolder(name)
}

func (r *scriptResolver) asFolder(folder string) string {
	folder = r.real(folder)
	if !r.folders[folder] {
		return ""
	}

	if own := r.packages[folder]; own != nil {
		if file := r.bestOf(own, own.mains); file != "" {
			return file
		}
	}
	return r.asFile(path.Join(folder, "index"))
}

// asFile prefers code to its declarations, because the code is what runs.
func (r *scriptResolver) asFile(name string) string {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	var sources, others []string

	switch extension {
	case ".js", ".jsx":
		sources = []string{".ts", ".tsx"}
		others = []string{".jsx", ".d.ts"}
	case ".mjs":
		sources = []string{".mts"}
		others = []string{".d.mts"}
	case ".cjs":
		sources = []string{".cts"}
		others = []string{".d.cts"}
	}

	spellings := slices.Concat([]string{extension}, sources, others)
	if r.importer.typeScript {
		spellings = slices.Concat(sources, []string{extension}, others)
	}
	if file := r.withExtension(stem, spellings...); file != "" {
		return file
	}

	extensions := []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".json", ".d.ts", ".vue"}
	if r.importer.typeScript {
		extensions = []string{".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".json", ".vue"}
	}

	suffixes := []string{"", ".native", ".ios", ".android", ".web"} // React Native's
	if len(r.importer.configs) > 0 && r.importer.configs[0].moduleSuffixes != nil {
		suffixes = r.importer.configs[0].moduleSuffixes
	}
	if r.folders[name] && suffixes[0] == "" {
		suffixes = suffixes[:1]
	}

	for _, suffix := range suffixes {
		if file := r.withExtension(name+suffix, extensions...); file != "" {
			return file
		}
	}
	return ""
}
