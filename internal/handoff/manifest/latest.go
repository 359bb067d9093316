package manifest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// List returns the checkpoints and handoffs in folders, given by absolute path, newest first.
// Files that are not valid come back as errors.
func (r Repo) List(dirs ...string) (found []*Manifest, broken []error) {
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // a missing folder holds none
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), ".json") || strings.HasPrefix(entry.Name(), ".") {
				continue
			}
			if m, err := r.readListed(filepath.Join(dir, entry.Name())); err != nil {
				broken = append(broken, err)
			} else if m.Resumable() {
				found = append(found, m)
			}
		}
	}

	slices.SortStableFunc(found, func(a, b *Manifest) int { return b.Created().Compare(a.Created()) })
	return found, broken
}

// readListed does not follow a link out of the repository, since nobody has named its target.
func (r Repo) readListed(full string) (*Manifest, error) {
	if name, inside := r.relative(full); inside {
		if _, err := r.Resolve(name); err != nil {
			return nil, err
		}
	}
	return r.Read(full)
}

// ErrTie is the error for manifests that were made at the same moment.
var ErrTie = errors.New("several manifests are the newest")

// Newest returns the first of a List, or nil. Of two as new, a checkpoint comes before the handoff that it continues.
func Newest(listed []*Manifest) (*Manifest, error) {
	var newest []*Manifest
	var names []string
	for _, m := range listed {
		continued := slices.ContainsFunc(listed, func(c *Manifest) bool {
			return c.Checkpoint != nil && m.Handoff != nil && c.Checkpoint.Task.HandoffRef == m.Path &&
				c.Created().Equal(m.Created())
		})
		if !m.Created().Equal(listed[0].Created()) {
			break
		}

		if !continued {
			newest = append(newest, m)
			names = append(names, m.Path)
		}
	}

	switch len(newest) {
	case 0:
		return nil, nil
	case 1:
		return newest[0], nil
	}
	return newest[0], fmt.Errorf("%w: name one of %s", ErrTie, strings.Join(names, ", "))
}
