package kernel

import (
	"context"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/fault"
)

// Audience names a reader of some kind who works here.
func (w Workspace) Audience(circle audience.Circle) audience.Audience {
	return audience.Audience{Circle: circle, Project: w.Project, Dir: w.Dir, Root: w.Root}
}

// CallerCircle tells an agent that runs a command or calls a tool from the store's owner.
func (k *Kernel) CallerCircle() audience.Circle {
	switch k.Options.Channel {
	case "hook":
		return audience.Unasked
	case "mcp":
		return audience.Agent
	case "cli":
		if WhoCalls("").Name != "" {
			return audience.Agent
		}
	}
	return audience.Person
}

// Caller returns the audience of whoever is calling. Naming a project, by id, name or folder, makes them a reader
// there.
func (k *Kernel) Caller(ctx context.Context, project string) (audience.Audience, error) {
	ref, err := k.LookUpProject(ctx, project)
	return ref.Audience(k.CallerCircle()), err
}

// Audience names a reader of some kind who works in the project or folder that was looked up.
func (ref projectRef) Audience(circle audience.Circle) audience.Audience {
	return Workspace{Project: ref.Project, Dir: ref.Folder, Root: ref.Root}.Audience(circle)
}

// shownToCaller returns records that were listed or named as the caller may have them. The owner gets them whole.
func shownToCaller[T db.Record](ctx context.Context, k *Kernel, project string, records []T) ([]T, error) {
	if k.CallerCircle() == audience.Person {
		return records, nil
	}

	caller, err := k.Caller(ctx, project)
	if err != nil {
		return nil, err
	}
	return audience.Filter(caller, records), nil
}

// OneShownToCaller is shownToCaller for a record that was asked for by its id.
func OneShownToCaller[T db.Record](ctx context.Context, k *Kernel, record T) (T, error) {
	var none T

	shown, err := shownToCaller(ctx, k, "", []T{record})
	if err != nil {
		return none, err
	}
	if len(shown) == 0 {
		return none, fault.Invalidf("the %s %s belongs to another project, so an agent can read it only there",
			record.Kind(), record.RecordID())
	}
	return shown[0], nil
}
