package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/db"
	"agent-kernel/export/guidance"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/setup/install"
	"agent-kernel/plugin"
)

// guidanceSource reads the global memories, those of the project at a folder if one is given, and the skills.
// Memories of an unknown project are only counted.
func guidanceSource(
	ctx context.Context,
	k *kernel.Kernel,
	folder string,
) (source guidance.Source, unassigned int, err error) {
	var there kernel.Workspace
	if folder != "" {
		if there, err = k.WorkspaceAt(ctx, folder); err != nil {
			return source, 0, err
		}
		there = knowledge.Refresh(ctx, k, there)
	}

	var memories []*db.Memory
	err = k.Store.View(ctx, func(r *db.Reader) (err error) {
		memories, err = db.List[*db.Memory](r, db.Filter{
			Live:         true,
			InScope:      true,
			ScopeProject: there.ProjectID(),
			Checkout:     there.Root,
		})
		if err != nil {
			return err
		}

		source.Skills, err = db.List[*db.Skill](r, db.Filter{})
		return err
	})

	source.Home, _ = os.UserHomeDir() // without one, there is nothing to hide
	source.Memories = audience.Filter(there.Audience(audience.Unasked), memories)
	slices.SortFunc(source.Skills, func(a, b *db.Skill) int { return strings.Compare(a.ID, b.ID) })
	source.Skills = append(ownSkills(), source.Skills...)
	return source, len(memories) - len(source.Memories), err
}

// ownSkills returns the skills that come with the program.
func ownSkills() (skills []*db.Skill) {
	for _, skill := range plugin.Skills() {
		skills = append(skills, &db.Skill{ID: skill.Name, Description: skill.Description, Body: skill.Text})
	}
	return skills
}

// fitToCommit returns the part of a source that may go into a project's files. With global, the user has asked for
// their global memories and their skills too.
func fitToCommit(source guidance.Source, global bool) guidance.Source {
	team := audience.Audience{Circle: audience.Team}

	fit := source
	fit.Memories = audience.Filter(team, source.Memories)
	if global {
		fit.Memories = append(fit.Memories, source.Where(isSharedGlobal).Memories...)
	} else {
		own := len(plugin.Skills()) // ours come first
		fit.Skills = slices.Concat(source.Skills[:own], audience.Filter(team, source.Skills[own:]))
	}
	return fit
}

func isSharedGlobal(m *db.Memory) bool { return m.Scope != db.ScopeProject && !m.Personal }

// linkGlobalSetting names the user's choice for one checkout. It is not kept in the files as the rest of a link is,
// because there it would be made for everybody who clones them.
func linkGlobalSetting(top string) string { return "link-global:" + top }

// linksGlobal saves the user's choice if they have made one now, and returns the one in force.
func linksGlobal(ctx context.Context, k *kernel.Kernel, top string, request Request) (bool, error) {
	if request.Global == nil {
		choice, err := kernel.View(ctx, k, func(r *db.Reader) (string, error) {
			return r.Setting(linkGlobalSetting(top))
		})
		return choice == "true", err
	}

	if request.DryRun {
		return *request.Global, nil
	}

	return *request.Global, k.Write(ctx, func(tx *db.Tx) error {
		return tx.SetSetting(linkGlobalSetting(top), strconv.FormatBool(*request.Global))
	})
}

// ForUser changes the user's own settings: guidance with the global memories, hooks and the MCP server, as far as the
// request asks.
func ForUser(ctx context.Context, k *kernel.Kernel, request Request) (Report, error) {
	request.Project = ""
	return RunWith(k.Options, request, func(r *Run) error {
		hosts := r.chooseHosts()
		if request.Guidance {
			if err := SyncGuidance(ctx, k, r, hosts); err != nil {
				return err
			}
		}
		return r.connect(hosts)
	})
}

// SyncGuidance plans the user's own guidance for some hosts, or for an undo its removal.
func SyncGuidance(ctx context.Context, k *kernel.Kernel, r *Run, hosts []host.Name) error {
	if r.request.Undo {
		return r.Unsync(hosts)
	}
	source, _, err := guidanceSource(ctx, k, "")
	if err != nil {
		return err
	}
	return r.Sync(hosts, source)
}

// Link writes a project's guidance, or with Undo takes it out. What the request leaves open stays as the project's
// files say.
func Link(ctx context.Context, k *kernel.Kernel, request Request) (Report, error) {
	report, err := link(ctx, k, request, false)
	if err != nil || !request.Hooks || !kernel.CheckoutAt(report.Project).HasGit {
		return report, err
	}

	hook, err := GitHook(ctx, k.Options, Request{Project: report.Project, Undo: request.Undo, DryRun: request.DryRun})
	if err != nil {
		hook.Notes = append(hook.Notes, fmt.Sprintf("The git hook was left as it is: %v.", err))
	}

	report.Changes = append(report.Changes, hook.Changes...)
	report.Notes = append(report.Notes, hook.Notes...)
	return report, nil
}

