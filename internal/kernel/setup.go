package kernel

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"agent-kernel/internal/host"
	"agent-kernel/internal/install"
	"agent-kernel/internal/userfile"
)

// Setup asks for agents' files to be changed.
type Setup struct {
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

// SetupReport is what a Setup did, or would do.
type SetupReport struct {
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

// setupRun is one Setup under way.
type setupRun struct {
	*install.Installer
	Setup Setup
	// named is the hosts that the user chose, if any.
	named  []host.Name
	report SetupReport
}

func newSetupReport(s Setup, project string) SetupReport {
	return SetupReport{OK: true, DryRun: s.DryRun, Project: project, Hosts: []host.Name{}, Changes: []userfile.Change{}, Steps: []Step{}, Notes: []string{}}
}

// runSetup lets edit plan the changes, and then makes all of them or none.
func runSetup(options Options, s Setup, edit func(*setupRun) error) (SetupReport, error) {
	named, err := install.ParseHosts(s.Hosts)
	if err != nil {
		return SetupReport{}, err
	}
	in, err := openInstaller(options, s.Project, s.DryRun)
	if err != nil {
		return SetupReport{}, err
	}
	defer in.Plan.Close()
	in.Repair = s.Repair
	run := &setupRun{in, s, named, newSetupReport(s, in.Project)}
	if err := edit(run); err != nil {
		return SetupReport{}, err
	}
	run.report.Changes, run.report.Notes = in.Plan.Changes(), append([]string{}, in.Notes...)
	return run.report, in.Plan.Apply()
}

func openInstaller(options Options, folder string, dryRun bool) (in *install.Installer, err error) {
	in = new(install.Installer)
	if in.Machine, err = install.ThisMachine(options.Home); err != nil {
		return nil, err
	}
	if folder != "" {
		if in.Project, err = projectTop(options, folder); err != nil {
			return nil, err
		}
	}
	in.Plan, err = userfile.Open(userfile.Options{Home: options.Home, Roots: []string{in.Home, cmp.Or(in.Project, options.Dir)}, DryRun: dryRun})
	return in, err
}

// projectTop returns the top of a folder's checkout, or the folder if it is in none.
func projectTop(options Options, folder string) (string, error) {
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(options.Dir, folder)
	}
	if !isFolder(folder) {
		return "", fmt.Errorf("%s is not a folder: name the project's", folder)
	}
	s := siteOf(folder)
	for _, top := range []string{s.checkout.Root, s.dir} {
		if top != "" && !tooWide(top) {
			return top, nil
		}
	}
	return "", fmt.Errorf("%s cannot be a project: run this in the project's own folder", s.dir)
}

// chooseHosts settles on the hosts that were named, or else all for an undo, or else those found.
func (r *setupRun) chooseHosts() []host.Name {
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
func Connect(options Options, s Setup) (SetupReport, error) {
	return runSetup(options, s, func(r *setupRun) error { return r.connect(r.chooseHosts()) })
}

func (r *setupRun) connect(hosts []host.Name) error {
	for _, h := range hosts {
		if r.Setup.Hooks {
			if err := r.connectPart(h, "hooks", r.HookFile(h), r.InstallHooks, r.UninstallHooks, r.HookSteps); err != nil {
				return err
			}
		}
		if r.Setup.Server {
			if err := r.connectPart(h, "MCP servers", r.ServerFile(h), r.InstallServer, r.UninstallServer, r.ServerSteps); err != nil {
				return err
			}
		}
	}
	if r.Setup.Hooks && !r.Setup.Undo {
		r.NoteDoubleHooks(hosts)
	}
	return nil
}

func (r *setupRun) connectPart(h host.Name, what, path string, put, remove func(host.Name) error, steps func(host.Name) []string) error {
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
func ServerConfig(options Options, name string) (string, error) {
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
	} else if len(hosts) != 1 {
		return nil, fmt.Errorf("%q is not one agent: name the one to start", name)
	}
	path, err := install.Launcher(hosts[0])
	if editor := hosts[0] == install.Windsurf || hosts[0] == host.Antigravity || hosts[0] == host.Cursor; editor && filepath.Base(path) != "cursor-agent" {
		return []string{path, folder}, err
	}
	return []string{path}, err
}
