package setup

import (
	"cmp"
	"context"
	"path/filepath"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/file/userfile"
	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/setup/install"
)

// Request asks for agents' files to be changed.
type Request struct {
	// Hosts are names as the user gave them. Without any, each use case has its own default.
	Hosts []string
	// Project is a folder in the project whose files change. Without it, the user's own settings do.
	Project string
	// Guidance, Hooks and Server choose what is installed, or with Undo taken out.
	Guidance, Hooks, Server bool
	// ProjectOnly, if set, says whether a project's guidance leaves out our own skills and usage note too.
	ProjectOnly *bool
	// Global, if set, says from now on whether it holds the user's global memories and skills.
	Global *bool
	// Repair drops markers that have no partner, instead of refusing their file.
	Repair       bool
	Undo, DryRun bool
}

// Report is what a Request changed, or would change.
type Report struct {
	OK      bool              `json:"ok"`
	DryRun  bool              `json:"dryRun"`
	Project string            `json:"project,omitempty"`
	Hosts   []host.Name       `json:"hosts"`
	Changes []userfile.Change `json:"changes"`
	// Steps is what the user still has to do in a host, and Notes what they should know.
	Steps []Step   `json:"steps"`
	Notes []string `json:"notes"`
}

// Step is something that only the user can do, such as granting trust.
type Step struct {
	Host host.Name `json:"host"`
	Text string    `json:"text"`
}

// HostNames lists the hosts that a Request may name.
func HostNames() (names []string) {
	for _, h := range install.Hosts() {
		names = append(names, string(h))
	}
	return names
}

// Run is one Request being carried out.
type Run struct {
	*install.Installer
	request Request
	// named is the hosts that the user chose, if any.
	named  []host.Name
	report Report
}

func newReport(request Request, project string) Report {
	return Report{
		OK:      true,
		DryRun:  request.DryRun,
		Project: project,
		Hosts:   []host.Name{},
		Changes: []userfile.Change{},
		Steps:   []Step{},
		Notes:   []string{},
	}
}

// RunWith lets edit plan the changes, and then makes all of them or none.
func RunWith(options kernel.Options, request Request, edit func(*Run) error) (Report, error) {
	named, err := install.ParseHosts(request.Hosts)
	if err != nil {
		return Report{}, err
	}

	in, err := OpenInstaller(options, request.Project, request.DryRun)
	if err != nil {
		return Report{}, err
	}
	defer in.Plan.Close()

	in.Repair = request.Repair
	run := &Run{Installer: in, request: request, named: named, report: newReport(request, in.Project)}
	if err := edit(run); err != nil {
		return Report{}, err
	}

	run.report.Changes = in.Plan.Changes()
	run.report.Notes = append([]string{}, in.Notes...)
	return run.report, in.Plan.Apply()
}

// OpenInstaller starts a plan for the project at a folder, or without one for the user's own settings.
// The caller closes its Plan.
func OpenInstaller(options kernel.Options, folder string, dryRun bool) (in *install.Installer, err error) {
	in = &install.Installer{Dir: options.Dir}
	if in.Machine, err = install.ThisMachine(options.Home); err != nil {
		return nil, err
	}

	if folder != "" {
		if in.Project, err = kernel.ProjectTop(options, folder); err != nil {
			return nil, err
		}
	}

	in.Plan, err = userfile.Open(userfile.Options{
		Home:   options.Home,
		Roots:  []string{in.Home, cmp.Or(in.Project, options.Dir)},
		DryRun: dryRun,
	})
	return in, err
}

// chooseHosts settles on the hosts that were named, or else all for an undo, or else those found.
func (r *Run) chooseHosts() []host.Name {
	switch found := r.Found(); {
	case len(r.named) > 0:
		r.report.Hosts = r.named
	case r.request.Undo:
		r.report.Hosts = install.Hosts()
	case len(found) > 0:
		r.report.Hosts = found
	default:
		r.report.Hosts = []host.Name{host.Claude, host.Codex, host.Gemini}
		r.Note("No agent was found here, so this is for claude, codex and gemini. Choose others with --host.")
	}
	return r.report.Hosts
}

// Launcher returns the program that starts a host, and the arguments that it needs to open a folder.
func Launcher(name, folder string) ([]string, error) {
	hosts, err := install.ParseHosts([]string{name})
	if err != nil {
		return nil, err
	}
	if len(hosts) != 1 {
		return nil, fault.Invalidf("%q is not one agent: name the one to start", name)
	}

	path, err := install.Launcher(hosts[0])
	isEditor := hosts[0] == install.Windsurf || hosts[0] == host.Antigravity || hosts[0] == host.Cursor
	if isEditor && filepath.Base(path) != "cursor-agent" {
		return []string{path, folder}, err
	}
	return []string{path}, err
}

// Init makes the working folder a project, unless it is the user's home or above it. It changes no record.
func Init(ctx context.Context, k *kernel.Kernel) (kernel.Status, error) {
	// A write registers its project, so one that writes nothing else is all it takes.
	register := !fspath.TooWide(fspath.Real(k.Options.Dir))
	err := k.WriteHere(ctx, register, func(*db.Tx, kernel.Workspace) error { return nil })
	if err != nil {
		return kernel.Status{}, err
	}
	return recall.Status(ctx, k)
}
