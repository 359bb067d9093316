package rules

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/guard/rules/gitstate"
	"agent-kernel/internal/shell"
)

// places holds the folders that give a path its meaning, with links followed.
type places struct {
	project     string         // empty if the working folder is too broad to be one, such as the home
	repo        *gitstate.Repo // the project's, if it has one
	home, store string
	temporary   []string
}

// where finds the places on first use, because most commands need none.
func (j *judge) where() *places {
	if j.places != nil {
		return j.places
	}

	p := &places{
		project:   followLinks(j.Dir),
		home:      followLinks(j.Home),
		store:     followLinks(j.StoreHome),
		temporary: []string{"/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp"},
	}

	if j.Getenv != nil {
		for _, name := range []string{"TMPDIR", "TEMP"} {
			if dir := followLinks(filepath.ToSlash(j.Getenv(name))); shell.IsAbs(dir) && !within(p.home, dir) &&
				!within(p.project, dir) {
				p.temporary = append(p.temporary, path.Clean(dir))
			}
		}
	}

	tooBroad := func(dir string) bool {
		return within(p.home, dir) || isSystemFolder(dir) || slices.Contains(p.temporary, dir)
	}
	if repo, ok := gitstate.Open(j.ctx, j.Dir, j.deadline); ok && !tooBroad(repo.Root) {
		p.project = repo.Root
		p.repo = repo
	} else if tooBroad(p.project) {
		p.project = ""
	}

	j.places = p
	return p
}

// within reports whether name is dir or lies below it. Unlike in fspath.Within, a backslash separates nothing: to a
// shell it is part of a name.
func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || strings.HasSuffix(dir, "/"))
}

// maxPath is longer than any path that a file system takes.
const maxPath = 4096

// followLinks resolves the links in as much of an absolute path as exists.
func followLinks(name string) string { return followLinksUpTo(name, 8) }

func followLinksUpTo(name string, hops int) string {
	if !shell.IsAbs(name) || len(name) > maxPath {
		return name
	}

	for dir := name; shell.IsAbs(dir) && dir != "/"; dir = path.Dir(dir) {
		if _, err := os.Lstat(dir); err != nil {
			continue
		}
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return path.Join(filepath.ToSlash(resolved), name[len(dir):])
		}

		// Writing to a dangling link creates its target.
		if target, err := os.Readlink(dir); err == nil && hops > 0 {
			target = filepath.ToSlash(target)
			if !shell.IsAbs(target) {
				target = path.Join(path.Dir(dir), target)
			}
			return followLinksUpTo(path.Join(target, name[len(dir):]), hops-1)
		}
	}

	return name
}

// resolve makes a path absolute and follows its links; the last one only if through is set or it ends in a slash.
func (c call) resolve(name string, through bool) string {
	abs := c.Abs(name)
	switch {
	case c.Machine != shell.Local || within(abs, "/dev") || within(abs, "/proc"):
		return abs
	case through || strings.HasSuffix(name, "/"):
		return followLinks(abs)
	}
	return path.Join(followLinks(path.Dir(abs)), path.Base(abs))
}

func (c call) inProject(name string) bool {
	return c.Machine == shell.Local && within(name, c.where().project)
}

func (c call) home() string {
	if c.Machine == shell.Local {
		return c.where().home
	}
	return c.Scope.Home()
}

// inTemporary reports whether name is in a temporary folder, and not in a project or a home that lies there.
func (c call) inTemporary(name string) bool {
	for _, dir := range c.where().temporary {
		if within(name, dir) && !c.inProject(name) && (!within(name, c.home()) || !within(c.home(), dir)) {
			return true
		}
	}
	return shell.Match("*/var/folders/*/T/*", name)
}

// isVital reports whether name is the root, a home, a folder of the system, or the project or a folder that holds it.
func (c call) isVital(name string) bool {
	return isSystemFolder(name) || within(c.home(), name) || oneOf(path.Dir(name), "/home /Users") ||
		(c.Machine == shell.Local && within(c.where().project, name))
}

// Missing implements shell.Host.
func (j *judge) Missing(scope *shell.Scope, dir string) bool {
	if scope.Machine != shell.Local || !shell.Known(dir) || isDir(dir) ||
		slices.ContainsFunc(j.made, func(made string) bool { return within(dir, made) || within(made, dir) }) {
		return false
	}
	c := call{judge: j, Call: shell.Call{Scope: scope}}
	dir = followLinks(dir)
	return c.inProject(dir) || c.inTemporary(dir)
}

// isDir takes a shell's paths, which fspath.IsFolder would not count as absolute on Windows.
func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
