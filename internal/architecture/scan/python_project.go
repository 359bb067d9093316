package scan

import (
	"path"
	"slices"
	"strings"
)

// pythonProject is a folder with a pyproject.toml, setup.cfg or setup.py.
type pythonProject struct {
	name string
	// roots are the folders that its top-level packages are in.
	roots    []string
	requires map[string]bool
}

// pyproject has the keys by which build tools are told where the code is.
type pyproject struct {
	Project struct {
		Name         string
		Dependencies []string
	}
	Tool struct {
		Setuptools struct {
			PackageDir map[string]string `toml:"package-dir"`
			Packages   any               // a list of names, or {find = {where = [...]}}
		}
		Poetry struct {
			Name         string
			Packages     []struct{ From string }
			Dependencies map[string]any
		}
		Hatch struct {
			Build struct {
				Packages []string
				Targets  struct{ Wheel struct{ Packages []string } }
			}
		}
		Maturin struct {
			PythonSource string `toml:"python-source"`
		}
		PDM struct {
			Build struct {
				PackageDir string `toml:"package-dir"`
			}
		}
		UV struct {
			BuildBackend struct {
				ModuleRoot string `toml:"module-root"`
			} `toml:"build-backend"`
		}
		Pytest struct {
			Options struct{ PythonPath any } `toml:"ini_options"` // a string or a list
		}
	}
}

func readPythonProject(project *tree, folder string) *pythonProject {
	var file pyproject
	project.readTOML(path.Join(folder, "pyproject.toml"), &file)
	tool := file.Tool
	p := &pythonProject{name: normalPythonName(file.Project.Name + " " + tool.Poetry.Name), requires: map[string]bool{}}
	for _, requirement := range file.Project.Dependencies {
		p.requires[normalPythonName(requirement)] = true
	}
	for name := range tool.Poetry.Dependencies {
		p.requires[normalPythonName(name)] = true
	}

	roots := []string{
		tool.Setuptools.PackageDir[""],
		tool.Maturin.PythonSource,
		tool.PDM.Build.PackageDir,
		tool.UV.BuildBackend.ModuleRoot,
	}

	for _, included := range tool.Poetry.Packages {
		roots = append(roots, included.From)
	}
	for _, name := range slices.Concat(tool.Hatch.Build.Packages, tool.Hatch.Build.Targets.Wheel.Packages) {
		roots = append(roots, path.Dir(path.Clean(name)))
	}

	roots = slices.Concat(roots, tomlTexts(tool.Setuptools.Packages, "find", "where"),
		tomlTexts(tool.Pytest.Options.PythonPath),
		setupRoot(project, folder), []string{"src", "."})
	for _, root := range roots {
		if root == "" {
			continue
		}
		root = path.Join(folder, root)
		if project.folders[root] && !slices.Contains(p.roots, root) {
			p.roots = append(p.roots, root)
		}
	}

	if project.files[path.Join(folder, "src/__init__.py")] { // then src is a package, not the place of packages
		p.roots = append(slices.DeleteFunc(p.roots, func(root string) bool {
			return root == path.Join(folder, "src")
		}), path.Join(folder, "src"))
	}
	return p
}

// tomlTexts follows keys to a string or a list of strings.
func tomlTexts(value any, keys ...string) (list []string) {
	for _, key := range keys {
		table, _ := value.(map[string]any)
		value = table[key]
	}

	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}

	for _, item := range items {
		if text, ok := item.(string); ok {
			list = append(list, text)
		}
	}
	return list
}

// setupRoot reads `package_dir = =lib` in setup.cfg, and `package_dir={"": "lib"}` in setup.py, which is never run.
func setupRoot(project *tree, folder string) (roots []string) {
	for _, setup := range []struct{ name, separator string }{{"setup.cfg", "="}, {"setup.py", ":"}} {
		text, _ := project.manifest(path.Join(folder, setup.name))
		_, after, found := strings.Cut(string(text), "package_dir")
		before, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(after), "="), setup.separator)
		if words := strings.Fields(value); found && len(words) > 0 && strings.Trim(before, " \t\n{'\"") == "" {
			roots = append(roots, strings.Trim(words[0], `'",})`))
		}
	}
	return roots
}

// normalPythonName gives the module that a distribution, or a requirement such as "Foo-Bar>=1", most likely has.
func normalPythonName(name string) string {
	words := strings.FieldsFunc(name, func(char rune) bool { return strings.ContainsRune(" <>=!~;[(@", char) })
	if len(words) == 0 {
		return ""
	}
	return strings.ReplaceAll(strings.ToLower(words[0]), "-", "_")
}
