package web

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
)

// fate is what an approval does to a memory beside the proposal. A form has it under fateField and the memory's id.
type fate string

const (
	fateKeep     fate = "keep"
	fateOverride fate = "override"
	fateRetire   fate = "retire"

	fateField = "fate:"
)

// seenField packs the ids and fingerprints of statements into one field of a form.
func seenField(statements ...*db.Statement) string {
	seen := url.Values{}
	for _, s := range statements {
		seen.Set(s.ID, memory.Fingerprint(s))
	}
	return seen.Encode()
}

// verdictOf names the proposals that the page showed, and no others.
func verdictOf(form url.Values) (memory.Verdict, error) {
	proposals, err := url.ParseQuery(form.Get("proposals"))
	if err != nil || len(proposals) == 0 {
		return memory.Verdict{}, fault.Invalid("the form names no proposal: load the page again")
	}
	memories, err := url.ParseQuery(form.Get("memories"))
	if err != nil {
		return memory.Verdict{}, unreadableForm(err)
	}

	v := memory.Verdict{IDs: slices.Sorted(maps.Keys(proposals)), Seen: map[string]string{}}
	for _, seen := range []url.Values{memories, proposals} {
		for id := range seen {
			v.Seen[id] = seen.Get(id)
		}
	}
	return v, nil
}

// chooseFates has a verdict end only the memories that the form marks, whatever the proposal itself asks for.
func chooseFates(v *memory.Verdict, form url.Values) error {
	v.KeepsReplaced = true
	for _, field := range slices.Sorted(maps.Keys(form)) {
		id, isFate := strings.CutPrefix(field, fateField)
		if !isFate {
			continue
		}

		switch fate(form.Get(field)) {
		case fateKeep:
		case fateOverride:
			v.Supersedes = append(v.Supersedes, id)
		case fateRetire:
			v.Retires = append(v.Retires, id)
		default:
			return fault.Invalid("a memory can be kept, overridden or retired")
		}
	}

	if len(v.Supersedes) > 0 && v.Scope == db.ScopeGlobal {
		return fault.Invalid("a memory for every project cannot override another in one project alone: " +
			"keep or retire the other, or untick “For every project”")
	}
	return nil
}

func approve(ctx context.Context, k *kernel.Kernel, form url.Values) (outcome, error) {
	v, err := verdictOf(form)
	if err != nil {
		return outcome{}, err
	}

	v.Scope = form.Get("scope")
	if form.Has("text") {
		v.Text = new(strings.TrimSpace(form.Get("text")))
	}
	if err := chooseFates(&v, form); err != nil {
		return outcome{}, err
	}

	approved, err := memory.Approve(ctx, k, v)
	if err != nil {
		return outcome{}, err
	}
	return outcome{
		message: describeApproval(approved),
		undo:    func(ctx context.Context, k *kernel.Kernel) error { return memory.UndoApproval(ctx, k, approved) },
	}, nil
}

func describeApproval(approved []memory.Approved) string {
	if len(approved) > 1 {
		return "Approved " + counted(len(approved), "proposal") + "."
	}

	one := approved[0]
	message := fmt.Sprintf("Approved %s for %s.", quoted(one.Text), placeOf(one.Memory))
	if len(one.Overridden) > 0 {
		message += fmt.Sprintf(" It overrides %s there.", countedMemories(len(one.Overridden)))
	}
	if len(one.AllRetired) > 0 {
		message += fmt.Sprintf(" It retired %s.", countedMemories(len(one.AllRetired)))
	}
	return message
}

func countedMemories(n int) string {
	if n == 1 {
		return "1 memory"
	}
	return number(n) + " memories"
}

func reject(ctx context.Context, k *kernel.Kernel, form url.Values) (outcome, error) {
	v, err := verdictOf(form)
	if err != nil {
		return outcome{}, err
	}

	v.Reason = strings.TrimSpace(form.Get("reason"))
	rejected, err := memory.Reject(ctx, k, v)
	if err != nil {
		return outcome{}, err
	}

	what := quoted(rejected[0].Text)
	if len(rejected) > 1 {
		what = counted(len(rejected), "proposal")
	}
	return outcome{
		message: "Rejected " + what + ".",
		undo:    func(ctx context.Context, k *kernel.Kernel) error { return memory.UndoRejection(ctx, k, v.IDs) },
	}, nil
}
