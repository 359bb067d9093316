// Package userfile is the one way in which the program changes users' files.
//
// Open a Plan, edit its Files in memory, and Apply it: every file changes, or none does.
// An edit touches only a marked Block or named JSON keys, and keeps the encoding, line
// endings, layout, comments, mode and links. Each edit has an inverse that gives back
// the same bytes, and leaves alone what the user changed in between.
//
// An inverse removes whatever it empties: a JSON object, a file, a folder. The few that
// were empty to begin with are noted in a ledger, and stay.
package userfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Options says where a plan keeps its ledger, and how far it may tidy up.
type Options struct {
	// Home is the store's folder, which holds the ledger.
	Home string
	// Roots are folders that stay even when they are left empty.
	Roots []string
	// DryRun makes a plan that takes no lock, and whose Apply writes nothing.
	DryRun bool
}

// Plan is a set of edits that have not reached the disk.
type Plan struct {
	options Options
	ledger  *ledger
	files   []*File
}

// Open starts a plan. Other plans on the same home wait until it is closed.
func Open(options Options) (*Plan, error) {
	l, err := openLedger(options.Home, !options.DryRun)
	if err != nil {
		return nil, err
	}
	return &Plan{options: options, ledger: l}, nil
}

// Close discards what was not applied.
func (p *Plan) Close() { p.ledger.close() }

// File reads a file, which need not exist. Paths that are links to one file give the same File.
func (p *Plan) File(path string) (*File, error) {
	target, err := Resolve(path)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(p.files, func(f *File) bool { return f.target == target }); i >= 0 {
		return p.files[i], nil
	}

	f, err := read(path, target)
	if err != nil {
		return nil, err
	}

	f.ledger = p.ledger
	p.files = append(p.files, f)
	return f, nil
}

// Action is what happens to a file. The names for blocks are the npm tool's.
type Action string

// The actions.
const (
	Create       Action = "create"
	Update       Action = "update"
	Delete       Action = "delete"
	AppendBlock  Action = "append-marked-block"
	ReplaceBlock Action = "replace-marked-block"
	RemoveBlock  Action = "remove-marked-block"
	RepairBlock  Action = "repair-corrupt-markers"
)

// Change is one file that a plan changes.
type Change struct {
	Action Action `json:"action"`
	Path   string `json:"path"`
}

// Changes lists the files that differ from the disk, in the order in which they were first read.
func (p *Plan) Changes() []Change {
	changes := []Change{}
	for _, f := range p.changed() {
		action := f.action
		if !f.existed {
			action = Create
		} else if !f.exists {
			action = Delete
		}
		changes = append(changes, Change{action, f.path})
	}

	return changes
}

func (p *Plan) changed() []*File {
	return slices.DeleteFunc(slices.Clone(p.files), func(f *File) bool { return !f.changed() })
}

// Resolve returns the absolute path that a path leads to once links are followed, dangling ones included.
func Resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}

	for range 40 {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil {
			return resolved, nil
		}
		if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
			return "", fmt.Errorf("find %s: %w", path, err)
		}

		folder, err := Resolve(filepath.Dir(path))
		if err != nil {
			return "", err
		}

		path = filepath.Join(folder, filepath.Base(path))
		link, notALink := os.Readlink(path)
		if notALink != nil {
			return path, nil //nolint:nilerr // a missing file resolves to where it would be
		}

		path = link
		if !filepath.IsAbs(link) {
			path = filepath.Join(folder, link)
		}
	}

	return "", fmt.Errorf("find %s: too many links", path)
}
