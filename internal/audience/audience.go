// Package audience decides where stored text may go. Every way out of the store (hooks, context, searches, MCP,
// guidance files, remotes and the page) names its audience and shows only what View returns.
//
// The rule is that text never reaches a wider audience than it came from:
//
//   - Prompts and replies stay in their project.
//   - File contents, diffs and raw output stay in their project, on this machine.
//   - A lesson goes further as its error line and a remedy that holds no file content.
//   - Proposals, global memories and personal records stay in the user's own stores.
//   - A project's approved memories and its lessons may go to its team.
//
// Nothing here changes what is stored.
package audience

import (
	"path/filepath"
	"strings"

	"agent-kernel/db"
)

// Circle is a kind of reader.
type Circle int

const (
	// Person is the store's owner, searching. They may look through all their projects, but a search's results are
	// often pasted to an agent, so another project's lesson comes without its output and its diff.
	Person Circle = iota
	// Agent is a model that asked for something while it works in one project.
	Agent
	// Unasked is a model that is given text by a hook or by the user's own guidance files.
	Unasked
	// PersonalRemote is the git branch between one user's machines.
	PersonalRemote
	// Team is a project's own remote, or a file that gets committed.
	Team
)

// Audience is who reads, and where they work. A remote works nowhere.
type Audience struct {
	Circle Circle
	// Project is nil outside any project, and in a checkout that nothing was saved from yet.
	Project *db.Project
	// Dir is the working folder. Root is the top of its checkout, or "" outside any.
	Dir, Root string
}

// View returns as much of a record as the audience may have, or nil if that is nothing.
// The result is the record itself if it may have all of it, and otherwise a copy.
func (a Audience) View(record db.Record) db.Record {
	if !a.Allows(record) {
		return nil
	}

	switch r := record.(type) {
	case *db.Lesson:
		return a.Lesson(r)
	case *db.Memory:
		if a.narrows(&r.Statement) {
			shown := *r
			shown.Statement = a.statement(r.Statement)
			if a.Circle == Team {
				shown.Blocks = nil    // each person decides what stops their own agents
				shown.Overrides = nil // global memories are nobody else's business
			}
			return &shown
		}
	case *db.Proposal:
		if a.narrows(&r.Statement) {
			shown := *r
			shown.Statement = a.statement(r.Statement)
			return &shown
		}
	}
	return record
}

// Filter returns the views of those records that the audience may have.
func Filter[T db.Record](a Audience, records []T) []T {
	views := make([]T, 0, len(records))
	for _, record := range records {
		if view := a.View(record); view != nil {
			views = append(views, view.(T))
		}
	}
	return views
}

// Allows reports whether the audience may have any of a record. It is much cheaper than View.
func (a Audience) Allows(record db.Record) bool {
	switch r := record.(type) {
	case *db.Memory:
		return a.allowsMemory(r)
	case *db.Proposal:
		// Even an approved one keeps the words that a person may have struck out while approving.
		return a.Circle != Team
	case *db.Lesson:
		return a.Circle != Team || (r.ProjectID != "" && !r.Personal)
	case *db.Episode:
		return a.allowsEpisode(r)
	case *db.Session:
		return a.allowsSession(r.ProjectID, r.Cwd)
	case *db.Observation:
		return a.allowsSession(r.ProjectID, r.Cwd)
	case *db.Skill:
		return a.Circle != Team
	}
	return !a.isOffMachine()
}

func (a Audience) allowsMemory(m *db.Memory) bool {
	switch a.Circle {
	case Team:
		wasApproved := m.Status == db.StatusApproved || m.Status == db.StatusSuperseded
		return wasApproved && m.ProjectID != "" && !m.Personal
	case Unasked:
		return !m.Unassigned()
	}
	return true
}

// allowsEpisode lets episodes reach a remote, because a remote asks for them only if its owner has said so.
func (a Audience) allowsEpisode(e *db.Episode) bool {
	switch a.Circle {
	case Person, PersonalRemote:
		return true
	case Team:
		return e.ProjectID != "" && !e.Personal
	}

	if e.ProjectID == "" && e.Project == "" {
		return true // it was saved for no project in particular
	}
	// The episode of a folder that is no project has that folder's path for a name.
	return a.worksIn(e.ProjectID, e.Project, filepath.FromSlash(e.Project))
}

// allowsSession also goes by the folder, because a session's project id is whatever its program said.
func (a Audience) allowsSession(projectID, folder string) bool {
	return a.Circle == Person || a.worksIn(projectID, "", folder) || (folder != "" && folder == a.Dir)
}

func (a Audience) isOffMachine() bool { return a.Circle == PersonalRemote || a.Circle == Team }

// worksIn reports whether the audience works where a record was made. A record that is bound to no project can only
// tell a name and a folder.
func (a Audience) worksIn(projectID, name, folder string) bool {
	if a.isOffMachine() {
		return false
	}
	if projectID != "" {
		return a.Project != nil && projectID == a.Project.ID
	}

	if filepath.IsAbs(folder) {
		return folder == a.Dir || (a.Root != "" && isWithin(a.Root, folder))
	}
	if name == "" {
		return false
	}
	if a.Project != nil {
		return strings.EqualFold(name, a.Project.Name)
	}
	return a.Root != "" && strings.EqualFold(name, filepath.Base(a.Root))
}

func isWithin(root, path string) bool {
	relative, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(relative)
}

// diffHeading starts the diff that earlier releases put at the end of a proposal made from a lesson.
const diffHeading = "\nChanged:\n"

// narrows reports whether the audience may have less than all of a memory or a proposal.
func (a Audience) narrows(s *db.Statement) bool {
	return a.isOffMachine() || (a.Circle != Person && isFromLesson(s))
}

// statement returns a memory's or a proposal's fields as the audience may have them.
func (a Audience) statement(s db.Statement) db.Statement {
	if isFromLesson(&s) {
		s.Text = a.lessonText(&s)
	}

	if a.Circle == Team {
		s.Source.Cwd = ""
		s.Carried = ""
	}
	return s
}
