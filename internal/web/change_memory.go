package web

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
)

func seenMemory(form url.Values) memory.Seen {
	return memory.Seen{ID: form.Get("id"), Stamp: form.Get("seen")}
}

// placeOf says where a memory holds.
func placeOf(m *db.Memory) string {
	if m.Unassigned() {
		return "an unknown project"
	}
	return cmp.Or(m.ProjectID, "every project")
}

// editMemory leaves the type, the level and the place as they are where the form's field is empty.
func editMemory(ctx context.Context, k *kernel.Kernel, form url.Values) (outcome, error) {
	draft := memory.Draft{Text: strings.TrimSpace(form.Get("text")), Type: form.Get("type"), Level: form.Get("level")}
	if err := memory.NeedText(draft.Text, 1); err != nil {
		return outcome{}, err
	}
	draft.Scope, draft.Project, _ = strings.Cut(form.Get("place"), ":")

	edit, err := memory.EditSeen(ctx, k, seenMemory(form), draft)
	if err != nil {
		return outcome{}, err
	}
	if memory.Stamp(edit.Before) == memory.Stamp(edit.After) {
		return outcome{message: "Nothing was changed."}, nil
	}

	message := fmt.Sprintf("Saved %s for %s.", quoted(edit.After.Text), placeOf(edit.After))
	return outcome{message: message, undo: edit.Undo}, nil
}

func forgetMemory(ctx context.Context, k *kernel.Kernel, form url.Values) (outcome, error) {
	forgotten, err := memory.ForgetSeen(ctx, k, seenMemory(form))
	if err != nil {
		return outcome{}, err
	}

	message := fmt.Sprintf("Forgot %s in %s.", quoted(forgotten.Before.Text), placeOf(forgotten.Before))
	return outcome{message: message, undo: forgotten.Undo}, nil
}

func restoreMemory(ctx context.Context, k *kernel.Kernel, form url.Values) (outcome, error) {
	restored, err := memory.RestoreSeen(ctx, k, seenMemory(form))
	if err != nil {
		return outcome{}, err
	}

	message := fmt.Sprintf("Restored %s for %s.", quoted(restored.After.Text), placeOf(restored.After))
	return outcome{message: message, undo: restored.Undo}, nil
}
