package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	// recordedRoot is what a recording calls its project's folder.
	recordedRoot = "/testbed"
	// standIn is the content of a file that the recording does not give.
	standIn = "# stand-in\n"
)

var mentionOfRoot = regexp.MustCompile(`(^|[^\w/])` + recordedRoot + `\b`)

// checkout is a git repository that stands in for a recorded project.
type checkout struct{ dir string }

// newCheckout commits a stand-in for each file that the sessions found in place.
func newCheckout(ctx context.Context, dir string, sessions []recordedSession) (checkout, error) {
	c := checkout{dir}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return c, err
	}

	for _, file := range projectFiles(sessions) {
		if err := c.apply(fileChange{operation: opRestore, path: file}); err != nil {
			return c, err
		}
	}
	return c, c.git(ctx, "init -q -b main", "add -A", "commit -q --allow-empty -m Start")
}

// projectFiles returns the files that a session changed without having made them. Those at the top, and those in a
// folder that some session removes, are taken for an agent's own scratch files.
func projectFiles(sessions []recordedSession) []string {
	var found []string
	removed := map[string]bool{}
	for _, session := range sessions {
		seen := map[string]bool{}
		for _, step := range session.Steps {
			for _, change := range step.Files {
				if !seen[change.path] && (change.operation == opEdit || change.operation == opRestore) {
					found = append(found, change.path)
				}
				if change.operation == opRemove {
					removed[path.Clean(change.path)] = true
				}
				seen[change.path] = true
			}
		}
	}

	return slices.DeleteFunc(found, func(file string) bool {
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			if removed[folder] {
				return true
			}
		}
		return path.Dir(file) == "."
	})
}

// apply gives a stand-in file the change that a command would have made.
func (c checkout) apply(change fileChange) error {
	file := filepath.Join(c.dir, change.path)
	text, mode := change.text, os.O_TRUNC
	switch change.operation {
	case opRemove:
		return os.RemoveAll(file)
	case opMkdir:
		return os.MkdirAll(file, 0o700)
	case opAppend, opEdit, opTouch:
		mode = os.O_APPEND
	case opRestore:
		text = standIn
	case opCopy:
		text = c.contentOf(change.text)
	}

	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()

	_, err = out.WriteString(text)
	return err
}

// contentOf returns a file of the checkout, or a stand-in for any other.
func (c checkout) contentOf(file string) string {
	if !filepath.IsLocal(file) {
		return standIn
	}
	content, err := os.ReadFile(filepath.Join(c.dir, file))
	if err != nil {
		return standIn
	}
	return string(content)
}

// reset undoes a session's changes.
func (c checkout) reset(ctx context.Context) error {
	return c.git(ctx, "reset -q --hard", "clean -qfdx")
}

func (c checkout) git(ctx context.Context, commands ...string) error {
	for _, command := range commands {
		git := exec.CommandContext(ctx, "git", strings.Fields("-c user.name=Dev -c user.email=dev@example.com "+command)...)
		git.Dir = c.dir
		if out, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", command, err, out)
		}
	}
	return nil
}

// fromRecording makes recorded text speak of this checkout.
func (c checkout) fromRecording(text string) string {
	return mentionOfRoot.ReplaceAllString(text, "${1}"+strings.ReplaceAll(c.dir, "$", "$$"))
}

// toRecording undoes fromRecording, so that no figure depends on the length of a scratch path.
func (c checkout) toRecording(text string) string {
	return strings.ReplaceAll(text, c.dir, recordedRoot)
}
