package memory

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/jsonstore/recordjson"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
)

// Limits on a statement's text, in characters.
const (
	MaxMemoryText   = 4000
	MaxProposalText = 2000
	MinProposalText = 8
	MaxReason       = 2000
)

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
	// Block counts where a memory is saved or edited. A proposal cannot block.
	Block Blocking
}

// CheckDraft removes secrets from a draft and refuses values that no memory may have.
func CheckDraft(k *kernel.Kernel, d *Draft, maxText int) error {
	if redact.Unclosed(d.Text, redact.Find(d.Text)) {
		return fault.Invalid("a <private> tag is not closed, so the rest of the text would be lost: " +
			"close it, or put the tag in backquotes")
	}

	k.Redact(append(lists.Pointers(d.Targets, d.Tags, d.Files), &d.Text, &d.Reason)...)
	if d.Project != "" && d.Scope == db.ScopeGlobal {
		return fault.Invalid("a global memory belongs to no project: leave out the project or the scope")
	}
	if d.Project != "" {
		d.Scope = cmp.Or(d.Scope, db.ScopeProject)
	}

	markers := strings.NewReplacer(redact.SecretMarker, "", redact.PrivateMarker, "")
	if d.Text != "" && strings.TrimSpace(markers.Replace(d.Text)) == "" {
		return fault.Invalid("the text is nothing but a secret or a private span, so there is nothing to save")
	}

	return kernel.FirstError(
		kernel.OneOf("type", cmp.Or(d.Type, db.TypeRule), db.MemoryTypes()),
		kernel.OneOf("scope", cmp.Or(d.Scope, db.ScopeGlobal), db.Scopes()),
		kernel.OneOf("level", cmp.Or(d.Level, db.LevelStandard), db.Levels()),
		kernel.AtMost("text", maxText, d.Text),
		kernel.AtMost("reason", MaxReason, d.Reason),
		kernel.CheckLabels(d.Targets, d.Tags, d.Files),
	)
}

// NeedText refuses a text that is empty, or has fewer than least characters.
func NeedText(text string, least int) error {
	length := utf8.RuneCountInString(text)
	if length == 0 {
		return fault.Invalid("the text is empty: say what should be remembered")
	}
	if length < least {
		return fault.Invalidf("the text has %d characters, and needs at least %d: say more", length, least)
	}
	return nil
}

// writeDraft runs the transaction in which a draft is saved.
func writeDraft(ctx context.Context, k *kernel.Kernel, d Draft, write func(*db.Tx, kernel.Workspace) error) error {
	return k.WriteFor(ctx, d.Project, d.Scope == db.ScopeProject, func(tx *db.Tx, here kernel.Workspace) (err error) {
		if d.Scope == db.ScopeProject && here.Project == nil {
			if here.Project, err = kernel.Find[*db.Project](&tx.Reader, d.Project); err != nil {
				return err
			}
		}
		return write(tx, here)
	})
}

// ApplyTo sets the fields that the draft gives.
func (d Draft) ApplyTo(s *db.Statement, here kernel.Workspace) {
	s.Text = cmp.Or(d.Text, s.Text)
	s.Reason = cmp.Or(d.Reason, s.Reason)
	s.Type = cmp.Or(d.Type, s.Type)
	s.Level = cmp.Or(d.Level, s.Level)

	switch {
	case d.Scope == db.ScopeGlobal:
		s.Scope = d.Scope
		s.ProjectID = ""
	case d.Scope == db.ScopeProject && (d.Project != "" || s.ProjectID == ""):
		s.Scope = d.Scope
		s.ProjectID = here.ProjectID()
	}

	if len(lists.Distinct(d.Targets)) > 0 {
		s.Targets = lists.Distinct(d.Targets)
	}
	if d.Tags != nil {
		s.Tags = lists.Distinct(d.Tags)
	}
	if d.Files != nil {
		s.Files = here.Paths(d.Files)
	}
}

// NewStatement fills a draft's gaps. It has no id and no status yet.
func NewStatement(k *kernel.Kernel, tx *db.Tx, d Draft, here kernel.Workspace) (db.Statement, error) {
	s := db.Statement{
		Type:      db.TypeRule,
		Scope:     db.ScopeGlobal,
		Level:     db.LevelStandard,
		Targets:   []string{"all"},
		Source:    db.Source{Cwd: here.Dir, Channel: k.Options.Channel},
		CreatedAt: tx.Now(),
		UpdatedAt: tx.Now(),
		Version:   1,
	}

	if d.Supersedes != "" {
		old, err := findApproved(&tx.Reader, d.Supersedes)
		if err != nil {
			return s, err
		}

		s.Supersedes = old.ID
		if len(StatementFaults(&old.Statement, MaxMemoryText)) == 0 { // an imported one may have values of its own
			s.Type = old.Type
			s.Level = old.Level
			s.Scope = old.Scope
			s.ProjectID = old.ProjectID
		}
	}

	d.ApplyTo(&s, here)
	return s, nil
}

func findApproved(r *db.Reader, id string) (*db.Memory, error) {
	memory, err := FindOwn(r, id)
	if err == nil && memory.Status != db.StatusApproved {
		err = fault.Invalidf("the memory %s is %s, so it cannot be superseded: "+
			"`agent-kernel memory list` shows the current ones", memory.ID, memory.Status)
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

// IsMirror reports whether a memory mirrors a repository's file, so that only a commit changes it.
func IsMirror(m *db.Memory) bool { return strings.HasPrefix(m.ID, db.RepositoryPrefix) }

// FindOwn is kernel.Find for a memory that is to be changed. It refuses one that mirrors a repository's file.
func FindOwn(r *db.Reader, id string) (*db.Memory, error) {
	memory, err := kernel.Find[*db.Memory](r, id)
	if err == nil && IsMirror(memory) {
		return nil, fault.Invalidf("the memory %s comes from the repository: change %s and commit it", memory.ID,
			memory.Source.ProposedBy)
	}
	return memory, err
}

// checkoutOf returns the top of the checkout that a project's statement was made in.
func checkoutOf(s *db.Statement) string {
	if s.ProjectID == "" || s.Source.Cwd == "" {
		return ""
	}
	return kernel.CheckoutAt(s.Source.Cwd).Repository.Root
}

// StatementFaults returns a message for each value of a statement that no memory may have.
func StatementFaults(s *db.Statement, maxText int) []string {
	return kernel.Messages(
		kernel.OneOf("type", s.Type, db.MemoryTypes()),
		kernel.OneOf("scope", s.Scope, db.Scopes()),
		kernel.OneOf("level", s.Level, db.Levels()),
		NeedText(strings.TrimSpace(s.Text), 1),
		kernel.AtMost("text", maxText, s.Text),
	)
}
