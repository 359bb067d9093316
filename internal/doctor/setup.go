package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"agent-kernel/internal/host"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/setup"
	"agent-kernel/internal/setup/install"
)

const hookErrorAge = 24 * time.Hour

// checkAgents tries what is installed for the user and in the working folder's project.
func checkAgents(ctx context.Context, options kernel.Options) (checks []Check) {
	logged := checkHookLog(options) // first, so that it does not report on the trials below
	for _, folder := range []string{"", "."} {
		in, err := setup.OpenInstaller(options, folder, true)
		if err != nil && folder == "" {
			return append([]Check{{Label: "agents", Detail: err.Error()}}, logged...)
		}
		if err != nil {
			continue // the working folder is no project
		}
		for _, h := range install.Hosts() {
			checks = slices.Concat(checks, checkServer(ctx, in, h, options.Dir), checkHooks(ctx, options, in, h))
		}

		in.Plan.Close()
	}

	if len(checks) == 0 {
		checks = []Check{{
			Label:  "agents",
			OK:     true,
			Detail: "none has the hooks or the MCP server",
			Advice: "Run `agent-kernel setup`.",
		}}
	}
	return append(checks, logged...)
}

// agentCheck starts a check whose advice is to install again.
func agentCheck(in *install.Installer, h host.Name, part, command string) Check {
	if in.Project != "" {
		return Check{
			Label:  fmt.Sprintf("%s %s in this project", h, part),
			Advice: fmt.Sprintf("Run `agent-kernel %s install --host %s --project .`.", command, h),
		}
	}
	return Check{
		Label:  fmt.Sprintf("%s %s", h, part),
		Advice: fmt.Sprintf("Run `agent-kernel %s install --host %s`.", command, h),
	}
}

// mayRun keeps the doctor from running a program that a cloned repository names.
func mayRun(in *install.Installer, c install.Command) bool {
	return in.Project == "" || (in.IsThisProgram(c) && (c.Store == "" || c.Store == in.Store))
}

const notTried = "was not tried, because it names another program or store: "

func stepsAdvice(steps []string) string {
	if len(steps) == 0 {
		return ""
	}
	return "If you have not yet: " + strings.Join(steps, "; ") + "."
}

func skippedAdvice(status setup.HookStatus) string {
	warning := fmt.Sprintf("The guard and the memory are off wherever %s skips the hooks.", status.Host)
	others := slices.DeleteFunc(slices.Clone(status.Steps), func(step string) bool {
		return slices.Contains(status.Off, step)
	})
	return strings.TrimSpace(warning + " " + stepsAdvice(others))
}

func checkHooks(ctx context.Context, options kernel.Options, in *install.Installer, h host.Name) []Check {
	status := setup.HookStatusOf(ctx, options, in, h)
	c := agentCheck(in, h, "hooks", "enforce")
	switch status.State {
	case setup.HooksMissing:
		return nil
	case setup.HooksUnreadable:
		return []Check{{Label: c.Label, Detail: status.Problem}}
	}

	foreign := slices.IndexFunc(status.Hooks, func(hook install.InstalledHook) bool { return !mayRun(in, hook.Command) })
	if foreign < 0 {
		if err := in.TryHooks(ctx, h, status.Hooks, options.Dir); err != nil {
			c.Detail = err.Error()
			return []Check{c}
		}
	}

	if len(status.Off) > 0 {
		c.Detail = strings.Join(status.Off, "; ")
		c.Advice = skippedAdvice(status)
		return []Check{c}
	}
	if foreign >= 0 {
		c.OK = true
		c.Detail = notTried + strings.Join(status.Hooks[foreign].Words, " ")
		return []Check{c}
	}

	c.OK = true
	c.Detail = fmt.Sprintf("%d commands in %s ran", len(status.Hooks), status.Path)
	if status.State == setup.HooksOutdated {
		c.Detail += ", but they are not what this program would install for this store"
	} else {
		c.Advice = stepsAdvice(status.Steps)
	}
	return []Check{c}
}

func checkServer(ctx context.Context, in *install.Installer, h host.Name, dir string) []Check {
	c := agentCheck(in, h, "MCP server", "mcp")
	command, found, err := in.InstalledServer(h)
	switch {
	case err != nil:
		return []Check{{Label: c.Label, Detail: err.Error()}}
	case !found:
		return nil
	case !mayRun(in, command) || (in.Project != "" && !slices.Equal(command.Words[1:], []string{"mcp", "serve"})):
		c.OK = true
		c.Detail = notTried + strings.Join(command.Words, " ")
		return []Check{c}
	}

	tools, err := in.TryServer(ctx, command, dir)
	if err != nil {
		c.Detail = err.Error()
		return []Check{c}
	}

	c.OK = true
	c.Detail = fmt.Sprintf("the command in %s lists %d tools", in.ServerFile(h), tools)
	if in.UsesStore(command) {
		c.Advice = ""
	} else {
		c.Detail += ", but for another store"
	}
	return []Check{c}
}

// checkHookLog reports the hooks that failed, and apart from them those that worked but passed over a file.
func checkHookLog(options kernel.Options) []Check {
	var failed, passedOver []kernel.HookError
	for _, entry := range kernel.RecentHookErrors(options.Home, options.Clock().Add(-hookErrorAge)) {
		if entry.PassedOver {
			passedOver = append(passedOver, entry)
		} else {
			failed = append(failed, entry)
		}
	}

	logPath := kernel.HookLogPath(options.Home)
	failures := Check{Label: "hook errors", OK: true, Detail: "none in the last day"}
	if len(failed) > 0 {
		failures.OK = false
		failures.Detail = summarizeLogged(failed)
		failures.Advice = "The agents carried on without the part of the hook that failed. Read " + logPath +
			", and delete it once the cause is gone."
	}
	if len(passedOver) == 0 {
		return []Check{failures}
	}

	return []Check{failures, {
		Label:  "packs passed over",
		OK:     true,
		Detail: summarizeLogged(passedOver),
		Advice: "The hook worked, and gave the agent the next usable pack instead. Mend the file, then delete " +
			logPath + " to clear this.",
	}}
}

// summarizeLogged counts entries, of which there is at least one, and quotes the latest.
func summarizeLogged(logged []kernel.HookError) string {
	last := logged[len(logged)-1]
	return fmt.Sprintf("%d in the last day; the latest, at %s in %s: %s", len(logged),
		last.Time.Local().Format(time.DateTime), strings.TrimSpace(last.Host+" "+last.Event), last.Message)
}

// checkGuidance compares the guidance that is installed with what the store would give now.
func checkGuidance(ctx context.Context, k *kernel.Kernel) Check {
	c := Check{Label: "guidance", OK: true, Detail: "no rules are written into agents' files yet"}
	report, err := setup.RunWith(k.Options, setup.Request{DryRun: true}, func(r *setup.Run) error {
		project, link, linked := setup.LinkedProject(ctx, k, r.Installer)
		synced := r.Synced()
		if linked || len(synced) > 0 {
			c.Detail = "up to date"
		}
		if err := setup.SyncGuidance(ctx, k, r, synced); err != nil || !linked {
			return err
		}
		return setup.LinkGuidance(ctx, k, project, link, setup.Request{})
	})
	if err != nil {
		return Check{Label: c.Label, Detail: err.Error()}
	}

	var stale []string
	for _, change := range report.Changes {
		stale = append(stale, change.Path)
	}

	if len(stale) > 0 {
		c.Detail = "out of date: " + strings.Join(stale, ", ")
		c.Advice = "Run `agent-kernel publish`."
	}
	return c
}
