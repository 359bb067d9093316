package handoff

import (
	"fmt"
	"path/filepath"
	"slices"

	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/handoff/manifest"
	"agent-kernel/internal/host"
	"agent-kernel/internal/session"
	"agent-kernel/internal/session/journal"
	"agent-kernel/internal/shell/cmdline"
	"agent-kernel/internal/text/redact"
	"agent-kernel/internal/text/visible"
)

// HoldToSeal judges a tool's reads by the active manifests, given the guard's verdict on it. A manifest guards its
// checkout's files wherever the agent stands. With none active, this costs one failed open.
func HoldToSeal(call *session.Call, guarded host.Verdict) host.Verdict {
	if call.Event.Tool.Action == host.Edit || guarded.Decision == host.Deny {
		return guarded
	}

	paths := StateDirOf(call.Options.Options).activePaths()
	if len(paths) == 0 {
		return guarded
	}

	reading := call.Reading()
	if len(reading.Files)+len(reading.Searches) == 0 {
		return guarded
	}

	var noting []*Activation
	for _, path := range paths {
		a, err := readActivation(path)
		if !call.OK(err) && path == StateDirOf(call.Options.Options).activePath(repoOf(call.Event.Dir).Root) {
			return host.Verdict{
				Decision: host.Deny,
				Reason:   fmt.Sprintf("Stopped, since an active manifest may forbid this read. Tell the user: %v", err),
			}
		}

		if a == nil || a.Mode == manifest.Advisory {
			continue
		}

		noting = append(noting, a)
		if a.Mode == manifest.Sealed {
			if reason := objection(call, a, reading); reason != "" {
				return host.Verdict{Decision: host.Deny, Reason: reason}
			}
		}
	}

	for _, a := range noting {
		if guarded.Decision == host.NoObjection {
			call.OK(noteLoads(call, a, a.repo().Beyond(append(a.Allowlist, a.Manifest), reading)))
		}
	}
	return guarded
}

func (a *Activation) repo() manifest.Repo {
	return manifest.Repo{Root: a.Root, Git: fspath.Exists(filepath.Join(a.Root, ".git"))}
}

// objection says why a sealed manifest stops a reading, or returns "".
func objection(call *session.Call, a *Activation, reading cmdline.Reading) string {
	instead := "Go on without it."
	breach, found := a.repo().Breach(call.Ctx, a.Forbidden, reading)
	if breach.Search {
		instead = "Search a narrower folder, or leave that out with a glob."
	} else if !found && call.Event.Host == host.Codex {
		instead = "If you meant another file, give its path from " + call.Event.Dir + "."
		breach, found = a.repo().Breach(call.Ctx, a.Forbidden, fromAnyFolder(call, reading))
	}

	if !found {
		return ""
	}

	reason, _ := redact.Storable(fmt.Sprintf("Stopped by the active manifest %s, a handoff that forbids reading some files. This would read %s, which %s forbids.\n%s Do not try another way to the same content. "+
		"If it is needed, ask the user to run `agent-kernel manifest deactivate`.", visible.OneLine(a.Manifest, 200),
		visible.OneLine(breach.File, 300), visible.OneLine(breach.Pattern, 200), instead))
	return reason
}

// fromAnyFolder looks further down for the files that are not where a command seems to start, since Codex does not
// tell its workdir.
func fromAnyFolder(call *session.Call, reading cmdline.Reading) cmdline.Reading {
	search := cmdline.Search{Dir: call.Event.Dir, All: true}
	for _, file := range reading.Files {
		if name, err := filepath.Rel(call.Event.Dir, file); err == nil && filepath.IsLocal(name) &&
			!fspath.Exists(file) {
			search.Only = append(search.Only, "**/"+filepath.ToSlash(name))
		}
	}

	if len(search.Only) == 0 {
		return cmdline.Reading{}
	}
	return cmdline.Reading{Searches: []cmdline.Search{search}}
}

func noteLoads(call *session.Call, a *Activation, names []string) error {
	if len(names) == 0 {
		return nil
	}

	noted, err := journal.Open[ledger](call.Ctx, StateDirOf(call.Options.Options).ledgerDir(a.Root),
		session.JournalWait)
	if err != nil {
		return err
	}

	for _, name := range names {
		name, _ = redact.Storable(name)
		if loads := noted.State.Loads; len(loads) < maxLoads && !slices.ContainsFunc(loads, func(l manifest.Load) bool {
			return l.Path == name
		}) {
			noted.State.Loads = append(loads, manifest.Load{
				Path:   name,
				Reason: "read by " + string(call.Event.Host),
				At:     manifest.Stamp(call.Now.UTC()),
			})
		}
	}

	return noted.Close()
}
