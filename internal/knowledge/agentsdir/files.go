package agentsdir

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/git/gitcmd"
)

// The most that is read of one checkout.
const (
	maxFiles     = 1000
	maxFileBytes = 128 << 10
)

// File is a file's text, or the reason that it was not read.
type File struct {
	Path, Text string
	Err        error
}

var (
	errTooLarge = fmt.Errorf("it is larger than %d KiB: split it", maxFileBytes>>10)
	errTooMany  = fmt.Errorf("only the first %d files are read: remove some", maxFiles)
	errLink     = errors.New("links are not followed: put the file itself there")
)

// Present reports whether a checkout has the folder. A link does not count, since it could lead anywhere.
func Present(root string) bool {
	info, err := os.Lstat(filepath.Join(root, Folder))
	return err == nil && info.IsDir()
}

// walk visits the items on disk in order, and one more than the limit at most.
func walk(root string, visit func(name string, entry fs.DirEntry)) {
	if !Present(root) {
		return
	}

	seen := 0
	_ = fs.WalkDir(os.DirFS(root), Folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fs.SkipDir
		case seen > maxFiles:
			return fs.SkipAll
		case entry.IsDir() && strings.HasPrefix(name, Folder+"/skills/") && strings.Count(name, "/") > 2:
			return fs.SkipDir // a skill's own scripts and their packages
		case !entry.IsDir() && isItem(name):
			seen++
			visit(name, entry)
		}
		return nil
	})
}

// Stamp changes whenever an item on disk does. It opens no file.
func Stamp(root string) string {
	sum := sha256.New()
	walk(root, func(name string, entry fs.DirEntry) {
		if info, err := entry.Info(); err == nil {
			fmt.Fprintln(sum, name, info.Size(), info.ModTime().UnixNano())
		}
	})
	return hex.EncodeToString(sum.Sum(nil)[:12])
}

// OnDisk returns the items' files as they are now.
func OnDisk(root string) (files []File) {
	walk(root, func(name string, entry fs.DirEntry) {
		file := File{Path: name}
		switch {
		case len(files) == maxFiles:
			file.Err = errTooMany
		case entry.Type()&fs.ModeSymlink != 0:
			file.Err = errLink
		default:
			file = Read(root, name)
		}

		files = append(files, file)
	})
	return files
}

// Read returns one file as it is now.
func Read(root, name string) File {
	text, err := textfile.Read(filepath.Join(root, filepath.FromSlash(name)), maxFileBytes)
	if errors.Is(err, textfile.ErrTooLarge) {
		err = errTooLarge
	}
	return File{name, text, err}
}

var errNotFetched = errors.New("this clone lacks its content: fetch that, as `git sparse-checkout add " + Folder + "` does")

// Committed returns the items' files as the last commit has them.
func Committed(ctx context.Context, root string) ([]File, error) { return committed(ctx, root, isItem) }

func committed(ctx context.Context, root string, wanted func(name string) bool) (files []File, err error) {
	tree, err := gitcmd.Output(gitcmd.Command(ctx, root, "ls-tree", "-r", "-z", "--long", "HEAD", "--", Folder))
	if err != nil {
		unborn := gitcmd.Command(ctx, root, "rev-parse", "--quiet", "--verify", "HEAD")
		_ = unborn.Run()
		if unborn.ProcessState.ExitCode() == 1 {
			return nil, nil
		}
		if strings.Contains(err.Error(), "promisor") {
			return nil, errNotFetched
		}
		return nil, err
	}

	var ids strings.Builder
	for _, record := range gitcmd.Fields(tree, "\x00") {
		facts, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(facts) // mode, type, id, size
		if len(fields) != 4 || !wanted(name) || len(files) > maxFiles {
			continue
		}

		file := File{Path: name}
		switch size, _ := strconv.Atoi(fields[3]); {
		case len(files) == maxFiles:
			file.Err = errTooMany
		case !strings.HasPrefix(fields[0], "100"):
			file.Err = errLink
		case size > maxFileBytes:
			file.Err = errTooLarge
		default:
			ids.WriteString(fields[2] + "\n")
		}

		files = append(files, file)
	}

	if ids.Len() == 0 {
		return files, nil
	}

	git := gitcmd.Command(ctx, root, "cat-file", "--batch=%(objectsize)")
	git.Stdin = strings.NewReader(ids.String())
	blobs, err := gitcmd.Output(git)
	if err != nil {
		return nil, err
	}
	return files, fill(files, bufio.NewReader(strings.NewReader(blobs)))
}

// fill gives the files their texts from git's batch: a line with the size, the content and a line break for each.
func fill(files []File, batch *bufio.Reader) error {
	for i := range files {
		if files[i].Err != nil {
			continue
		}

		var size int64
		if _, err := fmt.Fscanln(batch, &size); err != nil {
			return fmt.Errorf("%s: %w (%w)", files[i].Path, errNotFetched, err)
		}

		files[i].Text, files[i].Err = textfile.Decode(io.LimitReader(batch, size))
		if _, err := batch.Discard(1); err != nil {
			return err
		}
	}
	return nil
}
