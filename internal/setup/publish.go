package setup

import (
	"context"
	"fmt"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/lists"
)

// PublishAll is Publish, and then the same for the other projects whose guidance was written from this store.
// If the request names a project, guidance is started there.
func PublishAll(ctx context.Context, k *kernel.Kernel, request Request) (Report, error) {
	start := request
	request.Project = ""

	if start.Project != "" {
		// Nothing is written if the folder cannot be a project, or its files cannot take the guidance.
		trial := start
		trial.DryRun = true
		if _, err := LinkFor(ctx, k, trial); err != nil {
			return Report{}, err
		}
	}

	report, err := Publish(ctx, k, request)
	if err != nil {
		return report, err
	}

	if start.Project != "" {
		started, err := LinkFor(ctx, k, start)
		if err != nil {
			return report, err
		}
		report.Project = started.Project
		report.include(started)
	}

	return report, publishElsewhere(ctx, k, request, &report)
}

// publishElsewhere leaves alone the guidance that came with a clone, since it holds the rules of somebody else's store.
func publishElsewhere(ctx context.Context, k *kernel.Kernel, request Request, report *Report) error {
	stale, err := StaleGuidance(ctx, k)
	if err != nil {
		return err
	}

	here, _ := k.ProjectFolder(ctx, ".") // outside a project, all are elsewhere
	for _, project := range stale {
		if project.Folder == "" || project.Folder == here || project.Folder == report.Project {
			continue
		}

		ours, err := kernel.View(ctx, k, func(r *db.Reader) (string, error) {
			return r.Setting(linkedHereSetting(project.Folder))
		})
		if err != nil {
			return err
		}
		if ours == "" {
			report.Notes = append(report.Notes, fmt.Sprintf("The guidance in %s differs from your store, and was left "+
				"alone: it may be somebody else's. `agent-kernel publish --project` there replaces it with yours.",
				project.Folder))
			continue
		}

		updated, err := Republish(ctx, k, Request{Project: project.Folder, DryRun: request.DryRun, Repair: request.Repair})
		if err != nil {
			report.Notes = append(report.Notes, fmt.Sprintf("The guidance in %s is not up to date: %v", project.Folder, err))
			continue
		}
		report.include(updated)
	}
	return nil
}

// linkedHereSetting names the mark of a checkout in which the user has asked for guidance from this store.
func linkedHereSetting(top string) string { return "linked-here:" + top }

func markLinkedHere(ctx context.Context, k *kernel.Kernel, report Report) error {
	if report.DryRun || k.Store.ReadOnly() {
		return nil
	}
	return k.Write(ctx, func(tx *db.Tx) error { return tx.SetSetting(linkedHereSetting(report.Project), "true") })
}

// include adds another report's changes and notes, each once.
func (r *Report) include(other Report) {
	for _, change := range other.Changes {
		if !slices.ContainsFunc(r.Changes, func(known userfile.Change) bool { return known.Path == change.Path }) {
			r.Changes = append(r.Changes, change)
		}
	}
	r.Notes = append([]string{}, lists.Distinct(slices.Concat(r.Notes, other.Notes))...)
}