// LinkFor is Link, but the named hosts are added to those that the project has. A first one without any has AGENTS.md.
func LinkFor(ctx context.Context, k *kernel.Kernel, request Request) (Report, error) {
	return link(ctx, k, request, true)
}

func link(ctx context.Context, k *kernel.Kernel, request Request, adding bool) (Report, error) {
	var err error
	if request.Project, err = k.ProjectFolder(ctx, cmp.Or(request.Project, ".")); err != nil {
		return Report{}, err
	}

	report, err := RunWith(k.Options, request, func(r *Run) error {
		link, linked := r.Linked()
		switch {
		case request.Undo:
			link.Hosts = slices.DeleteFunc(link.Hosts, func(h host.Name) bool {
				return !linked || len(r.named) == 0 || slices.Contains(r.named, h)
			})
		case adding && linked:
			link.Hosts = slices.DeleteFunc(install.Hosts(), func(h host.Name) bool {
				return !slices.Contains(slices.Concat(link.Hosts, r.named), h)
			})
		case len(r.named) > 0:
			link.Hosts = r.named
		case linked:
			r.NoteUnserved(link)
		case adding:
			// Codex's file is AGENTS.md, which most agents read, so it also serves the team's other agents.
			wanted := append(r.HostsToLink(), host.Codex)
			link.Hosts = slices.DeleteFunc(install.Hosts(), func(h host.Name) bool { return !slices.Contains(wanted, h) })
		default:
			link.Hosts = r.HostsToLink()
		}

		if request.ProjectOnly != nil {
			link.ProjectOnly = *request.ProjectOnly
		}

		r.report.Hosts = link.Hosts
		if request.Hooks {
			if err := r.connect(r.chooseHosts()); err != nil {
				return err
			}
		}
		return LinkGuidance(ctx, k, r.Installer, link, request)
	})
	if err != nil || request.Undo {
		return report, err
	}

	return report, markLinkedHere(ctx, k, report)
}

// LinkGuidance plans a project's guidance, from what is fit to commit, and notes what was left out.
func LinkGuidance(
	ctx context.Context,
	k *kernel.Kernel,
	in *install.Installer,
	link install.Link,
	request Request,
) error {
	source, unassigned, err := guidanceSource(ctx, k, in.Project)
	if err != nil {
		return err
	}
	global, err := linksGlobal(ctx, k, in.Project, request)
	if err != nil {
		return err
	}
	global = global && !link.ProjectOnly

	if unassigned > 0 && len(link.Hosts) > 0 {
		in.Note("Imported memories whose project is not known were left out: %d. "+
			"`agent-kernel memory assign` lists and assigns them.",
			unassigned)
	}
	if slices.ContainsFunc(source.Memories, isSharedGlobal) && len(link.Hosts) > 0 {
		synced := slices.DeleteFunc(in.Synced(), func(h host.Name) bool { return !slices.Contains(link.Hosts, h) })
		if global && len(synced) > 0 {
			in.Note("Global memories reach %s through your own settings too. `agent-kernel link --global=false` leaves them "+
				"out of this project's files.",
				install.JoinHosts(synced, ", "))
		} else if !global && len(synced) == 0 && !link.ProjectOnly {
			in.Note("Your global memories are not in these files, which others may read. " +
				"`agent-kernel publish` gives them to your own agents.")
		}
	}

	return in.Link(link, fitToCommit(source, global))
}

// Publish brings guidance up to date: the user's, and this project's if it is linked.
// Without named hosts, those that were synced before are meant.
func Publish(ctx context.Context, k *kernel.Kernel, request Request) (Report, error) {
	return RunWith(k.Options, request, func(r *Run) error {
		project, link, linked := LinkedProject(ctx, k, r.Installer)
		if len(r.named) == 0 {
			r.named = r.Synced()
		}
		if err := SyncGuidance(ctx, k, r, r.chooseHosts()); err != nil || !linked {
			return err
		}

		err := LinkGuidance(ctx, k, project, link, request)
		r.Notes = append(r.Notes, project.Notes...)
		return err
	})
}

// LinkedProject returns an installer for the working folder's project on the same plan, if that project is linked.
func LinkedProject(
	ctx context.Context,
	k *kernel.Kernel,
	user *install.Installer,
) (project *install.Installer, link install.Link, linked bool) {
	if top, err := k.ProjectFolder(ctx, "."); err == nil {
		project = &install.Installer{Machine: user.Machine, Plan: user.Plan, Project: top, Repair: user.Repair}
		link, linked = project.Linked()
	}
	return project, link, linked
}
