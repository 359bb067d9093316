package kernel

import (
	"context"

	"agent-kernel/internal/git/project"
)

// ParentWorkspaces returns the registered projects that a workspace is a submodule of, the nearest first. Their
// critical rules hold in it, and those rules' files count from each one's own Root. It starts no git unless the store
// has never seen a parent's checkout.
func (k *Kernel) ParentWorkspaces(ctx context.Context, here Workspace) (parents []Workspace, err error) {
	if here.Root == "" {
		return nil, nil
	}

	for top, found := project.Superproject(here.Root); found; top, found = project.Superproject(top) {
		parent, err := k.WorkspaceAt(ctx, top)
		if err != nil {
			return nil, err
		}
		if parent.Project != nil && parent.ProjectID() != here.ProjectID() {
			parents = append(parents, parent)
		}
	}
	return parents, nil
}
