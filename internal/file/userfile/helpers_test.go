package userfile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// desk is a scratch folder of users' files, with a store of its own.
type desk struct {
	t           rapid.TB
	root, store string
}

func newDesk(t *testing.T, failer rapid.TB) desk { return desk{failer, t.TempDir(), t.TempDir()} }

func (d desk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d desk) path(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

func (d desk) write(name, content string) {
	d.must(os.MkdirAll(filepath.Dir(d.path(name)), 0o755))
	d.must(os.WriteFile(d.path(name), []byte(content), 0o640))
}

func (d desk) read(name string) string {
	data, _ := os.ReadFile(d.path(name))
	return string(data)
}

func (d desk) plan() *Plan {
	p, err := Open(Options{Home: d.store, Roots: []string{d.root}})
	d.must(err)
	return p
}

// try applies one edit in a plan of its own, as one command would.
func (d desk) try(name string, edit func(*File) error) ([]Change, error) {
	p := d.plan()
	defer p.Close()

	f, err := p.File(d.path(name))
	if err == nil {
		err = edit(f)
	}
	if err != nil {
		return nil, err
	}
	return p.Changes(), p.Apply()
}

func (d desk) edit(name string, edit func(*File) error) []Change {
	d.t.Helper()
	changes, err := d.try(name, edit)
	d.must(err)
	return changes
}

func inJSON(edit func(*JSON) error) func(*File) error {
	return func(f *File) error {
		j, err := f.JSON()
		if err != nil {
			return err
		}
		return edit(j)
	}
}

func (d desk) tree() string {
	var tree strings.Builder
	d.must(filepath.Walk(d.root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			data, _ := os.ReadFile(path)
			fmt.Fprintf(&tree, "%s %v %q\n", strings.TrimPrefix(path, d.root), info.Mode(), data)
		}
		return err
	}))
	return tree.String()
}

func (d desk) expect(got, want string) {
	d.t.Helper()
	if got != want {
		d.t.Fatalf("got\n%s\nwant\n%s\n(%q, %q)", got, want, got, want)
	}
}
