package setup

import (
	"context"
	"os"

	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/lists"
)

// Stale is guidance that no longer says what the store does.
type Stale struct {
	// Folder is the top of a linked project. It is empty for the user's own guidance.
	Folder  string
	Changes []userfile.Change
	// Problem says why the files cannot be brought up to date.
	Problem error
}

// StaleGuidance looks at the user's own guidance, and at that of each project on this disk. It writes no file.
func StaleGuidance(ctx context.Context, k *kernel.Kernel) ([]Stale, error) {
	projects, err := k.Projects(ctx)
	if err != nil {
		return nil, err
	}

	var folders []string
	if top, err := k.ProjectFolder(ctx, "."); err == nil {
		folders = append(folders, top)
	}
	for _, project := range projects {
		if _, err := os.Stat(project.Folder()); err == nil {
			folders = append(folders, project.Folder())
		}
	}

	var stale []Stale
	for _, folder := range append([]string{""}, lists.Distinct(folders)...) {
		report, err := Republish(ctx, k, Request{Project: folder, DryRun: true})
		if err != nil || len(report.Changes) > 0 {
			stale = append(stale, Stale{Folder: folder, Changes: report.Changes, Problem: err})
		}
	}
	return stale, nil
}

// Republish brings one project's guidance up to date, or without a project the user's own.
// Unlike Publish, it starts none where there is none yet.
func Republish(ctx context.Context, k *kernel.Kernel, request Request) (Report, error) {
	if request.Project != "" {
		if _, err := kernel.ProjectTop(k.Options, request.Project); err != nil {
			return newReport(request, ""), nil //nolint:nilerr // what cannot be a project has no guidance
		}
	}

	return RunWith(k.Options, request, func(r *Run) error {
		if request.Project == "" {
			if hosts := r.Synced(); len(hosts) > 0 {
				return SyncGuidance(ctx, k, r, hosts)
			}
			return nil
		}

		if link, linked := r.Linked(); linked {
			return LinkGuidance(ctx, k, r.Installer, link, request)
		}
		return nil
	})
}
