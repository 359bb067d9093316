package architecture

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"agent-kernel/internal/file/safefile"
	"agent-kernel/internal/file/userfile"
)

// Folder holds the files, and counts from the project's root.
const Folder = ".agent-kernel/architecture"

// The files in Folder.
const (
	PolicyFile     = "policy.json"
	ContractFile   = "change-contract.json"
	ExceptionsFile = "exceptions.json"
	BaselineFile   = "baseline.json"
	MapFile        = "current-map.json"
	ReportFile     = "reports/latest.json"
)

const version = 1

// Project is the root of the code that is judged, with its links resolved.
type Project string

// Path returns the path of one of the files in Folder.
func (p Project) Path(name string) string {
	return filepath.Join(string(p), filepath.FromSlash(Folder), filepath.FromSlash(name))
}

// InUse reports whether the project has the folder.
func (p Project) InUse() bool {
	info, err := os.Stat(p.Path(""))
	return err == nil && info.IsDir()
}

// writable refuses a path that a link leads elsewhere: a cloned repository must not choose what gets overwritten.
func (p Project) writable(name string) (string, error) {
	path := p.Path(name)
	target, err := userfile.Resolve(path)
	if err == nil && target != path {
		err = fmt.Errorf("%s leads through a link to %s, so it was not written: remove the link", path, target)
	}
	return path, err
}

// Save replaces one of the files with a value as JSON.
func (p Project) Save(name string, value any) error {
	path, err := p.writable(name)
	if err != nil {
		return err
	}

	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := errors.Join(encoder.Encode(value), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return safefile.Write(path, text.Bytes(), 0o644)
}

// SaveGenerated is Save for the files that every scan rewrites, which git is told to ignore.
func (p Project) SaveGenerated(name string, value any) error {
	if err := p.Save(name, value); err != nil {
		return err
	}
	path := p.Path(".gitignore")
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return safefile.Write(path, []byte("/.gitignore\n/"+MapFile+"\n/reports/\n"), 0o644)
}

// edit changes some keys of a file that people also edit, and keeps the rest as it is.
// Edits that share a store's home wait for each other.
func (p Project) edit(storeHome, name string, change func(*userfile.JSON) error) error {
	path, err := p.writable(name)
	if err != nil {
		return err
	}

	plan, err := userfile.Open(userfile.Options{Home: storeHome, Roots: []string{string(p)}})
	if err != nil {
		return err
	}
	defer plan.Close()

	file, err := plan.File(path)
	if err != nil {
		return err
	}

	document, err := file.JSON()
	if err == nil {
		err = change(document)
	}
	if err != nil {
		return err
	}
	return plan.Apply()
}
