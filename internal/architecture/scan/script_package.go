package scan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/text/visible"
)

// npmPackage is a package.json file.
type npmPackage struct {
	name, folder     string
	mains            []string
	exports, imports jsonfile.Value
	// dependencies gives the version, or the place, of each dependency of any kind.
	dependencies map[string]string
	// workspace is the folder of the workspace that the package is a member of, or "".
	workspace string
}

func (r *scriptResolver) readPackages() {
	r.packages = map[string]*npmPackage{}
	r.members = map[string][]*npmPackage{}
	workspaces := map[string][]string{}
	manifests := r.named("package.json")

	for _, file := range manifests {
		content := r.readJSON(file)
		p := &npmPackage{
			name: member(content, "name").Text, folder: path.Dir(file), dependencies: map[string]string{},
			exports: member(content, "exports"), imports: member(content, "imports"),
		}
		for _, key := range []string{"source", "main", "module", "types", "typings"} {
			p.mains = append(p.mains, texts(member(content, key))...)
		}

		for _, key := range []string{"peerDependencies", "optionalDependencies", "devDependencies", "dependencies"} {
			for _, dependency := range member(content, key).Items {
				p.dependencies[dependency.Key] = dependency.Text
			}
		}

		r.packages[p.folder] = p
		workspaces[p.folder] = append(texts(member(content, "workspaces")),
			texts(member(content, "workspaces", "packages"))...)
	}

	for _, file := range r.named("lerna.json", "rush.json", "pnpm-workspace.yaml") {
		workspaces[path.Dir(file)] = append(workspaces[path.Dir(file)], r.workspaceGlobs(file)...)
	}

	for _, file := range manifests {
		p := r.packages[path.Dir(file)]
		for folder := range upward(p.folder) {
			if globs := workspaces[folder]; len(globs) > 0 &&
				(folder == p.folder || matchesWorkspace(globs, relativeTo(p.folder, folder))) {
				p.workspace = folder
			}
		}

		if p.workspace != "" && p.name != "" {
			r.members[p.name] = append(r.members[p.name], p)
		}
	}
}

func (r *scriptResolver) workspaceGlobs(file string) (globs []string) {
	if path.Ext(file) == ".json" {
		content := r.readJSON(file)
		for _, project := range member(content, "projects").Items {
			globs = append(globs, member(project, "projectFolder").Text)
		}
		return append(globs, texts(member(content, "packages"))...)
	}

	var workspace struct {
		Packages []string `yaml:"packages"`
	}
	text, _ := r.manifest(file)
	if err := yaml.Unmarshal(text, &workspace); err != nil {
		r.problem(file, 0, visible.Flat(err.Error())) // it names the line
	}
	return workspace.Packages
}

func matchesWorkspace(globs []string, folder string) (matches bool) {
	for _, glob := range globs {
		glob, negated := strings.CutPrefix(glob, "!")
		matched, _ := doublestar.Match(path.Clean(glob), folder)
		if matched && negated {
			return false
		}
		if matched {
			matches = true
		}
	}
	return matches
}

// declared is a dependency as the package in a folder declares it.
type declared struct{ version, folder string }

func (r *scriptResolver) dependency(name, from string) (dependency declared, found bool) {
	for folder := range upward(path.Dir(from)) {
		if p := r.packages[folder]; p != nil {
			if version, found := p.dependencies[name]; found {
				return declared{version, folder}, true
			}
		}
	}
	return declared{}, false
}

// packageNamed returns the package in the project that a file means by a name, or nil.
func (r *scriptResolver) packageNamed(name, from string) *npmPackage {
	dependency, isDeclared := r.dependency(name, from)
	if own, found := nearest(r.packages, from); found && own.name == name &&
		(own.exports.Kind != jsonfile.Null || (!isDeclared && !nodeModules.has(name))) {
		return own
	}

	protocol, place, _ := strings.Cut(dependency.version, ":")
	switch {
	case protocol == "file" || protocol == "link" || protocol == "portal" ||
		(protocol == "workspace" && isRelative(place)):
		return r.packages[path.Join(dependency.folder, place)]
	case protocol == "npm" || (!isDeclared && nodeModules.has(name)):
		return nil
	case isDeclared && protocol != "workspace" && r.packages[dependency.folder].workspace == "":
		return nil // a package outside the workspace installs the published version
	case protocol == "workspace" && strings.LastIndexByte(place, '@') > 0:
		name = place[:strings.LastIndexByte(place, '@')]
	}

	reachable := slices.DeleteFunc(slices.Clone(r.members[name]), func(p *npmPackage) bool {
		return !within(from, p.workspace)
	})
	return closest(reachable, func(p *npmPackage) string { return p.folder }, from)
}

// subpaths returns exports in its long form, in which each key is a subpath.
func (p *npmPackage) subpaths() jsonfile.Value {
	if p.exports.Kind == jsonfile.Null || (len(p.exports.Items) > 0 && strings.HasPrefix(p.exports.Items[0].Key, ".")) {
		return p.exports
	}
	return jsonfile.Value{Kind: jsonfile.Object, Items: []jsonfile.Value{p.exports.Named(".")}}
}

