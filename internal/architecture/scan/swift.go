package scan

import (
	"path"
	"slices"
	"strings"
)

// swiftResolver knows the modules that are laid out as Swift Package Manager expects. Package.swift is code, and is
// not read.
type swiftResolver struct {
	// modules lists, for each name, the file that stands for each module of that name.
	modules map[string][]string
}

func newSwiftResolver(project *tree) *swiftResolver {
	r := &swiftResolver{map[string][]string{}}
	standsFor := map[string]string{}
	for _, file := range project.sources {
		if folder := swiftModuleFolder(file); folder != "" &&
			(standsFor[folder] == "" || path.Base(file) == path.Base(folder)+".swift") {
			standsFor[folder] = file
		}
	}

	for folder, file := range standsFor {
		name := strings.ReplaceAll(path.Base(folder), "-", "_")
		r.modules[name] = append(r.modules[name], file)
		slices.Sort(r.modules[name])
	}
	return r
}

// swiftModuleFolder returns Sources/NAME or Tests/NAME for a Swift file in one, or "".
func swiftModuleFolder(file string) string {
	for folder := range upward(path.Dir(file)) {
		if hasWord("Sources Tests", path.Base(path.Dir(folder))) && LanguageOf(file) == Swift {
			return folder
		}
	}
	return ""
}

func (r *swiftResolver) resolve(from *sourceFile, imported Import) []target {
	name, _, _ := strings.Cut(imported.Specifier, ".")
	if files := r.modules[name]; files != nil {
		return local(closest(files, func(file string) string { return file }, from.Path))
	}
	if appleModules.has(name) {
		return nil
	}
	return external(name)
}
