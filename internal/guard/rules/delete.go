package rules

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/guard/rules/gitstate"
	"agent-kernel/internal/shell"
)

// A move is a renaming earlier in the command line: deleting its result deletes what the disk still shows at from.
type move struct{ from, to string }

// remove judges the loss of the files that a word names.
func (c call) remove(word string, recursive bool) { c.destroy(word, recursive, Deletes) }

func (c call) destroy(word string, recursive bool, how EffectKind) {
	if c.Machine == shell.Disposable || word == "" {
		return
	}

	s, ok := c.selectionOf(word, how == Overwrites)
	if c.walker.Exceeded() {
		return
	}

	if !ok {
		if recursive && shell.Emptied(word) == "" && word != shell.Unset {
			c.report("fs.delete-unknown")
		} else if recursive {
			c.report("fs.delete-unresolved")
		}
		return
	}

	if s.named {
		c.touch(c.Abs(word), how == Overwrites)
	} else {
		c.touchAll(s, recursive)
	}

	id, lost := c.loss(s, recursive)
	for _, m := range c.moves {
		if id == "" && s.named && within(m.to, s.root) {
			if origin, ok := c.selectionOf(m.from, false); ok {
				origin.named = origin.named && m.to == s.root // within a folder, it goes unnamed
				s = origin
				id, lost = c.loss(origin, recursive)
				break
			}
		}
	}

	if id == "" {
		return
	}

	effect := Effect{Kind: how, Paths: lost}
	if lost == nil || s.named {
		effect.Paths = []string{s.root}
	}
	if strings.Contains(word, shell.Unset) && id != "fs.delete-vital" {
		id = "fs.empty-variable"
	}
	c.report(id, effect)
}

// loss returns the rule that deleting a selection breaks, if any, and the files at stake if they are known.
func (c call) loss(s selection, recursive bool) (id string, lost []string) {
	switch {
	case c.inProject(s.root):
		return c.lossInProject(s, recursive)
	case c.isVital(s.root) && s.everything() && (recursive || !s.named):
		return "fs.delete-vital", nil
	case s.allNames(isCache):
		return "", nil
	case c.inTemporary(s.root):
		reaches := func(dir string) bool {
			return within(dir, s.root) && s.takes(entry{gitstate.File{Path: dir}, true}, true)
		}
		whole := slices.Contains(c.where().temporary, s.root) && s.everything()
		if !whole && !reaches(c.where().project) && !reaches(c.home()) {
			return "", nil
		}
	case isSharedCache(s.root, c.home()):
		return "", nil
	case s.named && !recursive && !isSettings(s.root, c.home()):
		_, written := c.contents[c.fileKey(s.root)]
		if base := path.Base(s.root); written || isScratch(base) || oneOf(path.Ext(base), ".pid .lock .sock") {
			return "", nil
		}
	case c.Machine == shell.Remote && !isSystemFolder(path.Dir(s.root)) &&
		oneOf(path.Base(s.root), "build dist target coverage .cache cache tmp"):
		return "", nil
	}
	return "fs.delete-outside", nil
}

func (c call) lossInProject(s selection, recursive bool) (id string, lost []string) {
	project := c.where().project
	relative := func(name string) string { return strings.TrimPrefix(name[len(project):], "/") }
	if s.root == project && recursive && s.picks(entry{gitstate.File{Path: project}, true}) {
		return "fs.delete-vital", nil
	}
	if takesHistory(s, relative(s.root), recursive) {
		return "fs.delete-git", nil
	}
	if s.named && !recursive && isDir(s.root) {
		return "", nil // it fails
	}

	if checkouts := c.checkoutsAtStake(s, recursive); len(checkouts) > 0 {
		return "fs.delete-checkout", checkouts
	}

	data := c.irreplaceable(s, relative(s.root), recursive)
	files, err := c.taken(s, recursive)
	if err != nil {
		return "fs.delete-unknown", nil
	}

	var tracked, untracked []string
	for _, file := range files {
		switch name := relative(file.Path); {
		case file.Tracked && !isCache(path.Base(name)):
			tracked = append(tracked, file.Path)
		case isGenerated(name) && (slices.ContainsFunc(components(name), isCache) || isGenerated(relative(s.root))):
		case isGenerated(name) || isScratch(name): // it may go, but a name can mislead
			c.note(&c.verdict.Discards, "d", filepath.FromSlash(file.Path))
		case !slices.ContainsFunc(data, func(dir string) bool { return within(file.Path, dir) }):
			untracked = append(untracked, file.Path)
		}
	}

	lost = slices.Concat(data, tracked, untracked)
	data = c.othersWork(data, false)
	untracked = c.othersWork(untracked, false)
	if len(tracked) > 0 {
		changed, err := c.where().repo.Changed()
		changed = slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return !slices.Contains(tracked, name) })
		if err != nil || len(c.othersWork(changed, false)) > 0 {
			return "fs.delete-changes", lost
		}
	}

	switch {
	case len(data) > 0:
		return "fs.delete-data", lost
	case s.named && !isDir(s.root):
		return "", nil
	case len(untracked) > 0:
		return "fs.delete-untracked", lost
	case len(tracked) > 0:
		return "fs.delete-tracked", lost
	}

	return "", nil
}

// takesHistory reports whether a selection takes a repository's own files, other than locks and hooks.
func takesHistory(s selection, relative string, recursive bool) bool {
	if parts := components(relative); slices.Contains(parts, ".git") {
		harmless := func(name string) bool { return fits("*.lock|*.swp|*.sample|*.log|*_EDITMSG|tmp_*", name) }
		return !harmless(last(parts)) && !s.allNames(harmless) && !slices.Contains(parts, "hooks") &&
			!isScratch(parts[0]) && !isGenerated(path.Dir(relative))
	}

	if s.named || !fspath.Exists(s.root+"/.git") {
		return false
	}
	return s.takes(entry{File: gitstate.File{Path: s.root + "/.git/HEAD"}}, recursive) ||
		s.takes(entry{File: gitstate.File{Path: s.root + "/.git/objects/pack/pack.pack"}}, recursive)
}

// irreplaceable lists the secrets, state and data that a selection takes, at its root or just below, and git does not
// hold.
func (c call) irreplaceable(s selection, relative string, recursive bool) []string {
	if s.unignored || isGenerated(relative) || isScratch(relative) {
		return nil
	}

	precious := func(e entry) bool {
		base := path.Base(e.Path)
		return (e.dir && isDataFolder(base)) || (!e.dir && isIrreplaceable(base))
	}
	var lost []string
	if (s.named && isIrreplaceable(path.Base(s.root))) ||
		(s.everything() && relative != "" && isDataFolder(path.Base(s.root))) {
		lost = []string{s.root}
	} else {
		for _, e := range children(s.root) {
			if precious(e) && s.takes(e, recursive) {
				lost = append(lost, e.Path)
			}
		}
	}

	lost = slices.DeleteFunc(lost, func(name string) bool {
		if !fspath.Exists(name) {
			return true
		}
		if c.where().repo == nil {
			return false
		}
		files, _ := c.where().repo.Files(name) // without an answer it counts as untracked
		return slices.ContainsFunc(files, func(file gitstate.File) bool { return file.Tracked })
	})
	if len(lost) == 0 {
		return nil
	}

	return lost
}