// mapped lists the targets that exports or imports has for a name under the conditions, or under any if they are nil.
func mapped(table jsonfile.Value, name string, conditions []string) (targets []string) {
	entry, star, _ := bestPattern(table, name)
	var collect func(jsonfile.Value)
	collect = func(value jsonfile.Value) {
		if value.Kind == jsonfile.String {
			targets = append(targets, strings.ReplaceAll(value.Text, "*", star))
		}
		for _, item := range value.Items {
			if conditions == nil || value.Kind == jsonfile.Array || slices.Contains(conditions, item.Key) {
				collect(item)
			}
		}
	}

	collect(entry)
	return targets
}

func (r *scriptResolver) conditions(form Form) []string {
	conditions := []string{"import", "source", "node", "types", "default"}
	if form == ByRequire {
		conditions[0] = "require"
	}
	for _, config := range r.importer.configs {
		conditions = append(conditions, config.conditions...)
	}
	return conditions
}

// entry finds the file for a subpath of a package, such as "." or "./utils".
func (r *scriptResolver) entry(p *npmPackage, subpath string, form Form) string {
	var mains []string
	if subpath == "." {
		mains = p.mains
	}

	targets := mapped(p.subpaths(), subpath, r.conditions(form))
	if targets == nil {
		targets = mains
	}

	isThere := func(name string) bool {
		file := r.asFile(path.Join(p.folder, name))
		return file != "" && !isDeclarations(file)
	}
	if !slices.ContainsFunc(targets, isThere) {
		if file := r.byWorkspacePaths(p, subpath); file != "" {
			return file
		}
	}

	if file := r.bestOf(p, slices.Concat(targets, mains, mapped(p.subpaths(), subpath, nil))); file != "" {
		return file
	}

	// An import past exports will not run, but it still shows what the file depends on.
	if subpath == "." {
		subpath = "index"
	}

	wanted := path.Join(p.folder, subpath)
	return cmp.Or(r.asFileOrFolder(wanted), r.sourceOf(p, wanted),
		r.asFileOrFolder(path.Join(p.folder, "src", subpath)))
}

// byWorkspacePaths finds the source of an unbuilt entry where the workspace's root tells the compiler of it.
func (r *scriptResolver) byWorkspacePaths(p *npmPackage, subpath string) string {
	var configs []*tsConfig
	for _, file := range r.configsIn[p.workspace] {
		configs = append(configs, r.config(file))
	}
	if file, _ := r.byCompilerPaths(path.Join(p.name, subpath), configs); file != "" && within(file, p.folder) {
		return file
	}
	return ""
}

func isDeclarations(file string) bool { return hasSuffix(file, ".d.ts", ".d.mts", ".d.cts") }

// bestOf returns the first target that is there or has a source, and one that only declares types if no other is.
func (r *scriptResolver) bestOf(p *npmPackage, targets []string) (declarations string) {
	for _, name := range targets {
		wanted := path.Join(p.folder, name)
		file := cmp.Or(r.asFile(wanted), r.asFile(path.Join(wanted, "index")), r.sourceOf(p, wanted))
		if file != "" && !isDeclarations(file) {
			return file
		}
		declarations = cmp.Or(declarations, file)
	}
	return declarations
}

// sourceOf finds the file that a build would turn into another: by the compiler's outDir, or else by custom.
func (r *scriptResolver) sourceOf(p *npmPackage, built string) string {
	if !within(built, p.folder) {
		return ""
	}
	if LanguageOf(built) != "" {
		built = strings.TrimSuffix(strings.TrimSuffix(built, path.Ext(built)), ".d")
	}

	var candidates []string
	for _, file := range r.configsIn[p.folder] {
		if config := r.config(file); config.outDir != "" && within(built, config.outDir) {
			candidates = append(candidates,
				path.Join(cmp.Or(config.rootDir, path.Join(p.folder, "src")), relativeTo(built, config.outDir)))
		}
	}

	for rest := relativeTo(built, p.folder); rest != ""; {
		var output string
		output, rest, _ = strings.Cut(rest, "/")
		if !hasWord("dist build lib out esm cjs es umd types typings", output) {
			break
		}
		candidates = append(candidates, path.Join(p.folder, "src", rest), path.Join(p.folder, "source", rest),
			path.Join(p.folder, cmp.Or(rest, "index")))
	}

	for _, candidate := range candidates {
		format := path.Ext(candidate)
		if hasWord(".esm .cjs .es .umd .min", format) {
			candidate = strings.TrimSuffix(candidate, format)
		}
		if file := cmp.Or(r.asFile(candidate), r.asFile(path.Join(candidate, "index"))); file != "" {
			return file
		}
	}

	return ""
}

// subpathImport resolves a name such as "#db" by the imports of the nearest package.
func (r *scriptResolver) subpathImport(name string, form Form) []target {
	own, found := nearest(r.packages, r.importer.path)
	if !found {
		return missing()
	}
	targets := append(mapped(own.imports, name, r.conditions(form)), mapped(own.imports, name, nil)...)
	if len(targets) > 0 && !isRelative(targets[0]) {
		return r.bare(targets[0], form, false)
	}
	return local(r.bestOf(own, targets))
}
