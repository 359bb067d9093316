package worktree

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"agent-kernel/internal/git/gitcmd"
)

const maxCopiedBytes = 4 << 30

// CopyTo makes the checkout as it was in a folder that does not exist yet. now is its present content.
//
// The copy is a repository of its own, and shares no file with the checkout, so that what runs in it cannot write
// there. It has what git ignores, such as installed packages, except for what was written since: that may have been
// built from later code. Links and small texts that name the checkout's folder name the copy instead.
func (o Origin) CopyTo(ctx context.Context, root, to string, now Content) error {
	if o.Head == "" {
		return errors.New("git could not tell how the files stood")
	}
	if err := o.cloneHistory(ctx, root, to); err != nil {
		return err
	}

	c := &copier{from: root, to: to, room: maxCopiedBytes, mention: Mention(root)}
	for name, entry := range DecodeContent(o.Content) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if now[name] == entry {
			if err := c.copy(name); err != nil {
				return err
			}
			continue
		}

		mode, id, _ := strings.Cut(entry, " ")
		text, err := o.earlierBytes(ctx, root, name, id)
		if err != nil {
			return err
		}
		if err := c.restore(name, mode, text); err != nil {
			return err
		}
	}
	return o.copyIgnored(ctx, c)
}

// cloneHistory gives the copy the commits and the index, for checks that ask git. It only reads the original.
func (o Origin) cloneHistory(ctx context.Context, root, to string) error {
	clone := gitcmd.Command(ctx, root, "clone", "--quiet", "--shared", "--no-checkout", "--template=",
		"--origin=origin", "--config=core.hooksPath="+os.DevNull, "--", root, to)
	if _, err := gitcmd.Output(clone); err != nil {
		return err
	}

	for _, args := range [][]string{
		{"remote", "remove", "origin"}, {"update-ref", "--no-deref", "HEAD", o.Head}, {"read-tree", o.Head},
	} {
		if _, err := gitcmd.Output(gitcmd.Command(ctx, to, args...)); err != nil {
			return err
		}
	}
	return nil
}

func (o Origin) copyIgnored(ctx context.Context, c *copier) error {
	ignored, err := AllIgnored(ctx, c.from)
	if err != nil {
		return err
	}

	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || ctx.Err() != nil {
			return errors.Join(err, ctx.Err())
		}
		if entry.IsDir() {
			if isRebuilt(path) || isLinkedWorktree(path) {
				return fs.SkipDir
			}
			return nil
		}

		info, err := entry.Info()
		if err != nil || info.ModTime().After(o.At) {
			return err
		}
		return c.copy(strings.TrimPrefix(path, c.from))
	}

	for _, top := range ignored {
		// A package manager may give new files old times, so a folder that is new is left out whole.
		if !slices.Contains(o.Installed, strings.TrimPrefix(top, c.from)) {
			continue
		}
		if err := filepath.WalkDir(top, visit); err != nil {
			return err
		}
	}
	return nil
}

// isLinkedWorktree recognises another checkout, such as those that hosts keep for their agents.
func isLinkedWorktree(dir string) bool {
	info, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil && !info.IsDir()
}

// Mention matches a folder's path in a text, but not a longer name that starts with it. Its one group is what follows.
func Mention(folder string) *regexp.Regexp {
	return regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(folder, "")) + `([^\w.-]|$)`)
}

// Moved returns a text with another folder in the place of each mention.
func Moved(text string, mention *regexp.Regexp, to string) string {
	return mention.ReplaceAllString(text, strings.ReplaceAll(to, "$", "$$")+"${1}")
}

// copier writes files of a checkout into its copy.
type copier struct {
	from, to string
	mention  *regexp.Regexp
	// room is how many more bytes may be written.
	room int64
}

// copy keeps a file's time, since build tools go by it.
func (c *copier) copy(name string) error {
	source := filepath.Join(c.from, name)
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	if c.room -= info.Size(); c.room < 0 {
		return errors.New("the project is too large to copy")
	}

	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return c.restore(name, modeLink, []byte(target))
	case !info.Mode().IsRegular():
		return nil
	}

	file, err := c.create(name, modeOf(info))
	if err != nil {
		return err
	}
	if info.Size() > maxFileBytes {
		err = copyFile(file, source)
	} else if text, readErr := os.ReadFile(source); readErr != nil {
		err = readErr
	} else {
		_, err = file.Write(c.moved(text))
	}
	return errors.Join(err, file.Close(), os.Chtimes(file.Name(), info.ModTime(), info.ModTime()))
}

// restore writes a file or a link from its text.
func (c *copier) restore(name, mode string, text []byte) error {
	if mode == modeLink {
		path := filepath.Join(c.to, name)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.Symlink(string(c.moved(text)), path))
	}

	file, err := c.create(name, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(c.moved(text))
	return errors.Join(err, file.Close())
}

// create refuses a name that is taken, so that it never writes through a link.
func (c *copier) create(name, mode string) (*os.File, error) {
	folder, err := os.OpenRoot(c.to)
	if err != nil {
		return nil, err
	}
	defer folder.Close()

	name = strings.TrimLeft(name, `/\`)
	if err := folder.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return nil, err
	}

	permissions := fs.FileMode(0o644)
	if mode == modeExecutable {
		permissions = 0o755
	}
	return folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
}

func (c *copier) moved(text []byte) []byte {
	if !bytes.Contains(text, []byte(c.from)) || bytes.IndexByte(text, 0) >= 0 {
		return text
	}
	return []byte(Moved(string(text), c.mention, c.to))
}
