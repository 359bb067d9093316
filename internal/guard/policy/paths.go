package policy

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agent-kernel/internal/file/filepattern"
	"agent-kernel/internal/file/fspath"
)

// matchesAny holds for all below a listed path. It also holds for a folder that has one in it, since deleting it
// takes that along.
func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob, anchored := strings.CutPrefix(glob, "/")
		if filepattern.Match(glob, name) && (!anchored || strings.Contains(glob, "/") || !filepattern.IsGlob(glob)) {
			return true
		}

		// As in .gitignore, a name without a slash counts at any depth.
		glob = filepattern.Clean(glob)
		if !anchored && !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}

		for above := name; above != "." && above != "/"; above = path.Dir(above) {
			if doublestar.MatchUnvalidated(glob, above) {
				return true
			}
		}
		return false
	})
}

func (p *Policy) relative(file string) (name string, inside bool) {
	name, err := filepath.Rel(p.Root, file)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name) && name != "."
}

func hasFile(dir, name string) bool { return fspath.Exists(filepath.Join(dir, name)) }
