package rules

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/shell"
)

// A change is a way of writing to a file.
type change int

const (
	appends  change = iota // what was there is kept
	edits                  // in place, without a copy
	replaces               // with other content
)

// Redirect implements shell.Host.
func (j *judge) Redirect(sc shell.Call, target, content string, appending bool) {
	if oneOf(target, "/dev/null /dev/stdout /dev/stderr") {
		return
	}

	c := call{judge: j, Call: sc}
	key := c.fileKey(target)
	content = saved(content)

	switch {
	case appending:
		c.write(target, appends)
		if earlier := c.Read(c.Scope, target); len(earlier) < maxPrinted {
			content = strings.TrimPrefix(earlier, shell.Output) + content
		}
		if _, written := j.contents[key]; !written && fspath.Exists(key) {
			return // the rest of the file is unknown
		}
	case strings.TrimSpace(content) == "" || key == j.shown: // the latter is a checkout by hand
		c.empty(target)
	default:
		c.write(target, replaces)
	}

	j.contents[key] = content
}

// empty judges wiping a file's content, which loses as much as deleting it.
func (c call) empty(word string) {
	if name := c.resolve(word, true); shell.Known(word) && !c.inProject(name) {
		c.write(word, replaces)
	} else {
		c.destroy(word, false, Overwrites)
	}
}

// write judges writing to the files that a word names. Within the project that is ordinary editing.
func (c call) write(word string, how change) {
	s, ok := c.selectionOf(word, true)
	if !ok {
		return
	}

	name := s.root
	if isDevice(name) {
		c.report("disk.write-device", Effect{Kind: Overwrites, Paths: []string{name}})
		return
	}

	if c.Machine == shell.Disposable || (within(name, "/dev") && !within(name, "/dev/shm")) {
		return
	}

	if s.named {
		c.touch(c.Abs(word), true)
	} else {
		c.touchAll(s, false)
		name = path.Join(name, last(s.names))
	}

	if id := c.overwriting(name, how); id != "" {
		c.report(id, Effect{Kind: Overwrites, Paths: []string{name}})
	}
}

func (c call) overwriting(name string, how change) (id string) {
	_, written := c.contents[c.fileKey(name)]
	switch base := path.Base(name); {
	case how == appends:
		if oneOf(name, "/etc/passwd /etc/shadow /etc/sudoers") {
			return "fs.overwrite-outside"
		}
	case written || c.inTemporary(name):
	case c.inProject(name):
		relative := name[len(c.where().project):]
		if fits("/.git/HEAD|/.git/index|/.git/config|/.git/packed-refs|/.git/refs/*|/.git/objects/*", relative) {
			return "fs.delete-git"
		}
		if how == replaces && isIrreplaceable(base) &&
			c.irreplaceable(selection{root: name, named: true}, relative, false) != nil {
			return "fs.overwrite-data"
		}
	case isSettings(name, c.home()):
		return "fs.overwrite-outside"
	case how == replaces && c.Machine == shell.Local && !isScratch(base) && !isSharedCache(name, c.home()):
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() > 0 &&
			!within(name, "/usr/local/bin") {
			return "fs.overwrite-outside"
		}
	}

	return ""
}

func (c call) editInPlace(files []string, keepsCopy bool) {
	for _, file := range files {
		if keepsCopy {
			c.write(file, appends)
		} else {
			c.write(file, edits)
		}
	}
}

// touch notes that an absolute path is written or deleted. With through, so is what it links to.
func (c call) touch(name string, through bool) {
	if c.Machine != shell.Local {
		return
	}
	for _, name := range []string{name, c.resolve(name, through)} {
		name = shell.Plain(name)
		c.note(&c.verdict.Writes, "w", filepath.FromSlash(name))
		if id := c.protection(name); id != "" {
			c.report(id, Effect{Kind: Overwrites, Paths: []string{name}})
		}
	}
}

// touchAll notes the files of a selection, as far as git or a look into its folder shows them.
func (c call) touchAll(s selection, recursive bool) {
	if c.Machine != shell.Local {
		return
	}

	if c.inProject(s.root) {
		files, _ := c.taken(s, recursive) // a deletion that git does not answer for is stopped anyway
		for _, file := range files[:min(len(files), maxListed)] {
			c.note(&c.verdict.Writes, "w", filepath.FromSlash(file.Path))
			if id := c.protection(file.Path); id != "" {
				c.report(id)
			}
		}
	}

	for _, e := range children(s.root) {
		if s.takes(e, recursive) {
			c.touch(e.Path, false)
		}
	}

	if id := c.protection(s.root + "/" + last(s.names)); id != "" {
		c.report(id)
	}
}
