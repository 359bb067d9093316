// Package worktree tells what changed in a git checkout between two moments. It only reads: the index, the refs,
// the objects and the files stay as they are. Whatever it keeps or returns is free of secrets.
//
// The diff library always gives three lines of context, which unified trims to one. go-udiff can give one, but gives
// up past about 50 changed lines: for 100 changed lines in 2,000, it showed 1,031 as removed.
package worktree

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/text/redact"
)

// Bounds on the work. Past them a file is known to have changed, but not how.
const (
	gitTimeout   = 1500 * time.Millisecond
	maxFileBytes = 256 << 10
	maxTextBytes = 2 << 20
	maxDirty     = 5000
)

// Snapshot is a checkout at one moment: a commit, and the files that differ from it and are not ignored.
type Snapshot struct {
	// Head is empty before the first commit.
	Head  string          `json:"head"`
	Dirty map[string]File `json:"dirty"`

	secrets redact.Patterns
}

// Mask removes what the user's own patterns match: from the snapshot, and from both sides of a comparison that ends
// with it.
func (s *Snapshot) Mask(secrets redact.Patterns) {
	s.secrets = secrets
	for _, file := range s.Dirty {
		if file.Text != nil {
			*file.Text = secrets.Mask(*file.Text)
		}
	}
}

// File is a file at one moment.
type File struct {
	// Stamp differs if the content does. It is empty for a missing file.
	Stamp string `json:"stamp"`
	// Text is nil if the content is not kept: binary, large or sensitive.
	Text *string `json:"text,omitempty"`
	// Written is the size and time of a file that differs from the commit. It tells whether one that was not read has
	// changed.
	Written string `json:"written,omitempty"`
	// Foreign marks a file that git does not track and that no agent is known to have changed.
	Foreign bool `json:"foreign,omitempty"`
}

func git(ctx context.Context, root, input string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	process := gitcmd.Command(ctx, root, args...)
	process.Stdin = strings.NewReader(input)
	return process.Output()
}

// Take looks at the checkout whose top is root. It fails outside git, and where git is too slow.
// Of the files that git does not track, it reads only those named in agentsOwn: the others may be anybody's notes.
func Take(ctx context.Context, root string, agentsOwn []string) (*Snapshot, error) {
	status, err := git(ctx, root, "", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
	if err != nil {
		return nil, fmt.Errorf("git status in %s: %w", root, err)
	}

	s := &Snapshot{Dirty: map[string]File{}}
	room := maxTextBytes
	for record := range strings.SplitSeq(string(status), "\x00") {
		if head, found := strings.CutPrefix(record, "# branch.oid "); found && head != "(initial)" {
			s.Head = head
		} else if name := pathIn(record); name != "" {
			if len(s.Dirty) == maxDirty {
				return nil, fmt.Errorf("more than %d files in %s are changed or untracked", maxDirty, root)
			}
			if strings.HasPrefix(record, "? ") && !slices.Contains(agentsOwn, name) {
				s.Dirty[name] = unreadFile(root, name)
			} else {
				s.Dirty[name] = readFile(root, name, &room)
			}
		}
	}

	return s, nil
}

// pathIn returns the path of a changed, unmerged or untracked entry: what follows its fixed fields.
func pathIn(record string) string {
	kind, _, _ := strings.Cut(record, " ")
	fields, known := map[string]int{"1": 9, "u": 11, "?": 2}[kind]
	if parts := strings.SplitN(record, " ", fields); known && len(parts) == fields {
		return parts[fields-1]
	}
	return ""
}

func readFile(root, name string, room *int) File {
	full := filepath.Join(root, filepath.FromSlash(name))
	info, err := os.Lstat(full)
	if err != nil {
		return File{Text: new("")}
	}

	if info.Mode().IsRegular() && !Sensitive(name) && info.Size() <= int64(min(maxFileBytes, *room)) {
		if content, err := os.ReadFile(full); err == nil {
			*room -= len(content)
			file := fileOf(content, info.Mode()&0o100 != 0)
			file.Written = written(info)
			return file
		}
	}
	return File{Stamp: written(info), Written: written(info)}
}

func unreadFile(root, name string) File {
	info, err := os.Lstat(filepath.Join(root, filepath.FromSlash(name)))
	if err != nil {
		return File{Text: new("")}
	}
	return File{Stamp: written(info), Written: written(info), Foreign: true}
}

func written(info os.FileInfo) string { return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano()) }

func fileOf(content []byte, executable bool) File {
	content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) // git may convert line endings
	f := File{Stamp: fmt.Sprintf("%.8x %t", sha256.Sum256(content), executable)}
	if utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 {
		// The whole file is redacted, because a few lines of a key are not recognised.
		text, _ := redact.Text(string(content))
		f.Text = &text
	}
	return f
}

// Sensitive reports whether a file's name says that it holds secrets. Such a file is named, but never read.
func Sensitive(name string) bool {
	base := strings.ToLower(path.Base(filepath.ToSlash(name)))
	switch path.Ext(base) {
	case ".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".tfvars", ".tfstate", ".npmrc", ".netrc", ".pypirc",
		".pgpass", ".htpasswd":
		return true
	}

	stem := strings.TrimPrefix(strings.TrimSuffix(base, path.Ext(base)), ".")
	return strings.HasPrefix(base, ".env") || strings.Contains(base, ".env.") || base == ".dev.vars" ||
		base == ".git-credentials" ||
		stem == "credentials" || stem == "secrets" ||
		slices.Contains([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"},
			base)
}

// Ignored returns those of the files, given from root, that git does not look at.
func Ignored(ctx context.Context, root string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	listed, _ := git(ctx, root, strings.Join(names, "\x00"), "check-ignore", "-z",
		"--stdin") // it exits with 1 for "none"
	return strings.FieldsFunc(string(listed), func(r rune) bool { return r == 0 })
}

// Tracked returns those of the files, given from root, that git tracks. Where root is no repository, that is no
// distinction, and it returns them all.
func Tracked(ctx context.Context, root string, names []string) []string {
	if root == "" {
		return nil
	}
	if !isRepository(root) {
		return names
	}

	inside := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !filepath.IsLocal(name) })
	if len(inside) == 0 {
		return nil
	}
	listed, _ := git(ctx, root, "", append([]string{"--literal-pathspecs", "ls-files", "-z", "--"},
		inside...)...) // if git fails, none is known to be
	tracked := gitcmd.Fields(string(listed), "\x00")
	return slices.DeleteFunc(inside, func(name string) bool { return !slices.Contains(tracked, name) })
}

// AllIgnored returns the files and the whole folders below root that git ignores, as absolute paths.
func AllIgnored(ctx context.Context, root string) ([]string, error) {
	listed, err := gitcmd.Output(gitcmd.Command(ctx, root, "status", "--porcelain=v2", "-z", "--ignored=matching",
		"--untracked-files=all"))
	if err != nil {
		return nil, fmt.Errorf("list what git ignores in %s: %w", root, err)
	}

	var paths []string
	for _, record := range gitcmd.Fields(listed, "\x00") {
		if name, ignored := strings.CutPrefix(record, "! "); ignored {
			paths = append(paths, filepath.Join(root, filepath.FromSlash(name)))
		}
	}
	return paths, nil
}
