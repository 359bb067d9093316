package install

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/host"
)

// Installer adds edits to a plan, for the user's own settings or for one project's.
type Installer struct {
	Machine
	Plan *userfile.Plan
	// Project is the project's top folder, or "" for the user's settings.
	Project string
	// Dir is the working folder, whose project may switch off the hooks in the user's settings. It may be "".
	Dir string
	// Repair drops markers that have no partner, instead of refusing their file.
	Repair bool
	// Notes collects what the user should know or still has to do, one sentence each.
	Notes []string
}

// Note adds to Notes, unless it is there.
func (in *Installer) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(in.Notes, note) {
		in.Notes = append(in.Notes, note)
	}
}

// place returns a path in a host's own folder, or else one in the project. Either is "" if the host has none.
func (in *Installer) place(h host.Name, forUser, forProject string) string {
	folder := in.folder(h)
	name := forUser
	if in.Project != "" {
		folder = in.Project
		name = forProject
	}

	if name == "" {
		return ""
	}
	return filepath.Join(folder, filepath.FromSlash(name))
}

// open reads a file. A project may be somebody else's clone, so its links
// cannot lead an edit to the user's settings or to another kind of file.
func (in *Installer) open(path string) (*userfile.File, error) {
	f, err := in.Plan.File(path)
	if err != nil || in.Project == "" {
		return f, err
	}

	resolved := func(folder string) string {
		real, _ := userfile.Resolve(folder)
		return real
	}

	project := resolved(in.Project)
	inProject := within(project, f.Target())
	fromTop := filepath.ToSlash(strings.TrimPrefix(f.Target(), project))
	if inProject && !slices.Contains(strings.Split(fromTop, "/"), ".git") {
		return f, nil
	}

	personal := filepath.Dir(f.Target()) == resolved(in.Home) ||
		slices.ContainsFunc(Hosts(), func(h host.Name) bool { return within(resolved(in.folder(h)), f.Target()) })
	if inProject || personal || filepath.Ext(f.Target()) != filepath.Ext(path) {
		return nil, fmt.Errorf("%s is a link to %s, which is not the project's to change; nothing was changed, "+
			"so replace the link or leave that host out with --host", path, f.Target())
	}
	return f, nil
}

func (in *Installer) openJSON(path string) (*userfile.JSON, error) {
	f, err := in.open(path)
	if err != nil {
		return nil, err
	}
	return f.JSON()
}

// mentionsUs reports whether a file may hold something of ours. One that
// does not is never opened for an undo, so its faults cannot stop one.
func (in *Installer) mentionsUs(path string) bool {
	text := strings.ReplaceAll(textfile.Start(path, 64<<20), "\x00", "") // enough to find ASCII in UTF-16
	return strings.Contains(text, programName) || strings.Contains(text, "ak hook ") ||
		strings.Contains(text, baseName(in.Program)+" hook ")
}

// program returns the words that start a binary. A project's files get committed, so they name it by the PATH where
// that finds it.
func (in *Installer) program(path string) string {
	if in.Project == "" {
		return filepath.ToSlash(path)
	}
	if in.customStore() != "" {
		in.Note("The project's files name your store, %s, because %s is set. Keep them out of git.", in.Store,
			storeVariable)
	}
	if onPath(path) != "" {
		return baseName(path)
	}

	in.Note("The project's files name this program by its full path, because the PATH does not lead to it. " +
		"Keep them out of git.")
	return filepath.ToSlash(path)
}
