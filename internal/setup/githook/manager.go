package githook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/internal/file/textfile"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/git/project"
)

// A manager is a tool that writes git's hooks from a file of the project, and so overwrites what else is in them.
// It is known by that file, since it may not have run in this clone yet.
type manager struct {
	name string
	// path is the file in which the checks are safe from it.
	path string
	// sign is in the manager's hook if that reads path at every commit. It is empty if the hook is a copy.
	sign string
	// put is nil if the file is code, which only a person can edit.
	put    func(file *userfile.File, b userfile.Block, lines string) error
	remove func(file *userfile.File, b userfile.Block) error
}

func managersOf(ctx context.Context, c project.Checkout, hook hookFile) []manager {
	return slices.Concat(huskies(ctx, c, hook), lefthooks(c, hook), simpleGitHooks(c))
}

// isRunBy reports whether git's hook is the manager's own, which needs no block of ours.
func (m manager) isRunBy(hook hookFile) bool {
	return m.sign != "" && strings.Contains(textOf(hook.path), m.sign)
}

// keepWith puts the checks in the managers' files, and returns the managers that now have them.
func keepWith(plan *userfile.Plan, r Request, managers []manager, present string) ([]manager, []string, error) {
	var keepers []manager
	var notes []string
	for _, m := range managers {
		kept, note, err := m.keep(plan, r, present)
		if err != nil {
			return nil, nil, err
		}
		if kept {
			keepers = append(keepers, m)
		}
		if note != "" {
			notes = append(notes, note)
		}
	}
	return keepers, notes, nil
}

// keep puts the checks in the manager's file, or says how a person can.
func (m manager) keep(plan *userfile.Plan, r Request, present string) (kept bool, note string, err error) {
	byHand := fmt.Sprintf("%s will remove the scan when it next writes its hooks. To keep it, have %s run this "+
		"shell line before each commit:\n%s", m.name, m.path, Scan.line(r, hookFile{committed: true}))
	switch {
	case m.put == nil && runsScan(textOf(m.path)):
		return false, "", nil
	case m.put == nil:
		return false, byHand, nil
	}

	file, err := plan.File(m.path)
	if err != nil {
		return false, "", err
	}

	before := file.Text()
	err = m.put(file, block(r), checkLines(r, hookFile{committed: true}, present))
	switch {
	case errors.Is(err, userfile.ErrLayout):
		return false, byHand, nil
	case err != nil || file.Text() == before:
		return err == nil, "", err
	}
	return true, fmt.Sprintf("%s keeps the scan in %s. Commit that file; the scan is skipped where agent-kernel "+
		"is not on the PATH.", m.name, m.path), nil
}

// textOf takes a file that is missing or unreadable for an empty one.
func textOf(path string) string {
	text, _ := textfile.Read(path, 8<<20)
	return text
}

// mentions reports whether a script or a settings file has a text outside its comment lines.
func mentions(content, text string) bool {
	for line := range strings.Lines(content) {
		if strings.Contains(line, text) && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			return true
		}
	}
	return false
}

// runsScan also knows a line that a person wrote.
func runsScan(content string) bool { return mentions(content, " guard --staged") }
