package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/recordjson"
	"agent-kernel/internal/redact"
)

// Limits on a statement's text, in characters.
const (
	MaxMemoryText   = 4000
	MaxProposalText = 2000
	MinProposalText = 8
	maxReason       = 2000
)

// MemoryTypes lists the types that a new memory may have.
func MemoryTypes() []string {
	return []string{db.TypeRule, db.TypePolicy, db.TypePreference, db.TypeWorkflow, db.TypeProjectNote, db.TypeSkillTrigger}
}

// Levels lists the levels that a new memory may have.
func Levels() []string { return []string{db.LevelCritical, db.LevelStandard, db.LevelNote} }

// Scopes lists the scopes that a new memory may have.
func Scopes() []string { return []string{db.ScopeGlobal, db.ScopeProject} }

// Draft is what a person or an agent says about a memory. Empty fields and nil
// lists take their defaults or, in an edit, stay as they are.
type Draft struct {
	Text, Reason       string
	Type, Scope, Level string
	// Project is an id, name or folder, and implies project scope. The default is the working folder.
	Project              string
	Targets, Tags, Files []string
	// Supersedes is part of the id of the memory to retire. Its type, level and scope become the defaults.
	Supersedes string
	// Share, in an edit, lets a personal memory reach the project's team.
	Share bool
}

// checkDraft removes secrets from a draft and refuses values that no memory may have.
func (k *Kernel) checkDraft(d *Draft, maxText int) error {
	if redact.Unclosed(d.Text, redact.Find(d.Text)) {
		return errors.New("a <private> tag is not closed, so the rest of the text would be lost: close it, or put the tag in backquotes")
	}
	k.scrub(append(pointers(d.Targets, d.Tags, d.Files), &d.Text, &d.Reason)...)
	if d.Project != "" && d.Scope == db.ScopeGlobal {
		return errors.New("a global memory belongs to no project: leave out the project or the scope")
	} else if d.Project != "" {
		d.Scope = cmp.Or(d.Scope, db.ScopeProject)
	}
	if d.Text != "" && strings.TrimSpace(strings.NewReplacer(redact.SecretMarker, "", redact.PrivateMarker, "").Replace(d.Text)) == "" {
		return errors.New("the text is nothing but a secret or a private span, so there is nothing to save")
	}
	return firstError(
		oneOf("type", cmp.Or(d.Type, db.TypeRule), MemoryTypes()),
		oneOf("scope", cmp.Or(d.Scope, db.ScopeGlobal), Scopes()),
		oneOf("level", cmp.Or(d.Level, db.LevelStandard), Levels()),
		atMost("text", maxText, d.Text), atMost("reason", maxReason, d.Reason), checkLabels(d.Targets, d.Tags, d.Files))
}

func needText(text string, least int) error {
	if length := utf8.RuneCountInString(text); length == 0 {
		return errors.New("the text is empty: say what should be remembered")
	} else if length < least {
		return fmt.Errorf("the text has %d characters, and needs at least %d: say more", length, least)
	}
	return nil
}

// writeDraft runs the transaction in which a draft is saved.
func (k *Kernel) writeDraft(ctx context.Context, d Draft, write func(*db.Tx, Workspace) error) error {
	return k.writeFor(ctx, d.Project, d.Scope == db.ScopeProject, func(tx *db.Tx, here Workspace) (err error) {
		if d.Scope == db.ScopeProject && here.Project == nil {
			if here.Project, err = find[*db.Project](&tx.Reader, d.Project); err != nil {
				return err
			}
		}
		return write(tx, here)
	})
}

// applyTo sets the fields that the draft gives.
func (d Draft) applyTo(s *db.Statement, here Workspace) {
	s.Text, s.Reason = cmp.Or(d.Text, s.Text), cmp.Or(d.Reason, s.Reason)
	s.Type, s.Level = cmp.Or(d.Type, s.Type), cmp.Or(d.Level, s.Level)
	switch {
	case d.Scope == db.ScopeGlobal:
		s.Scope, s.ProjectID = d.Scope, ""
	case d.Scope == db.ScopeProject && (d.Project != "" || s.ProjectID == ""):
		s.Scope, s.ProjectID = d.Scope, here.ProjectID()
	}
	if len(union(d.Targets)) > 0 {
		s.Targets = union(d.Targets)
	}
	if d.Tags != nil {
		s.Tags = union(d.Tags)
	}
	if d.Files != nil {
		s.Files = here.Paths(d.Files)
	}
}

// newStatement fills a draft's gaps. It has no id and no status yet.
func (k *Kernel) newStatement(tx *db.Tx, d Draft, here Workspace) (db.Statement, error) {
	s := db.Statement{Type: db.TypeRule, Scope: db.ScopeGlobal, Level: db.LevelStandard, Targets: []string{"all"},
		Source: db.Source{Cwd: here.Dir, Channel: k.options.Channel}, CreatedAt: tx.Now(), UpdatedAt: tx.Now(), Version: 1}
	if d.Supersedes != "" {
		old, err := findApproved(&tx.Reader, d.Supersedes)
		if err != nil {
			return s, err
		}
		s.Supersedes = old.ID
		if len(statementFaults(&old.Statement, MaxMemoryText)) == 0 { // an imported one may have values of its own
			s.Type, s.Level, s.Scope, s.ProjectID = old.Type, old.Level, old.Scope, old.ProjectID
		}
	}
	d.applyTo(&s, here)
	return s, nil
}

func findApproved(r *db.Reader, id string) (*db.Memory, error) {
	memory, err := findOwn(r, id)
	if err == nil && memory.Status != db.StatusApproved {
		err = fmt.Errorf("the memory %s is %s, so it cannot be superseded: `agent-kernel memory list` shows the current ones", memory.ID, memory.Status)
	}
	return memory, err
}

// sameStatement returns the latest record of a status that says the same as s in the same scope, or nil.
func sameStatement[T db.Record](r *db.Reader, s *db.Statement, status string) (T, error) {
	var none T
	same, err := db.List[T](r, db.Filter{SameText: s.Text, Statuses: []string{status}, Newest: true})
	for _, record := range same {
		if other := recordjson.StatementOf(record); other.ID != s.ID && other.ProjectID == s.ProjectID {
			return record, nil
		}
	}
	return none, err
}
