package worktree

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agent-kernel/internal/git/gitcmd"
)

// Content names the exact content of every file that git does not ignore: by path from the top, its mode and object id.
// Staging and committing do not change it.
type Content map[string]string

// maxPlainFiles bounds a folder without git, in which every file has to be read.
const maxPlainFiles = 20_000

const modeFile, modeExecutable, modeLink, modeRepository = "100644", "100755", "120000", "160000"

// ContentOf reads the checkout whose top is root, with its submodules. It reads only the files that differ from the
// index.
func ContentOf(ctx context.Context, root string) (Content, error) {
	if !isRepository(root) {
		return plainContent(ctx, root)
	}

	staged, err := gitcmd.Output(gitcmd.Command(ctx, root, "ls-files", "-z", "-v", "--stage"))
	if err != nil {
		return nil, err
	}

	changed, err := gitcmd.Output(gitcmd.Command(ctx, root, "ls-files", "-z", "--modified", "--others",
		"--exclude-standard"))
	if err != nil {
		return nil, err
	}

	content := Content{}
	unknown := gitcmd.Fields(changed, "\x00")
	long := false

	for _, record := range gitcmd.Fields(staged, "\x00") {
		facts, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(facts) // tag, mode, id, stage
		if len(fields) != 4 {
			return nil, fmt.Errorf("git listed %q, which is not understood", record)
		}

		content[name] = fields[1] + " " + fields[2]
		long = len(fields[2]) == 2*sha256.Size
		// Any other tag is a conflict, or a file that git was told not to look at.
		if fields[0] != "H" || fields[1] == modeRepository {
			unknown = append(unknown, name)
		}
	}

	slices.Sort(unknown)
	return content, content.refresh(ctx, root, slices.Compact(unknown), long)
}

// refresh sets entries to what `git add` would make of the files, so that converted line ends, filters
// and a disk without modes do not make staging look like an edit.
func (c Content) refresh(ctx context.Context, root string, names []string, long bool) error {
	ids := blobIDs(ctx, root, names)
	modesCount := sync.OnceValue(func() bool {
		setting, _ := git(ctx, root, "", "config", "--type=bool", "core.fileMode")
		return strings.TrimSpace(string(setting)) != "false"
	})
	for _, name := range names {
		if ids[name] == "" {
			if err := c.read(ctx, root, strings.TrimSuffix(name, "/"), long); err != nil {
				return err
			}
			continue
		}

		mode := modeFile
		if strings.HasPrefix(c[name], modeExecutable) {
			mode = modeExecutable
		}
		if info, err := os.Lstat(filepath.Join(root, name)); err == nil && modeOf(info) != mode && modesCount() {
			mode = modeOf(info)
		}
		c[name] = mode + " " + ids[name]
	}

	return ctx.Err()
}

// blobIDs has git hash the regular files among names. What it cannot be asked about is left out.
func blobIDs(ctx context.Context, root string, names []string) map[string]string {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		info, err := os.Lstat(filepath.Join(root, name))
		return err != nil || !info.Mode().IsRegular() || strings.ContainsAny(name, "\r\n")
	})
	if len(names) == 0 {
		return nil
	}

	process := gitcmd.Command(ctx, root, "hash-object", "--stdin-paths")
	// Or a name that starts with a quote is unquoted.
	process.Stdin = strings.NewReader("./" + strings.Join(names, "\n./") + "\n")

	// It stops at a file that it cannot read.
	listed, _ := process.Output()
	ids := map[string]string{}
	for i, id := range strings.Fields(string(listed)) {
		ids[names[i]] = id
	}
	return ids
}

func modeOf(info fs.FileInfo) string {
	if info.Mode()&0o100 != 0 {
		return modeExecutable
	}
	return modeFile
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// read sets one entry from the disk. long says that the repository's ids are SHA-256.
func (c Content) read(ctx context.Context, root, name string, long bool) error {
	path := filepath.Join(root, filepath.FromSlash(name))
	delete(c, name)
	info, err := os.Lstat(path)
	if err != nil {
		return ctx.Err() // the file is gone
	}

	var mode string
	hash := sha1.New()
	if long {
		hash = sha256.New()
	}

	switch {
	case info.IsDir() && isRepository(path):
		inner, err := ContentOf(ctx, path)
		c.graft(name, inner)
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(path)
		mode = modeLink
		fmt.Fprintf(hash, "blob %d\x00%s", len(target), target)
	case info.Mode().IsRegular():
		mode = modeOf(info)
		fmt.Fprintf(hash, "blob %d\x00", info.Size())
		if err := copyFile(hash, path); errors.Is(err, fs.ErrPermission) {
			fmt.Fprint(hash, info.ModTime().UnixNano())
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	default:
		return nil
	}

	c[name] = fmt.Sprintf("%s %x", mode, hash.Sum(nil))
	return ctx.Err()
}

func (c Content) graft(folder string, inner Content) {
	for name, id := range inner {
		c[folder+"/"+name] = id
	}
}

func copyFile(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

// plainContent has no .gitignore to go by, and leaves out the usual folders of dependencies and caches.
func plainContent(ctx context.Context, root string) (Content, error) {
	skipped := strings.Fields("node_modules .venv venv __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .gradle .next target .coverage .eslintcache")
	content := Content{}
	return content, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrPermission) && name != ".": // such as a container's volume
		case err != nil:
			return err
		case len(content) > maxPlainFiles:
			return fmt.Errorf("%s has more than %d files and is no git repository: run `git init`, and ignore what is generated",
				root, maxPlainFiles)
		case !entry.IsDir() && slices.Contains(skipped, entry.Name()):
		case !entry.IsDir():
			return content.read(ctx, root, name, false)
		case slices.Contains(skipped, entry.Name()):
			return fs.SkipDir
		case isRepository(filepath.Join(root, name)):
			if err := content.read(ctx, root, name, false); err != nil {
				return err
			}
			return fs.SkipDir
		}
		return nil
	})
}

// Encode spells the content for DecodeContent. JSON would change a name that is not UTF-8.
func (c Content) Encode() (encoded []byte) {
	for name, id := range c {
		encoded = append(encoded, id+"\t"+name+"\x00"...)
	}
	return encoded
}

// DecodeContent is the inverse of Encode.
func DecodeContent(encoded []byte) Content {
	content := Content{}
	for _, entry := range gitcmd.Fields(string(encoded), "\x00") {
		id, name, _ := strings.Cut(entry, "\t")
		content[name] = id
	}
	return content
}

// Digest identifies the whole content.
func (c Content) Digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(c)) {
		fmt.Fprintf(hash, "%s %s\x00", c[name], name)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Since returns the files that were added, changed or removed, in order.
func (c Content) Since(before Content) (names []string) {
	for name, id := range c {
		if before[name] != id {
			names = append(names, name)
		}
	}

	for name := range before {
		if c[name] == "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
