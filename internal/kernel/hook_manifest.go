package kernel

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/internal/cmdline"
	"agent-kernel/internal/host"
	"agent-kernel/internal/journal"
	"agent-kernel/internal/manifest"
)

// holdToManifest judges a tool's reads by the active manifests, given the guard's verdict on it. A manifest guards its
// checkout's files wherever the agent stands. With none active, this costs one failed open.
func (h *hookRun) holdToManifest(guarded host.Verdict) host.Verdict {
	if h.event.Tool.Action == host.Edit || guarded.Decision == host.Deny {
		return guarded
	}
	paths := shelfOf(h.options.Options).activePaths()
	if len(paths) == 0 {
		return guarded
	}
	reading := h.reading()
	if len(reading.Files)+len(reading.Searches) == 0 {
		return guarded
	}
	var noting []*Activation
	for _, path := range paths {
		a, err := readActivation(path)
		if !h.ok(err) && path == shelfOf(h.options.Options).activePath(repoOf(h.event.Dir).Root) {
			return host.Verdict{Decision: host.Deny, Reason: fmt.Sprintf("Stopped, since a seal may be in force. Tell the user: %v", err)}
		} else if a == nil || a.Mode == manifest.Advisory {
			continue
		}
		if noting = append(noting, a); a.Mode == manifest.Sealed {
			if reason := h.objection(a, reading); reason != "" {
				return host.Verdict{Decision: host.Deny, Reason: reason}
			}
		}
	}
	for _, a := range noting {
		if guarded.Decision == host.NoObjection {
			h.ok(h.noteLoads(a, a.repo().Beyond(append(a.Allowlist, a.Manifest), reading)))
		}
	}
	return guarded
}

func (a *Activation) repo() manifest.Repo {
	return manifest.Repo{Root: a.Root, Git: exists(filepath.Join(a.Root, ".git"))}
}

// objection says why a sealed manifest stops a reading, or returns "".
func (h *hookRun) objection(a *Activation, reading cmdline.Reading) string {
	instead := "Go on without it."
	breach, found := a.repo().Breach(h.ctx, a.Forbidden, reading)
	if breach.Search {
		instead = "Search a narrower folder, or leave that out with a glob."
	} else if !found && h.event.Host == host.Codex {
		instead = "If you meant another file, give its path from " + h.event.Dir + "."
		breach, found = a.repo().Breach(h.ctx, a.Forbidden, h.fromAnyFolder(reading))
	}
	if !found {
		return ""
	}
	reason, _ := clean(fmt.Sprintf("Stopped by the sealed manifest %s. This would read %s, which %s forbids.\n%s Do not try another way to the same content. "+
		"If it is needed, ask the user to run `agent-kernel manifest deactivate`.", flat(a.Manifest, 200), flat(breach.File, 300), flat(breach.Pattern, 200), instead))
	return reason
}

// fromAnyFolder looks further down for the files that are not where a command seems to start, since Codex does not tell its workdir.
func (h *hookRun) fromAnyFolder(reading cmdline.Reading) cmdline.Reading {
	search := cmdline.Search{Dir: h.event.Dir, All: true}
	for _, file := range reading.Files {
		if name, err := filepath.Rel(h.event.Dir, file); err == nil && filepath.IsLocal(name) && !exists(file) {
			search.Only = append(search.Only, "**/"+filepath.ToSlash(name))
		}
	}
	if len(search.Only) == 0 {
		return cmdline.Reading{}
	}
	return cmdline.Reading{Searches: []cmdline.Search{search}}
}

// reading is what the event's tool would read.
func (h *hookRun) reading() (reading cmdline.Reading) {
	t := h.event.Tool
	place := func(path string) string {
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
			return filepath.Join(home, path[2:])
		}
		return h.absolute(path)
	}
	switch {
	case t.Action == host.Shell:
		return cmdline.ReadingOf(t.Command, h.absolute(t.Dir))
	case t.Action == host.Search && isFolder(place(t.Within)):
		reading.Searches = []cmdline.Search{cmdline.Search{Dir: place(t.Within), All: t.AlsoIgnored}.Narrowed(t.Globs)}
	case t.Action == host.Search:
		reading.Files = []string{place(t.Within)}
	}
	for _, file := range t.Files {
		reading.Files = append(reading.Files, place(file.Path))
	}
	return reading
}

func (h *hookRun) noteLoads(a *Activation, names []string) error {
	if len(names) == 0 {
		return nil
	}
	noted, err := journal.Open[ledger](h.ctx, shelfOf(h.options.Options).ledgerDir(a.Root), journalWait)
	if err != nil {
		return err
	}
	for _, name := range names {
		name, _ = clean(name)
		if loads := noted.State.Loads; len(loads) < maxLoads && !slices.ContainsFunc(loads, func(l manifest.Load) bool { return l.Path == name }) {
			noted.State.Loads = append(loads, manifest.Load{Path: name, Reason: "read by " + string(h.event.Host), At: manifest.Stamp(h.now.UTC())})
		}
	}
	return noted.Close()
}
