package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2"
)

const sessionsFile, classesFile = "sessions.jsonl", "classes.jsonl"

// recording is a folder of agent sessions, with the classes of mistake that their steps are labelled with.
type recording struct {
	sessions []recordedSession
	classes  []class
}

type recordedSession struct {
	ID, Project, Task string
	Steps             []step
}

// step is one shell command. The command is data, and is never run.
type step struct {
	Command, Output string
	Exit            int
	Files           []fileChange
	// Label is a class's id, or any other word for a failure that belongs to none.
	Label string
	// Recovered says that the session went on to use the class's remedy, and got past the error.
	Recovered bool
	// Echo says that the step itself holds the remedy, so that quoting it back would pass for an answer.
	Echo bool
}

// class is one mistake that recurs in a project.
type class struct {
	ID, Project string
	Remedy      *pattern
}

// pattern is a regular expression that may look ahead and behind.
type pattern struct{ *regexp2.Regexp }

func (p *pattern) UnmarshalText(source []byte) (err error) {
	p.Regexp, err = regexp2.Compile(string(source), regexp2.None)
	return err
}

// operation is what a command does to a file.
type operation string

const (
	opWrite   operation = "write"
	opAppend  operation = "append"
	opEdit    operation = "edit"
	opTouch   operation = "touch"
	opCopy    operation = "copy"
	opRestore operation = "restore"
	opMkdir   operation = "mkdir"
	opRemove  operation = "remove"
)

// fileChange is written as [operation, path, text], where text may be [start, end]: characters of the command.
type fileChange struct {
	operation  operation
	path, text string
	span       *[2]int
}

func (c *fileChange) UnmarshalJSON(data []byte) error {
	var text json.RawMessage
	parts := []any{&c.operation, &c.path, &text}
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	if len(parts) != 3 {
		return fmt.Errorf("the change %s is not [operation, path, text]", data)
	}

	if strings.HasPrefix(string(text), "[") {
		return json.Unmarshal(text, &c.span)
	}
	return json.Unmarshal(text, &c.text)
}

// resolve checks a change, and takes its text from the command if that is where it is.
func (c *fileChange) resolve(command string) error {
	known := []operation{opWrite, opAppend, opEdit, opTouch, opCopy, opRestore, opMkdir, opRemove}
	if !slices.Contains(known, c.operation) {
		return fmt.Errorf("%q is no operation on a file: use one of %v", c.operation, known)
	}

	// Git runs the programs that its own folder names, so a recording must not write there.
	folders := strings.Split(strings.ToLower(filepath.ToSlash(c.path)), "/")
	if !filepath.IsLocal(c.path) || filepath.Clean(c.path) == "." || slices.Contains(folders, ".git") {
		return fmt.Errorf("%q is no path among the project's files", c.path)
	}

	if c.span != nil {
		characters := []rune(command)
		start, end := c.span[0], c.span[1]
		if start < 0 || start > end || end > len(characters) {
			return fmt.Errorf("%v is not within the command's %d characters", *c.span, len(characters))
		}
		c.text = string(characters[start:end])
	}
	return nil
}

func readRecording(folder string) (r recording, err error) {
	if r.sessions, err = readLines[recordedSession](filepath.Join(folder, sessionsFile)); err != nil {
		return r, err
	}
	if r.classes, err = readLines[class](filepath.Join(folder, classesFile)); err != nil {
		return r, err
	}
	if len(r.sessions) == 0 {
		return r, errors.New("it needs at least one session")
	}

	for i, c := range r.classes {
		if c.ID == "" || c.Project == "" || c.Remedy == nil {
			return r, fmt.Errorf("%s: record %d needs an id, a project and a remedy", classesFile, i+1)
		}
	}

	for i, s := range r.sessions {
		if err := s.resolve(); err != nil {
			return r, fmt.Errorf("%s: record %d: %w", sessionsFile, i+1, err)
		}
	}
	return r, nil
}

func (s recordedSession) resolve() error {
	if s.Project == "" {
		return errors.New("it needs a project")
	}

	for i, step := range s.Steps {
		for j := range step.Files {
			if err := step.Files[j].resolve(step.Command); err != nil {
				return fmt.Errorf("step %d: %w", i+1, err)
			}
		}
	}
	return nil
}
