package setup

import (
	"context"
	"slices"

	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/setup/install"
)

// The states of a host's hooks.
const (
	HooksInstalled  = "installed"
	HooksOutdated   = "outdated"
	HooksMissing    = "not installed"
	HooksUnreadable = "unreadable"
)

// HookStatus is what one host has at one level.
type HookStatus struct {
	Host host.Name `json:"host"`
	// Found says whether the host is on this machine, and Tested whether its real client has been run against our
	// hooks.
	Found  bool   `json:"found"`
	Tested bool   `json:"tested"`
	Path   string `json:"path"`
	// State is HooksOutdated if installing would change the file.
	State   string   `json:"state"`
	Events  []string `json:"events"`
	Steps   []string `json:"steps"`
	Problem string   `json:"problem,omitempty"`
	// Off holds those of the Steps that say that hooks are being skipped, where the others may have been taken.
	Off []string `json:"off,omitempty"`

	// Hooks are the commands themselves, for the doctor to try.
	Hooks []install.InstalledHook `json:"-"`
}

// HookStatuses reports on the hosts that the request names, or on all. It changes nothing.
func HookStatuses(ctx context.Context, options kernel.Options, request Request) (statuses []HookStatus, err error) {
	request.DryRun = true
	statuses = []HookStatus{}
	_, err = RunWith(options, request, func(r *Run) error {
		for _, h := range host.All() {
			if len(r.named) == 0 || slices.Contains(r.named, h) {
				statuses = append(statuses, HookStatusOf(ctx, options, r.Installer, h))
			}
		}
		return nil
	})

	return statuses, err
}

// HookStatusOf tries an install on a plan that must not be applied.
func HookStatusOf(ctx context.Context, options kernel.Options, in *install.Installer, h host.Name) HookStatus {
	status := HookStatus{
		Host:   h,
		Found:  in.IsFound(h),
		Tested: install.Tested(h),
		Path:   in.HookFile(h),
		State:  HooksMissing,
		Events: []string{},
		Steps:  []string{},
	}

	var err error
	status.Hooks, err = in.InstalledHooks(h)
	if err == nil && len(status.Hooks) > 0 {
		status.State = HooksInstalled
		status.Steps = append(status.Steps, in.HookSteps(h)...)
		status.Off = in.HooksOff(h)
		if unseen := unseenSessions(ctx, options, in, status); unseen != "" {
			status.Steps = append(status.Steps, unseen)
			status.Off = append(status.Off, unseen)
		}

		before := len(in.Plan.Changes())
		err = in.InstallHooks(h)
		if len(in.Plan.Changes()) > before {
			status.State = HooksOutdated
		}
	}

	if err != nil {
		status.State = HooksUnreadable
		status.Problem = err.Error()
	}

	for _, hook := range status.Hooks {
		status.Events = append(status.Events, hook.Event)
	}
	return status
}
