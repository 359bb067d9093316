// Package worktree tells what changed in a git checkout between two moments. It only reads: the index, the refs,
// the objects and the files stay as they are. Whatever it keeps or returns is free of secrets.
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

	"agent-kernel/internal/gitcmd"
	"agent-kernel/internal/redact"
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

// Mask removes what the user's own patterns match: from the snapshot, and from both sides of a comparison that ends with it.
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
}

func git(ctx context.Context, root, input string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	process := gitcmd.Command(ctx, root, args...)
	process.Stdin = strings.NewReader(input)
	return process.Output()
}

// Take looks at the checkout whose top is root. It fails outside git, and where git is too slow.
func Take(ctx context.Context, root string) (*Snapshot, error) {
	status, err := git(ctx, root, "", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
	if err != nil {
		return nil, fmt.Errorf("git status in %s: %w", root, err)
	}
	s, room := &Snapshot{Dirty: map[string]File{}}, maxTextBytes
	for record := range strings.SplitSeq(string(status), "\x00") {
		if head, found := strings.CutPrefix(record, "# branch.oid "); found && head != "(initial)" {
			s.Head = head
		} else if name := pathIn(record); name != "" {
			if len(s.Dirty) == maxDirty {
				return nil, fmt.Errorf("more than %d files in %s are changed or untracked", maxDirty, root)
			}
			s.Dirty[name] = readFile(root, name, &room)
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
			return fileOf(content, info.Mode()&0o100 != 0)
		}
	}
	return File{Stamp: fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())}
}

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
	case ".env", ".pem", ".key", ".p12", ".pfx", ".jks", ".tfvars", ".tfstate", ".npmrc", ".netrc", ".pypirc", ".pgpass", ".htpasswd":
		return true
	}
	stem := strings.TrimPrefix(strings.TrimSuffix(base, path.Ext(base)), ".")
	return strings.HasPrefix(base, ".env") || strings.Contains(base, ".env.") || base == ".dev.vars" || base == ".git-credentials" ||
		stem == "credentials" || stem == "secrets" || slices.Contains([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}, base)
}

// Ignored returns those of the files, given from root, that git does not look at.
func Ignored(ctx context.Context, root string, names []string) []string {
	if len(names) == 0 {
		return nil
	}
	listed, _ := git(ctx, root, strings.Join(names, "\x00"), "check-ignore", "-z", "--stdin") // it exits with 1 for "none"
	return strings.FieldsFunc(string(listed), func(r rune) bool { return r == 0 })
}
