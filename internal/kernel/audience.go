package kernel

import (
	"context"
	"fmt"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
)

// audience names a reader of some kind who works here.
func (w Workspace) audience(circle audience.Circle) audience.Audience {
	return audience.Audience{Circle: circle, Project: w.Project, Dir: w.Dir, Root: w.Root}
}

// callerCircle tells an agent that runs a command or calls a tool from the store's owner.
func (k *Kernel) callerCircle() audience.Circle {
	switch k.options.Channel {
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

// caller returns the audience of whoever is calling. Naming a project, by id, name or folder, makes them a reader there.
func (k *Kernel) caller(ctx context.Context, project string) (audience.Audience, error) {
	ref, err := k.lookUpProject(ctx, project)
	return ref.audience(k.callerCircle()), err
}

func (ref projectRef) audience(circle audience.Circle) audience.Audience {
	return Workspace{Project: ref.project, Dir: ref.folder, Root: ref.root}.audience(circle)
}

// shownToCaller returns records that were listed or named as the caller may have them. The owner gets them whole.
func shownToCaller[T db.Record](ctx context.Context, k *Kernel, project string, records []T) ([]T, error) {
	if k.callerCircle() == audience.Person {
		return records, nil
	}

	caller, err := k.caller(ctx, project)
	if err != nil {
		return nil, err
	}
	return audience.Filter(caller, records), nil
}

// oneShownToCaller is shownToCaller for a record that was asked for by its id.
func oneShownToCaller[T db.Record](ctx context.Context, k *Kernel, record T) (T, error) {
	var none T

	shown, err := shownToCaller(ctx, k, "", []T{record})
	if err != nil {
		return none, err
	}
	if len(shown) == 0 {
		return none, fmt.Errorf("the %s %s belongs to another project, so an agent can read it only there", record.Kind(), record.RecordID())
	}
	return shown[0], nil
}
