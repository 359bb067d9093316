package policy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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

func (p *Policy) scanInto(r *Report, name, text string, within scope, err error) {
	switch {
	case err != nil:
		r.Skipped = append(r.Skipped, fmt.Sprintf("%s: %v", name, err))
	case !strings.Contains(text[:min(len(text), 8000)], "\x00"):
		r.Scanned++
		r.Violations = append(r.Violations, p.scan(name, text, within)...)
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
		p.scanInto(&r, name, text, scope{}, err)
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
			p.scanInto(&r, name, text, scope{}, err)
		}
	}

	if inGit {
		names, err := gitcmd.Output(gitcmd.Command(ctx, p.Root, "ls-files", "-z", "--cached", "--others",
			"--exclude-standard"))
		// A file in conflict is listed once for each side.
		for _, name := range slices.Compact(gitcmd.Fields(names, "\x00")) {
			scan(name)
		}
		return r, err
	}

	err = fs.WalkDir(os.DirFS(p.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			p.scanInto(&r, name, "", scope{}, err)
		case !entry.IsDir():
			scan(name)
		case name != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return fs.SkipDir
		}
		return ctx.Err()
	})

	return r, err
}
