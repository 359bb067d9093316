package policy

import (
	"bufio"
	"context"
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

const maxFileBytes = 8 << 20

// Report is the result of scanning files.
type Report struct {
	Scanned    int         `json:"scanned"`
	Violations []Violation `json:"violations"`
	// Skipped names the files that are too large or cannot be read. Binary files are passed over in silence.
	Skipped []string `json:"skipped,omitempty"`
}

func (p *Policy) scanInto(r *Report, name, text string, err error) {
	switch {
	case err != nil:
		r.Skipped = append(r.Skipped, fmt.Sprintf("%s: %v", name, err))
	case !strings.Contains(text[:min(len(text), 8000)], "\x00"):
		r.Scanned++
		r.Violations = append(r.Violations, p.Scan(name, text)...)
	}
}

// ScanFiles scans files, given by absolute paths. Each must exist.
func (p *Policy) ScanFiles(paths []string) (r Report, err error) {
	for _, path := range paths {
		text, err := textfile.Read(path, maxFileBytes)
		if err != nil && !errors.Is(err, textfile.ErrTooLarge) {
			return r, fmt.Errorf("scan %s: %w", path, err)
		}
		name, inside := p.relative(path)
		if !inside {
			name = filepath.ToSlash(path)
		}
		p.scanInto(&r, name, text, err)
	}
	return r, nil
}

// ScanTree scans the files that git tracks or would add. Outside git it scans all but hidden folders and node_modules.
func (p *Policy) ScanTree(ctx context.Context, inGit bool) (r Report, err error) {
	scan := func(name string) {
		path := filepath.Join(p.Root, name)
		// A link's target is not the project's, and a tracked file may have been deleted.
		if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			text, err := textfile.Read(path, maxFileBytes)
			p.scanInto(&r, name, text, err)
		}
	}

	if inGit {
		names, err := gitcmd.Output(gitcmd.Command(ctx, p.Root, "ls-files", "-z", "--cached", "--others",
			"--exclude-standard", "--deduplicate"))
		for _, name := range gitcmd.Fields(names, "\x00") {
			scan(name)
		}
		return r, err
	}

	err = fs.WalkDir(os.DirFS(p.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			p.scanInto(&r, name, "", err)
		case !entry.IsDir():
			scan(name)
		case name != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return fs.SkipDir
		}
		return ctx.Err()
	})

	return r, err
}

// ScanStaged scans what a commit would hold of the files that it adds or changes.
func (p *Policy) ScanStaged(ctx context.Context) (r Report, err error) {
	diff := gitcmd.Command(ctx, p.Root, "diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames",
		"--diff-filter=AMT")

	// `git commit -a` and `git commit FILE` show their hook an index of their own.
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		diff.Env = append(diff.Env, "GIT_INDEX_FILE="+index)
	}

	listed, err := gitcmd.Output(diff)
	if err != nil {
		return r, err
	}

	var names []string
	var blobs strings.Builder
	for entries := gitcmd.Fields(listed, "\x00"); len(entries) >= 2; entries = entries[2:] {
		// :old-mode new-mode old-blob new-blob status. Links and submodules have other modes.
		if fields := strings.Fields(entries[0]); len(fields) == 5 && strings.HasPrefix(fields[1], "100") {
			names = append(names, entries[1])
			blobs.WriteString(fields[3] + "\n")
		}
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	cat := gitcmd.Command(ctx, p.Root, "cat-file", "--batch")
	cat.Stdin = strings.NewReader(blobs.String())
	out, err := cat.StdoutPipe()
	if err == nil {
		err = cat.Start()
	}
	if err != nil {
		return r, err
	}

	contents := bufio.NewReader(out)
	for _, name := range names {
		text, err := nextBlob(contents)
		if err != nil && !errors.Is(err, textfile.ErrTooLarge) {
			cancel()
			_ = cat.Wait() // it was just ended
			return r, fmt.Errorf("read the staged %s: %w", name, err)
		}
		p.scanInto(&r, name, text, err)
	}

	return r, cat.Wait()
}

// nextBlob reads one answer of `git cat-file --batch`: a line that ends with a size, that many bytes, and a line end.
func nextBlob(from *bufio.Reader) (text string, err error) {
	header, err := from.ReadString('\n')
	if err != nil {
		return "", err
	}

	size, err := strconv.ParseInt(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]), 10, 64)
	if err != nil {
		return "", fmt.Errorf("git says %q", header)
	}

	blob := io.LimitReader(from, size)
	err = textfile.ErrTooLarge
	if size <= maxFileBytes {
		text, err = textfile.Decode(blob)
	}
	if _, failed := io.Copy(io.Discard, io.MultiReader(blob, io.LimitReader(from, 1))); failed != nil {
		return "", failed
	}
	return text, err
}
