package kernel

import (
	"context"
	"fmt"
	"slices"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/text/lists"
)

// StatusAll lifts a list's default status.
const StatusAll = "all"

// Selection narrows a list or a search. Every field that is set must hold.
type Selection struct {
	// Project is an id, name or folder. Global memories belong to every project.
	Project string
	// Agent is a name or any of its aliases.
	Agent                      string
	Type, Level, Scope, Status string
	Tags, Files                []string
	// Since is inclusive and Until exclusive.
	Since, Until time.Time
	// Limit is the most records. For a list, 0 means all.
	Limit int
	// Offset is how many records a list skips first.
	Offset int
}

// Statuses lists the statuses that records of a kind can be selected by.
func Statuses(kind db.Kind) []string {
	switch kind {
	case db.KindMemory:
		return []string{db.StatusApproved, db.StatusSuperseded, db.StatusPending, db.StatusRejected, StatusAll}
	case db.KindProposal:
		return []string{db.StatusPending, db.StatusApproved, db.StatusRejected, StatusAll}
	}
	return append(db.LessonStatuses(), StatusAll)
}

// Filter turns a selection into the store's terms, and returns the workspace that it is about: that of the project
// which it names if that is on this disk, and otherwise the working folder's.
func (k *Kernel) Filter(ctx context.Context, which Selection, kind db.Kind) (f db.Filter, here Workspace, err error) {
	if here, err = k.Workspace(ctx); err != nil {
		return f, here, err
	}

	f = db.Filter{
		Checkout: here.Root,
		Type:     which.Type,
		Level:    which.Level,
		Scope:    which.Scope,
		Tags:     which.Tags,
		Files:    here.Paths(which.Files),
		Since:    db.TimeOf(which.Since),
		Until:    db.TimeOf(which.Until),
		Limit:    which.Limit,
		Offset:   which.Offset,
	}
	if f.Until != 0 && f.Since >= f.Until {
		return f, here, fault.Invalid("the period ends before it starts: swap the two dates")
	}

	if which.Status != "" && which.Status != StatusAll {
		f.Statuses = []string{which.Status}
	}

	if which.Project != "" {
		ref, err := k.LookUpCheckout(ctx, which.Project)
		if ref.Root != "" && ref.Root != here.Root {
			f.Checkout = ref.Root
			here = Workspace{Project: ref.Project, Dir: ref.Folder, Root: ref.Root}
		}

		switch {
		case err != nil:
			return f, here, err
		case ref.Project != nil:
			f.Project = ref.Project.ID
		case ref.Root != "":
			f.Project = ref.Root // a checkout that has no records yet, and that no id can equal
		default:
			f.Project = which.Project // unbound records may carry the name
		}
	}

	if which.Agent == "" && which.Type == "" && which.Level == "" && which.Scope == "" && which.Status == "" {
		return f, here, nil
	}

	err = k.Store.View(ctx, func(r *db.Reader) (err error) {
		if which.Agent != "" {
			if f.Agents, err = namesOfAgent(r, which.Agent); err != nil {
				return err
			}
		}
		return checkSelection(r, which, kind)
	})
	return f, here, err
}

// namesOfAgent returns a name, and any others under which the same agent may have saved records.
func namesOfAgent(r *db.Reader, name string) ([]string, error) {
	agent, err := LookUpAgent(r, name)
	if err != nil || agent == nil {
		return []string{name}, err
	}
	return lists.Distinct([]string{name, agent.ID}, agent.Aliases), nil
}

// checkSelection refuses a mistyped value, which would otherwise look like an
// empty store. A value that an imported record has is no mistake.
func checkSelection(r *db.Reader, which Selection, kind db.Kind) error {
	types := db.MemoryTypes()
	if kind == db.KindLesson {
		types = []string{which.Type} // a failure's type is free text
	}

	for _, field := range []struct {
		name, value string
		allowed     []string
		filter      db.Filter
	}{
		{"type", which.Type, types, db.Filter{Type: which.Type}},
		{"level", which.Level, db.Levels(), db.Filter{Level: which.Level}},
		{"scope", which.Scope, db.Scopes(), db.Filter{Scope: which.Scope}},
		{"status", which.Status, Statuses(kind), db.Filter{Statuses: []string{which.Status}}},
	} {
		if field.value == "" || slices.Contains(field.allowed, field.value) {
			continue
		}

		count, err := r.Count(kind, field.filter)
		if err != nil {
			return fmt.Errorf("look for the %s: %w", field.name, err)
		}
		if count == 0 {
			return OneOf(field.name, field.value, field.allowed)
		}
	}

	return nil
}

// List returns the selected records as the caller may have them, without the text of episodes.
func List[T db.Record](ctx context.Context, k *Kernel, which Selection, newestFirst bool) ([]T, error) {
	var none T
	f, _, err := k.Filter(ctx, which, none.Kind())
	if err != nil {
		return nil, err
	}

	f.Newest = newestFirst
	f.WithoutText = true
	records, err := View(ctx, k, func(r *db.Reader) ([]T, error) { return db.List[T](r, f) })
	if err != nil {
		return nil, err
	}
	return shownToCaller(ctx, k, which.Project, records)
}
