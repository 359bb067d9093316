package setup

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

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
	// ProjectOnly, if set, says whether a project's guidance leaves out our own skill and usage note too.
	ProjectOnly *bool
	// Global, if set, says from now on whether it holds the user's global memories and skills.
	Global *bool
	// Repair drops markers that have no partner, instead of refusing their file.
	Repair       bool
	Undo, DryRun bool
}

// Report is what a Setup did, or would do.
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

// HostNames lists the hosts that a Setup may name.
func HostNames() (names []string) {
	for _, h := range install.Hosts() {
		names = append(names, string(h))
	}
	return names
}

// Run is one Setup under way.
type Run struct {
	*install.Installer
	Setup Request
	// named is the hosts that the user chose, if any.
	named  []host.Name
	report Report
}

func newSetupReport(s Request, project string) Report {
	return Report{
		OK:      true,
		DryRun:  s.DryRun,
		Project: project,
		Hosts:   []host.Name{},
		Changes: []userfile.Change{},
		Steps:   []Step{},
		Notes:   []string{},
	}
}

// RunWith lets edit plan the changes, and then makes all of them or none.
func RunWith(options kernel.Options, s Request, edit func(*Run) error) (Report, error) {
	named, err := install.ParseHosts(s.Hosts)
	if err != nil {
		return Report{}, err
	}

	in, err := OpenInstaller(options, s.Project, s.DryRun)
	if err != nil {
		return Report{}, err
	}
	defer in.Plan.Close()

	in.Repair = s.Repair
	run := &Run{in, s, named, newSetupReport(s, in.Project)}
	if err := edit(run); err != nil {
		return Report{}, err
	}

	run.report.Changes = in.Plan.Changes()
	run.report.Notes = append([]string{}, in.Notes...)
	return run.report, in.Plan.Apply()
}

func OpenInstaller(options kernel.Options, folder string, dryRun bool) (in *install.Installer, err error) {
	in = new(install.Installer)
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
	case r.Setup.Undo:
		r.report.Hosts = install.Hosts()
	case len(found) > 0:
		r.report.Hosts = found
	default:
		r.report.Hosts = []host.Name{host.Claude, host.Codex, host.Gemini}
		r.Note("No agent was found here, so this is for claude, codex and gemini. Choose others with --host.")
	}
	return r.report.Hosts
}

// Connect installs hooks or the MCP server, or takes them out. It works without the store, even a broken one.
func Connect(options kernel.Options, s Request) (Report, error) {
	return RunWith(options, s, func(r *Run) error { return r.connect(r.chooseHosts()) })
}

func (r *Run) connect(hosts []host.Name) error {
	for _, h := range hosts {
		if r.Setup.Hooks {
			if err := r.connectPart(h, "hooks", r.HookFile(h), r.InstallHooks, r.UninstallHooks,
				r.HookSteps); err != nil {
				return err
			}
		}
		if r.Setup.Server {
			if err := r.connectPart(h, "MCP servers", r.ServerFile(h), r.InstallServer, r.UninstallServer,
				r.ServerSteps); err != nil {
				return err
			}
		}
	}

	if r.Setup.Hooks && !r.Setup.Undo {
		r.NoteDoubleHooks(hosts)
	}
	return nil
}

func (r *Run) connectPart(
	h host.Name,
	what, path string,
	put, remove func(host.Name) error,
	steps func(host.Name) []string,
) error {
	switch {
	case r.Setup.Undo:
		return remove(h)
	case path == "":
		r.Note("%s: no %s can be installed here.", h, what)
		return nil
	case !install.Tested(h):
		r.Note("%s: set up as its documentation says; this has not been run against the real client.", h)
	}

	if err := put(h); err != nil {
		return err
	}

	for _, text := range steps(h) {
		if step := (Step{h, text}); !slices.Contains(r.report.Steps, step) {
			r.report.Steps = append(r.report.Steps, step)
		}
	}
	return nil
}

// ServerConfig returns the MCP server's entry for one host's settings.
func ServerConfig(options kernel.Options, name string) (string, error) {
	hosts, err := install.ParseHosts([]string{name})
	if err != nil {
		return "", err
	}
	m, err := install.ThisMachine(options.Home)
	if err != nil {
		return "", err
	}
	return m.ServerConfig(hosts[0])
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
	if editor := hosts[0] == install.Windsurf || hosts[0] == host.Antigravity ||
		hosts[0] == host.Cursor; editor && filepath.Base(path) != "cursor-agent" {
		return []string{path, folder}, err
	}
	return []string{path}, err
}

// Init makes the working folder a project, unless it is the user's home or above it. It changes no record.
func Init(ctx context.Context, k *kernel.Kernel) (kernel.Status, error) {
	if err := k.WriteHere(ctx, !fspath.TooWide(fspath.Real(k.Options.Dir)), func(*db.Tx, kernel.Workspace) error {
		return nil
	}); err != nil {
		return kernel.Status{}, err
	}
	return recall.Status(ctx, k)
}
