package project

import "path/filepath"

// Superproject returns the top of the checkout that has the folder root as a submodule. It starts no git.
// A repository that merely lies inside another has none.
func Superproject(root string) (top string, found bool) {
	outer, found := Locate(filepath.Dir(root))
	if !found || outer.Root == root {
		return "", false
	}

	// The file comes with a clone, so it may include no other, as git itself has it.
	modules := config{includes: maxIncludes}
	modules.read(filepath.Join(outer.Root, ".gitmodules"))
	for _, path := range modules.submodules {
		if filepath.Join(outer.Root, filepath.FromSlash(path)) == root {
			return outer.Root, true
		}
	}
	return "", false
}
