package scan

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// nameResolver serves Java, Kotlin, C# and PHP, whose imports name what a file declares, wherever that file is.
type nameResolver struct {
	*tree
	// declaredIn lists the files for each full name, tests last.
	declaredIn map[string][]string
	packages   map[string]bool
	// globalUsings has the namespaces that all the files of a C# project use, by the project's folder.
	globalUsings map[string][]string
}

func newNameResolver(project *tree, sources []*sourceFile) *nameResolver {
	r := &nameResolver{project, map[string][]string{}, map[string]bool{}, map[string][]string{}}
	for _, tests := range []bool{false, true} {
		for _, file := range sources {
			if IsTest(file.Path) != tests {
				continue
			}
			for _, name := range slices.Compact(slices.Clone(file.Declares)) {
				r.declaredIn[name] = append(r.declaredIn[name], file.Path)
				r.packages[qualifier(name)] = true
			}
		}
	}

	delete(r.packages, "")
	for _, file := range project.readable {
		if path.Ext(file) == ".csproj" {
			r.globalUsings[path.Dir(file)] = nil
		}
	}

	for _, file := range sources {
		for _, imported := range file.Imports {
			if imported.Form == Wildcard && imported.Kind.Has(ReExport) {
				folder := r.projectFolder(file.Path)
				r.globalUsings[folder] = append(r.globalUsings[folder], imported.Name)
			}
		}
	}
	return r
}

func (r *nameResolver) projectFolder(file string) string {
	for folder := range upward(path.Dir(file)) {
		if _, found := r.globalUsings[folder]; found {
			return folder
		}
	}
	return "."
}

// implied returns what a C# file uses through global usings, and from the namespaces around its own.
func (r *nameResolver) implied(from *sourceFile) (imports []Import) {
	if from.Language != CSharp {
		return nil
	}

	var own string
	var namespaces []string
	if len(from.Declares) > 0 {
		own = qualifier(from.Declares[0])
	}
	for outer := qualifier(own); outer != ""; outer = qualifier(outer) {
		namespaces = append(namespaces, outer)
	}

	namespaces = append(namespaces, r.globalUsings[r.projectFolder(from.Path)]...)
	for _, identifier := range from.Identifiers {
		if r.declared(own, identifier.Name, from) != "" {
			continue
		}
		for _, namespace := range namespaces {
			if name := r.declared(namespace, identifier.Name, from); name != "" {
				imports = append(imports, Import{Specifier: name, Name: name, Line: identifier.Line, Form: Mention})
				break
			}
		}
	}

	return imports
}

// declared returns the full name that an identifier has in a package, or "".
func (r *nameResolver) declared(packageName, identifier string, from *sourceFile) string {
	name := packageName + "." + identifier
	if r.declaredIn[name] == nil && from.Language == CSharp {
		name += "Attribute"
	}
	if r.declaredIn[name] == nil {
		return ""
	}
	return name
}

// qualifier returns a dotted name without its last part.
func qualifier(name string) string { return name[:max(strings.LastIndexByte(name, '.'), 0)] }

// file picks among the modules that declare the same name, by which is nearest.
func (r *nameResolver) file(name, from string) string {
	return closest(r.declaredIn[name], func(file string) string { return file }, from)
}

func (r *nameResolver) resolve(from *sourceFile, imported Import) []target {
	name := imported.Name
	if imported.Form == ByPath {
		return local(cmp.Or(r.withExtension(path.Join(path.Dir(from.Path), imported.Specifier), ""),
			r.withExtension(path.Clean(imported.Specifier), "")))
	}
	if imported.Form == Wildcard && r.packages[name] {
		return r.usedFrom(name, from)
	}

	// What follows a type is a member of it. In PHP and in C#'s wildcards, it would be a namespace of the same name.
	hasMembers := from.Language != PHP && (from.Language != CSharp || imported.Form != Wildcard)
	for outer := name; outer != "" && (hasMembers || outer == name); outer = qualifier(outer) {
		// A type outside any package cannot be the start of a longer name.
		if file := r.file(outer, from.Path); file != "" && (outer == name || strings.Contains(outer, ".")) {
			return local(file)
		}
	}

	for outer := name; outer != ""; outer = qualifier(outer) {
		if platformPackages.has(outer) {
			return nil
		}
	}

	owner := packageOf(name, from.Language, imported.Form)
	switch {
	case r.packages[owner]:
		return missing()
	case owner == "" || (imported.Form == Mention && from.Language != PHP && strings.Count(owner, ".") < 2):
		return nil // PHP's own classes, or what is more likely a variable and its constant
	}
	return external(owner)
}

// usedFrom returns the files of a package whose names the importing file uses.
func (r *nameResolver) usedFrom(packageName string, from *sourceFile) (found []target) {
	for _, identifier := range from.Identifiers {
		// An import by name goes before a wildcard, and so does the file's own declaration.
		hides := func(name string) bool { return strings.HasSuffix(name, "."+identifier.Name) }
		file := r.file(r.declared(packageName, identifier.Name, from), from.Path)
		if file != "" && !slices.ContainsFunc(from.Declares, hides) &&
			!slices.ContainsFunc(from.Imports, func(i Import) bool {
				return i.Form == ByName && hides(i.Name)
			}) {
			found = append(found, target{file: file})
		}
	}
	return found
}

// packageOf returns the package or namespace in an imported name.
func packageOf(name string, language Language, form Form) string {
	if family(language) == Java {
		parts := strings.Split(name, ".")
		if class := slices.IndexFunc(parts, func(part string) bool {
			return part != "" && part[0] >= 'A' && part[0] <= 'Z'
		}); class > 0 {
			return strings.Join(parts[:class], ".")
		}
	}

	if form == Wildcard {
		return name
	}
	return qualifier(name)
}
