package scan

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"golang.org/x/mod/modfile"
)

// goModule is a go.mod file.
type goModule struct {
	path, folder string
	// provides maps each module path that this one can import to its folder in the project, or to "" if it is
	// downloaded.
	provides map[string]string
}

type goResolver struct {
	modules map[string]*goModule // by folder
	byPath  map[string]string    // every module's folder
	// standsFor names the one file that stands for each package's folder.
	standsFor map[string]string
}

func newGoResolver(project *tree, sources []*sourceFile) *goResolver {
	r := &goResolver{map[string]*goModule{}, map[string]string{}, map[string]string{}}
	for _, file := range project.named("go.mod") {
		if module := readGoModule(project, file); module != nil {
			r.modules[module.folder] = module
			if other, taken := r.byPath[module.path]; !taken || len(module.folder) < len(other) {
				r.byPath[module.path] = module.folder
			}
		}
	}

	for _, file := range project.named("go.work") {
		r.joinWorkspace(project, file)
	}

	built := map[string]bool{}
	for _, file := range sources {
		built[file.Path] = true
	}

	// The file named after the folder is the least likely to go away.
	rank := func(file string) int {
		switch name := strings.TrimSuffix(path.Base(file), ".go"); {
		case !built[file]:
			return 3
		case name == path.Base(path.Dir(file)):
			return 0
		case name == "doc":
			return 1
		}
		return 2
	}

	for file := range project.files {
		if path.Ext(file) != ".go" || IsTest(file) {
			continue
		}
		if best, found := r.standsFor[path.Dir(file)]; !found ||
			cmp.Or(rank(file)-rank(best), strings.Compare(file, best)) < 0 {
			r.standsFor[path.Dir(file)] = file
		}
	}

	return r
}

func readGoModule(project *tree, file string) *goModule {
	text, ok := project.manifest(file)
	if !ok || project.hiddenFromGo(file) {
		return nil
	}

	module := &goModule{path: modfile.ModulePath(text), folder: path.Dir(file), provides: map[string]string{}}
	keepVersion := func(_, version string) (string, error) { return version, nil }
	if parsed, err := modfile.Parse(file, text, keepVersion); err != nil {
		reportGoManifest(project, file, err)
	} else {
		for _, required := range parsed.Require {
			module.provides[required.Mod.Path] = ""
		}
		module.replace(module.folder, parsed.Replace)
	}

	module.provides[module.path] = module.folder
	return module
}

func (m *goModule) replace(base string, replacements []*modfile.Replace) {
	for _, replacement := range replacements {
		folder := path.Join(base, strings.ReplaceAll(replacement.New.Path, `\`, "/"))
		if !modfile.IsDirectoryPath(replacement.New.Path) || path.IsAbs(replacement.New.Path) || within(folder, "..") {
			folder = ""
		}
		if replacement.Old.Path != m.path {
			m.provides[replacement.Old.Path] = folder
		}
	}
}

// joinWorkspace lets the modules of a go.work file import each other.
func (r *goResolver) joinWorkspace(project *tree, file string) {
	text, ok := project.manifest(file)
	if !ok || project.hiddenFromGo(file) {
		return
	}

	work, err := modfile.ParseWork(file, text, nil)
	if err != nil {
		reportGoManifest(project, file, err)
		return
	}

	var members []*goModule
	for _, use := range work.Use {
		if module := r.modules[path.Join(path.Dir(file), strings.ReplaceAll(use.Path, `\`, "/"))]; module != nil {
			members = append(members, module)
		}
	}

	for _, module := range members {
		module.replace(path.Dir(file), work.Replace)
		for _, other := range members {
			module.provides[other.path] = other.folder
		}
	}
}

func reportGoManifest(project *tree, file string, err error) {
	var list modfile.ErrorList
	if errors.As(err, &list) && len(list) > 0 {
		project.problem(file, list[0].Pos.Line, list[0].Err.Error())
	} else {
		project.problem(file, 0, err.Error())
	}
}

func (r *goResolver) resolve(from *sourceFile, imported Import) []target {
	found := r.find(from, imported.Specifier)
	if found != nil && namesOtherPlatform(from.Path) {
		found[0].marks = Conditional
	}
	return found
}

// namesOtherPlatform reports whether a file's name keeps it out of a build for linux/amd64.
func namesOtherPlatform(file string) bool {
	name, _, _ := strings.Cut(path.Base(file), ".")
	words := strings.Split(strings.TrimSuffix(name, "_test"), "_")[1:]
	if last := len(words) - 1; last >= 0 && goProcessors.has(words[last]) {
		if words[last] != "amd64" {
			return true
		}
		words = words[:last]
	}
	return len(words) > 0 && words[len(words)-1] != "linux" && goSystems.has(words[len(words)-1])
}

func (r *goResolver) find(from *sourceFile, name string) []target {
	if modfile.IsDirectoryPath(name) {
		return r.folder(path.Join(path.Dir(from.Path), name))
	}

	module, _ := nearest(r.modules, from.Path)
	// The longest module path wins, as it does for the go command.
	for prefix := range upward(name) {
		folder := ""
		known := false
		if module != nil {
			folder, known = module.provides[prefix]
		}
		if !known {
			folder, known = r.byPath[prefix]
		}
		if folder != "" {
			return r.folder(path.Join(folder, name[len(prefix):]))
		}
		if known {
			return external(name)
		}
	}

	if host, _, _ := strings.Cut(name, "/"); strings.Contains(host, ".") {
		return external(name)
	}
	return nil
}

func (r *goResolver) folder(folder string) []target {
	if file, found := r.standsFor[folder]; found {
		return local(file)
	}
	return missing()
}

// hiddenFromGo reports whether the go command passes over a file when it looks for packages.
func (t *tree) hiddenFromGo(file string) bool {
	if strings.Contains("/"+file, "/testdata/") {
		return true
	}

	for name := range upward(file) {
		if name == "." || t.files[name+"/go.mod"] {
			break
		}
		if first := path.Base(name)[0]; first == '_' || first == '.' {
			return true
		}
	}
	return false
}
