package manifest

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"agent-kernel/internal/file/filepattern"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/shell"
	"agent-kernel/internal/shell/cmdline"
)

// matches reads a glob as KERNEL does, where a star also matches slashes, and as the rest of this program does,
// where a folder stands for all in it.
func matches(pattern, name string) bool {
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		pattern = strings.ToLower(pattern)
		name = strings.ToLower(name)
	}
	pattern = filepattern.Clean(pattern)
	return pattern == "." || shell.Match(pattern, name) || shell.Match(pattern+"/*", name) ||
		(filepattern.Match(pattern, name) && !strings.HasPrefix(pattern, name+"/"))
}

func firstMatch(patterns []string, name string) string {
	if i := slices.IndexFunc(patterns, func(pattern string) bool { return matches(pattern, name) }); i >= 0 {
		return patterns[i]
	}
	return ""
}

// namesOf returns what an absolute path is called in the repository: as given, and with its links followed.
func (r Repo) namesOf(full string) (names []string) {
	folder, _ := userfile.Resolve(filepath.Dir(full)) // what cannot be followed cannot be read either
	target, _ := userfile.Resolve(full)
	for _, candidate := range []string{full, filepath.Join(folder, filepath.Base(full)), target} {
		if name, inside := r.relative(candidate); inside && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Breach is a forbidden file that would be read.
type Breach struct {
	File, Pattern string
	// Search says that it would be read by a search of a folder.
	Search bool
}

// Breach returns the first forbidden file of a reading, if there is one.
func (r Repo) Breach(ctx context.Context, forbidden []string, reading cmdline.Reading) (Breach, bool) {
	if len(forbidden) == 0 {
		return Breach{}, false
	}

	for _, file := range reading.Files {
		for _, name := range r.namesOf(file) {
			if pattern := firstMatch(forbidden, name); pattern != "" {
				return Breach{File: name, Pattern: pattern}, true
			}
		}
	}

	for _, search := range reading.Searches {
		for name := range r.searched(ctx, search, forbidden) {
			if pattern := firstMatch(forbidden, name); pattern != "" && r.includes(search, name) {
				return Breach{name, pattern, true}, true
			}
		}
	}
	return Breach{}, false
}

// searched yields the files below a search's folder, of which it may leave out those that no pattern can match.
func (r Repo) searched(ctx context.Context, search cmdline.Search, patterns []string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		dir, _ := userfile.Resolve(search.Dir)
		if _, above := (Repo{Root: dir}).relative(r.Root); above {
			dir = r.Root
		}

		top, inside := r.relative(dir)
		if !inside || !mayHold(top, patterns) {
			return
		}

		if r.Git && !search.All {
			// This lists nothing in an ignored folder, which is searched all the same once it is named.
			listed, _ := r.git(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--",
				":(literal)"+top)
			if names := gitcmd.Fields(listed, "\x00"); len(names) > 0 {
				slices.Values(names)(yield)
				return
			}
		}

		// What we cannot list, a search cannot either.
		_ = filepath.WalkDir(dir, func(full string, entry fs.DirEntry, _ error) error {
			switch name, _ := r.relative(full); {
			case entry == nil:
			case entry.IsDir() && (entry.Name() == ".git" || !mayHold(name, patterns)):
				return fs.SkipDir
			case ctx.Err() != nil || (!entry.IsDir() && !yield(name)):
				return fs.SkipAll
			}
			return nil
		})
	}
}

// mayHold reports whether a pattern can match below a folder, going by what stands before its first wildcard.
func mayHold(folder string, patterns []string) bool {
	below := strings.ToLower(folder) + "/"
	return folder == "." || slices.ContainsFunc(patterns, func(pattern string) bool {
		fixed := strings.ToLower(filepattern.Clean(pattern))
		if i := strings.IndexAny(fixed, "*?[{"); (i >= 0 && !strings.Contains(fixed, "/")) || fixed == "." {
			fixed = ""
		} else if i >= 0 {
			fixed = fixed[:i]
		}
		return strings.HasPrefix(fixed, below) || strings.HasPrefix(below, fixed)
	})
}

// includes applies a search's own globs, which count from its folder or, without a slash, from any.
func (r Repo) includes(search cmdline.Search, name string) bool {
	fromDir, _ := Repo{Root: search.Dir}.relative(r.abs(name))
	names := func(glob string) bool {
		glob = filepattern.Clean(glob)
		if !strings.Contains(glob, "/") {
			return slices.ContainsFunc(strings.Split(fromDir, "/"), func(part string) bool {
				return filepattern.Match(glob, part)
			})
		}
		return filepattern.Match(glob, fromDir) || filepattern.Match(glob, name) || filepattern.Match(glob, r.abs(name))
	}

	return !slices.ContainsFunc(search.Except, names) &&
		(len(search.Only) == 0 || slices.ContainsFunc(search.Only, names))
}

// Beyond returns what a reading takes from the repository besides the named files. A searched folder ends with a slash.
func (r Repo) Beyond(named []string, reading cmdline.Reading) (beyond []string) {
	for _, file := range reading.Files {
		names := r.namesOf(file)
		isNamed := slices.ContainsFunc(named, func(name string) bool {
			return slices.Contains(names, path.Clean(slashed(name)))
		})
		if _, err := os.Stat(file); err == nil && len(names) > 0 && !isNamed {
			beyond = append(beyond, names[0])
		}
	}

	for _, search := range reading.Searches {
		if names := r.namesOf(search.Dir); len(names) > 0 {
			beyond = append(beyond, names[0]+"/")
		}
	}
	return beyond
}
