package scan

import (
	"cmp"
	"path"
	"strings"
)

// cargoManifest is a Cargo.toml file.
type cargoManifest struct {
	Package *struct {
		Name    string
		Edition any // a year, or {workspace = true}
		Build   any // a path, or a boolean
	}
	Lib                       cargoTarget
	Bin, Test, Example, Bench []cargoTarget
	cargoDependencies
	Target    map[string]cargoDependencies
	Workspace *struct{ Dependencies cargoTable }
	Patch     map[string]cargoTable
}

type cargoTarget struct{ Name, Path string }

type cargoDependencies struct {
	Dependencies      cargoTable
	DevDependencies   cargoTable `toml:"dev-dependencies"`
	BuildDependencies cargoTable `toml:"build-dependencies"`
}

// cargoTable has a version or a table for each dependency.
type cargoTable map[string]any

// cargoPackage is a library and the programs and tests beside it.
type cargoPackage struct {
	folder, libraryName, libraryFile string
	library                          *rustModule
	// roots are the files that start the other crates, where they are not in the usual places.
	roots map[string]bool
	// dependencies gives, for each name in the code, the folder of a package in the project or "".
	dependencies map[string]string
	// edition2015 has paths in `use` count from the crate's root.
	edition2015 bool
}

func crateName(name string) string { return strings.ReplaceAll(name, "-", "_") }

func readCargoPackages(project *tree) map[string]*cargoPackage {
	manifests := map[string]*cargoManifest{}
	workspaces := map[string]string{}
	for _, file := range project.named("Cargo.toml") {
		manifest := &cargoManifest{}
		project.readTOML(file, manifest)
		manifests[path.Dir(file)] = manifest
		if manifest.Workspace != nil {
			workspaces[path.Dir(file)] = path.Dir(file)
		}
	}

	packages := map[string]*cargoPackage{}
	for folder, manifest := range manifests {
		if manifest.Package != nil {
			packages[folder] = manifest.asPackage(folder)
		}
	}

	for folder, p := range packages {
		workspace, found := nearest(workspaces, folder+"/")
		if !found {
			workspace = folder
		}

		groups := []cargoDependencies{manifests[folder].cargoDependencies}
		for _, group := range manifests[folder].Target {
			groups = append(groups, group)
		}

		for _, group := range groups {
			for _, table := range []cargoTable{group.Dependencies, group.DevDependencies, group.BuildDependencies} {
				for key, entry := range table {
					place, renamed := dependencyFolder(key, entry, folder, workspace, manifests[workspace])
					name := crateName(key)
					if other := packages[place]; other == nil {
						place = ""
					} else if !renamed {
						name = other.libraryName
					}
					p.dependencies[name] = max(place, p.dependencies[name])
				}
			}
		}
	}

	return packages
}

func (m *cargoManifest) asPackage(folder string) *cargoPackage {
	p := &cargoPackage{
		folder:       folder,
		libraryName:  crateName(cmp.Or(m.Lib.Name, m.Package.Name)),
		libraryFile:  path.Join(folder, cmp.Or(m.Lib.Path, "src/lib.rs")),
		roots:        map[string]bool{},
		dependencies: map[string]string{},
		edition2015:  m.Package.Edition == nil || m.Package.Edition == "2015",
	}

	for _, targets := range [][]cargoTarget{m.Bin, m.Test, m.Example, m.Bench} {
		for _, other := range targets {
			p.roots[path.Join(folder, other.Path)] = true
		}
	}

	for _, script := range tomlTexts(m.Package.Build) {
		p.roots[path.Join(folder, script)] = true
	}
	return p
}

// dependencyFolder returns where a dependency's path leads, through the workspace's table and its patches.
func dependencyFolder(
	key string,
	entry any,
	folder, workspace string,
	root *cargoManifest,
) (place string, renamed bool) {
	if table, _ := entry.(map[string]any); table["workspace"] == true && root.Workspace != nil {
		entry = root.Workspace.Dependencies[key]
		folder = workspace
	}

	original := tomlTexts(entry, "package")
	for _, patches := range root.Patch {
		if patch, found := patches[append(original, key)[0]]; found && tomlTexts(entry, "path") == nil {
			entry = patch
			folder = workspace
		}
	}

	if paths := tomlTexts(entry, "path"); paths != nil {
		place = path.Join(folder, paths[0])
	}
	return place, original != nil
}

// isUsualRoot reports whether Cargo builds a file, given from its package, without being told to.
func isUsualRoot(file string) bool {
	folder := path.Dir(file)
	if path.Base(file) == "main.rs" && folder != "src" {
		folder = cmp.Or(strings.TrimSuffix(path.Dir(folder), "."), folder)
	}
	return file == "src/main.rs" || file == "build.rs" || hasWord("src/bin tests examples benches", folder)
}
