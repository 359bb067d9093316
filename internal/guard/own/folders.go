package own

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agent-kernel/internal/text/lists"
)

// Each folder is listed before and after every tool, so they are few and small.
const maxFolders, maxEntries = 16, 1000

// Folder is one that the session made, and in which nothing has changed since but by its tools.
type Folder struct {
	Path string
	// Stamp stands for its files' names, sizes and times when the last tool ended.
	Stamp string

	isChecked bool
}

// CheckFolders gives up the folders in which somebody else has been at work. It is called before each tool.
func (w *Work) CheckFolders() {
	w.Folders = slices.DeleteFunc(w.Folders, func(f Folder) bool { return f.Stamp != stampOf(f.Path) })
}

func (w *Work) noteFolders(sightings []Sighting) {
	for _, s := range sightings {
		if info, err := os.Lstat(s.NewFolder); err == nil && info.IsDir() && w.folderOf(s.NewFolder) == nil {
			w.Folders = lists.Last(append(w.Folders, Folder{Path: s.NewFolder}), maxFolders)
		}
	}

	for i := range w.Folders {
		w.Folders[i].Stamp = stampOf(w.Folders[i].Path)
	}
	w.Folders = slices.DeleteFunc(w.Folders, func(f Folder) bool {
		return f.Stamp == "" || slices.ContainsFunc(sightings, func(s Sighting) bool {
			return s.TakesOthers && (isWithin(f.Path, s.Path) || isWithin(s.Path, f.Path))
		})
	})
}

func (w *Work) isInUntouchedFolder(path string) bool {
	folder := w.folderOf(path)
	if folder == nil {
		return false
	}

	folder.isChecked = folder.isChecked || folder.Stamp == stampOf(folder.Path)
	return folder.isChecked
}

func (w *Work) folderOf(path string) *Folder {
	if i := slices.IndexFunc(w.Folders, func(f Folder) bool { return isWithin(f.Path, path) }); i >= 0 {
		return &w.Folders[i]
	}
	return nil
}

// stampOf returns "" for a folder that is gone or too large. It passes over what tools fill by themselves.
func stampOf(folder string) string {
	stamp := sha256.New()
	entries := 0
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entries++; entries > maxEntries {
			return errors.New("too many files")
		}

		if entry.IsDir() {
			if slices.Contains([]string{"node_modules", "__pycache__", "site-packages", ".git"}, entry.Name()) {
				return fs.SkipDir
			}
			return nil
		}

		info, err := entry.Info()
		if err == nil {
			fmt.Fprintln(stamp, path, info.Size(), info.ModTime().UnixNano())
		}
		return err
	})

	if err != nil {
		return ""
	}
	return fmt.Sprintf("%.8x", stamp.Sum(nil))
}

func isWithin(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
