package scan

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// packageFolder returns the folder of the package that the importing file is in.
func (r *scriptResolver) packageFolder() string {
	if own, found := nearest(r.packages, r.importer.path); found {
		return own.folder
	}
	return "."
}

// byCustom follows the aliases that frameworks set up in code, or in a generated file, where they cannot be read.
func (r *scriptResolver) byCustom(name string) string {
	alias, rest, _ := strings.Cut(name, "/")
	var folders []string
	switch alias {
	case "@", "~":
		folders = []string{"src", "app", "."}
	case "", "~~", "@@":
		folders = []string{".", "public", "static"}
	case "$lib":
		folders = []string{"src/lib"}
	case "#shared", "#server":
		folders = []string{alias[1:]}
	}

	for _, folder := range folders {
		if file := r.asFileOrFolder(path.Join(r.packageFolder(), folder, rest)); file != "" {
			return file
		}
	}
	return ""
}

// isFrameworkModule reports whether SvelteKit or Nuxt supplies a module, as a standard library would.
func isFrameworkModule(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{"$app", "$env", "$service-worker", "#app", "#imports", "#components"}, first)
}

// alias stands for a path, which counts from the project's root.
type alias struct{ name, path string }

var (
	aliasList = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\balias\s*:\s*\{([^{}]*)\}`) })
	// aliasEntry takes the path from a string, which may be the first in calls such as path.resolve().
	aliasEntry = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)(?:^|,)\s*['"]?([\w$@#~][\w$@#~/*-]*)['"]?\s*:\s*` +
			`(?:(?:new )?[\w.]+\(\s*|__dirname,\s*)*['"]([^'"\n]+)['"](\s*\+)?`)
	})
)

// byConfiguredAlias follows the aliases that the configuration of a package's framework spells out.
func (r *scriptResolver) byConfiguredAlias(name string) string {
	folder := r.packageFolder()
	if _, known := r.aliases[folder]; !known {
		r.aliases[folder] = r.readAliases(folder)
	}

	for _, a := range r.aliases[folder] {
		if rest, starts := strings.CutPrefix(name, a.name); starts && (rest == "" || rest[0] == '/') {
			return r.asFileOrFolder(path.Join(a.path, rest))
		}
	}
	return ""
}

// readAliases returns the longest first. The configuration is code, so only literal paths can be known.
func (r *scriptResolver) readAliases(folder string) (aliases []alias) {
	for _, tool := range []string{"svelte", "nuxt", "astro", "vite"} {
		file := r.withExtension(path.Join(folder, tool+".config"), ".js", ".ts", ".mjs", ".mts")
		if _, readable := slices.BinarySearch(r.readable, file); !readable {
			continue
		}

		data, _ := readFile(r.root, file, DefaultMaxFileBytes)
		for _, list := range aliasList().FindAllSubmatch(decode(data), -1) {
			for _, entry := range aliasEntry().FindAllStringSubmatch(string(list[1]), -1) {
				// A bare word names another package, unless there is such a folder.
				target := path.Join(folder, strings.TrimSuffix(entry[2], "/*"))
				computed := entry[3] != ""
				if !computed && (r.asFileOrFolder(target) != "" || r.folders[target]) {
					aliases = append(aliases, alias{strings.TrimSuffix(entry[1], "/*"), target})
				}
			}
		}
	}

	slices.SortStableFunc(aliases, func(a, b alias) int { return cmp.Compare(len(b.name), len(a.name)) })
	return aliases
}

// isFrameworkConfig reports whether a tsconfig is one that SvelteKit or Nuxt generates, whose aliases are known anyway.
func isFrameworkConfig(name string) bool {
	return strings.Contains("/"+name, "/.svelte-kit/") || strings.Contains("/"+name, "/.nuxt/")
}
