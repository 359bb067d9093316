package own

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/text/lists"
)

// Bounds on the record, which every hook reads. What falls out of it is no longer the session's own.
const maxFiles, maxVersions, maxFileBytes = 400, 24, 4 << 20

// Version names a file's content.
type Version string

// The versions that are no digest.
const (
	Absent Version = "absent"
	// Committed is the content of a file in which git saw no change.
	Committed Version = "committed"
	unknown   Version = ""
)

// VersionOf names a content. Line endings make no difference, since git may convert them.
func VersionOf(content []byte) Version {
	return Version(fmt.Sprintf("%.8x", sha256.Sum256(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))))
}

func versionAt(path string) Version {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Absent
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes || HoldsSecrets(path) {
		return unknown
	}

	content, err := os.ReadFile(path)
	if err != nil {
		return unknown
	}
	return VersionOf(content)
}

// HoldsSecrets reports whether a file's name says that it must not be read or copied. Such a file is never owned.
func HoldsSecrets(path string) bool {
	return worktree.Sensitive(path) && !slices.Contains([]string{".example", ".sample", ".template"}, filepath.Ext(path))
}

func modeOf(path string) fs.FileMode {
	if info, err := os.Lstat(path); err == nil {
		return info.Mode()
	}
	return 0
}

// Work is what one session has changed.
type Work struct {
	Files   []File   `json:",omitempty"`
	Folders []Folder `json:",omitempty"`
}

// File has the versions that the session's tools took a file through, with no change by anybody else in between.
type File struct {
	Path     string
	Versions []Version
}

// Sighting is a file just before a tool runs.
type Sighting struct {
	Path   string
	Before Version
	Mode   fs.FileMode `json:",omitempty"`
	// NewFolder is the outermost of the path and its folders that does not exist, if any.
	NewFolder string `json:",omitempty"`
	// IsSaved is set if it is known to hold nothing of anybody else's that is not committed.
	IsSaved bool `json:",omitempty"`
	// TakesOthers is set if the tool moves somebody else's work to the path.
	TakesOthers bool `json:",omitempty"`
}

// Sight looks at a path that a tool may change. CheckFolders comes first.
func (w *Work) Sight(path string) Sighting {
	s := Sighting{Path: path, Before: versionAt(path), Mode: modeOf(path)}
	for missing := path; s.Before == Absent && missing != filepath.Dir(missing); missing = filepath.Dir(missing) {
		if _, err := os.Lstat(missing); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		s.NewFolder = missing
	}

	if s.Before != unknown && s.Before != Absent && w.index(path) < 0 && w.folderOf(path) != nil {
		w.put(File{path, []Version{Absent, s.Before}})
	}
	return s
}

// Note records what a tool has made of the files that were sighted before it, and of the session's folders.
func (w *Work) Note(sightings []Sighting) {
	w.markMoves(sightings)
	w.noteFolders(sightings)

	for _, s := range sightings {
		after := versionAt(s.Path)
		if (after == s.Before && modeOf(s.Path) == s.Mode) || s.Before == unknown || after == unknown {
			continue
		}

		versions := []Version{s.Before}
		if i := w.index(s.Path); i >= 0 && last(w.Files[i].Versions) == s.Before {
			versions = w.Files[i].Versions
		}
		if slices.ContainsFunc(sightings, func(to Sighting) bool { return to.TakesOthers && isWithin(to.Path, s.Path) }) {
			versions = nil
		}
		if len(versions) >= maxVersions {
			versions = slices.Delete(versions, 1, 2)
		}
		w.put(File{s.Path, append(versions, after)})
	}
}

// markMoves finds, by its content, a file that the session did not make and that has turned up under a new name.
func (w *Work) markMoves(sightings []Sighting) {
	for _, from := range sightings {
		i := w.index(from.Path)
		isSessions := i >= 0 && w.Files[i].Versions[0] == Absent && last(w.Files[i].Versions) == from.Before
		if isSessions || from.IsSaved || from.Before == Absent || versionAt(from.Path) != Absent {
			continue
		}

		for i, to := range sightings {
			if to.Before == Absent && versionAt(to.Path) == from.Before {
				sightings[i].TakesOthers = true
			}
		}
	}
}

// HoldsOthersWork reports whether a file or a folder may hold something that is neither committed nor the session's.
func (w *Work) HoldsOthersWork(path string, saved Saved) bool {
	if w.Owns(path, saved, false) {
		return false
	}
	committed, _ := saved(path)
	return committed != versionAt(path) || committed == Absent
}

// HasChanged reports whether the session has written to a file.
func (w *Work) HasChanged(path string) bool { return w.index(path) >= 0 }

// Saved gives a file's version in the last commit and in git's index. Both are Absent for an untracked file.
type Saved func(path string) (committed, staged Version)

// Owns reports whether the session alone made all that a file, or a folder, holds beyond the last commit.
// With keepsStaged, what is staged is not at stake, so only the changes since then need be the session's.
func (w *Work) Owns(path string, saved Saved, keepsStaged bool) bool {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		return w.isInUntouchedFolder(path)
	}

	i := w.index(path)
	if i < 0 {
		return !HoldsSecrets(path) && w.isInUntouchedFolder(path)
	}

	versions := w.Files[i].Versions
	if last(versions) != versionAt(path) {
		return false
	}

	committed, staged := saved(path)
	went := func(through Version) bool {
		return slices.Contains(versions, through) || (through == committed && versions[0] == Committed)
	}
	if keepsStaged {
		return went(staged)
	}
	return went(committed) && went(staged)
}

// Paths lists the files that the session has changed.
func (w *Work) Paths() (paths []string) {
	for _, f := range w.Files {
		paths = append(paths, f.Path)
	}
	return paths
}

func (w *Work) index(path string) int {
	return slices.IndexFunc(w.Files, func(f File) bool { return f.Path == path })
}

func (w *Work) put(file File) {
	w.Files = slices.DeleteFunc(w.Files, func(f File) bool { return f.Path == file.Path })
	w.Files = lists.Last(append(w.Files, file), maxFiles)
}

func last(versions []Version) Version { return versions[len(versions)-1] }
