package setup

import (
	"context"
	"slices"

	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/setup/install"
)

// Connect installs hooks or the MCP server, or takes them out. It works without the store, even a broken one.
func Connect(options kernel.Options, request Request) (Report, error) {
	return RunWith(options, request, func(r *Run) error { return r.connect(r.chooseHosts()) })
}

// AgentsToConnect returns the hosts that were named, or else those on this machine, which may be none.
func AgentsToConnect(options kernel.Options, named []string) ([]string, error) {
	if len(named) > 0 {
		_, err := install.ParseHosts(named)
		return named, err
	}

	machine, err := install.ThisMachine(options.Home)
	if err != nil {
		return nil, err
	}

	var found []string
	for _, h := range machine.Found() {
		found = append(found, string(h))
	}
	return found, nil
}

// ConnectAgents is ForUser with the hooks and the MCP server. It guesses no hosts: without any, it installs nothing.
func ConnectAgents(ctx context.Context, k *kernel.Kernel, request Request) (Report, error) {
	nothing := newReport(request, "")
	if len(request.Hosts) == 0 && !request.Undo {
		return nothing, nil
	}

	request.Hooks = true
	request.Server = true
	report, err := ForUser(ctx, k, request)
	if err != nil {
		nothing.OK = false
		return nothing, err
	}
	return report, nil
}

func (r *Run) connect(hosts []host.Name) error {
	for _, h := range hosts {
		if r.request.Hooks {
			err := r.connectPart(h, "hooks", r.HookFile(h), r.InstallHooks, r.UninstallHooks, r.HookSteps)
			if err != nil {
				return err
			}
		}
		if r.request.Server {
			err := r.connectPart(h, "MCP servers", r.ServerFile(h), r.InstallServer, r.UninstallServer, r.ServerSteps)
			if err != nil {
				return err
			}
		}
	}

	if r.request.Hooks && !r.request.Undo {
		r.NoteDoubleHooks(hosts)
	}
	return nil
}

// connectPart installs or removes one host's hooks or its MCP server. path is "" if the host has no place for them.
func (r *Run) connectPart(
	h host.Name,
	what, path string,
	put, remove func(host.Name) error,
	steps func(host.Name) []string,
) error {
	switch {
	case r.request.Undo:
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
