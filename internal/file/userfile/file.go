package userfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

const maxFileBytes = 64 << 20

// ErrNotOurs is the error for a file of the user's own where a generated one would go.
var ErrNotOurs = errors.New("was not written by agent-kernel")

// File is a user's file as a plan will leave it.
type File struct {
	path     string // as it was first asked for
	target   string // with links followed
	mode     fs.FileMode
	encoding encoding
	ledger   *ledger

	existed  bool
	original []byte
	before   string

	exists bool
	text   string
	action Action
}

func read(path, target string) (*File, error) {
	f := &File{path: path, target: target, mode: 0o644}
	info, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, f.refuse("is not a regular file")
	case info.Size() > maxFileBytes:
		return nil, f.refuse("is larger than the limit of %d MiB", maxFileBytes>>20)
	}

	if f.original, err = os.ReadFile(target); err != nil {
		return nil, err
	}
	if f.before, f.encoding, err = decode(f.original); err != nil {
		return nil, f.refuse("%v", err)
	}

	f.mode = info.Mode().Perm()
	f.existed = true
	f.exists = true
	f.text = f.before
	return f, nil
}

// Draft returns an empty file that belongs to no plan, for composing text to show.
func Draft() *File { return &File{ledger: &ledger{notes: map[string]map[string]string{}}} }

// Path returns the path by which the file was first asked for.
func (f *File) Path() string { return f.path }

// Target returns the file's path with links followed.
func (f *File) Target() string { return f.target }

// Exists reports whether the file will exist.
func (f *File) Exists() bool { return f.exists }

// Text returns the content as UTF-8, without a byte order mark and with its own line endings.
func (f *File) Text() string { return f.text }

// CreateWith sets the permissions that the file gets if it is new. The default is 0644.
func (f *File) CreateWith(mode fs.FileMode) {
	if !f.existed {
		f.mode = mode
	}
}

// PutWhole writes a file that is wholly generated. Its text must hold signature,
// and a file that is there without it is left alone, with ErrNotOurs.
func (f *File) PutWhole(text, signature string) error {
	if !isBlank(f.text) && !strings.Contains(f.text, signature) {
		return fmt.Errorf("%s %w", f.path, ErrNotOurs)
	}
	if isBlank(f.text) {
		f.begin()
	}
	f.set(f.withLineEndings(text), Update)
	return nil
}

// Append adds a paragraph that is the user's from then on, and so has no inverse.
func (f *File) Append(text string) {
	if !isBlank(f.text) {
		text = strings.Repeat("\n", 2-min(strings.Count(f.text[len(strings.TrimRight(f.text, whiteSpace)):], "\n"),
			2)) +
			text
	}
	f.set(f.text+f.withLineEndings(text), Update)
}

// RemoveWhole is the inverse of PutWhole.
func (f *File) RemoveWhole(signature string) {
	if strings.Contains(f.text, signature) {
		f.end()
	}
}

func (f *File) changed() bool { return f.exists != f.existed || f.text != f.before }

func (f *File) set(text string, action Action) {
	if text != f.text || !f.exists {
		f.text = text
		f.exists = true
		f.action = cmp.Or(f.action, action)
	}
}

// begin comes before the first write to a file that holds nothing of the user's.
func (f *File) begin() {
	f.ledger.forget(f.target)
	if f.exists {
		f.ledger.keep(f.target, partFile, f.text)
	}
}

// end puts the file back as begin found it.
func (f *File) end() {
	f.text, f.exists = f.ledger.kept(f.target, partFile)
	f.action = cmp.Or(f.action, Update)
	f.ledger.forget(f.target)
}

func (f *File) refuse(format string, args ...any) error {
	return fmt.Errorf("%s %s; nothing was changed, so repair it and run this again", f.path,
		fmt.Sprintf(format, args...))
}

// lineEnding returns the ending that most of the file's lines have.
func (f *File) lineEnding() string {
	if 2*strings.Count(f.text, "\r\n") > strings.Count(f.text, "\n") {
		return "\r\n"
	}
	return "\n"
}

func (f *File) withLineEndings(text string) string { return withEnding(text, f.lineEnding()) }

func withEnding(text, ending string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", ending)
}

const whiteSpace = " \t\r\n"

func isBlank(text string) bool { return strings.Trim(text, whiteSpace) == "" }
