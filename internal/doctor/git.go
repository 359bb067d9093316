package doctor

import (
	"context"
	"fmt"
	"os/exec"

	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/setup/githook"
)

func checkGit(ctx context.Context) Check {
	path, err := exec.LookPath("git")
	if err != nil {
		return Check{
			Label:  "git",
			OK:     true,
			Detail: "not found, so clones are recognised by their remote only",
			Advice: "Install git.",
		}
	}

	if err := gitcmd.CheckVersion(ctx); err != nil {
		return Check{Label: "git", Detail: path + ": " + err.Error(), Advice: "Install a newer git."}
	}
	return Check{Label: "git", OK: true, Detail: path}
}

// checkCommitScan fails if the scan was installed in the working folder's repository, and git no longer gets to it.
func checkCommitScan(ctx context.Context, options kernel.Options) []Check {
	checkout := kernel.CheckoutAt(options.Dir)
	if !checkout.HasGit {
		return nil
	}

	c := Check{Label: "commit scan", OK: true}
	status, err := githook.Inspect(ctx, checkout.Repository)
	switch {
	case err != nil:
		c.Detail = "was not looked for: " + err.Error()
	case status.Runs:
		c.Detail = "runs from " + status.Hook
		if _, err := exec.LookPath("agent-kernel"); err != nil && status.Offered {
			c.Advice = "Put agent-kernel on the PATH. A committed hook skips the scan without it."
		}
	case status.Installed || status.Offered:
		c.OK = !status.Installed
		c.Detail = "commits are not scanned, because " + status.Hook + " no longer leads to the scan"
		if !status.Installed {
			c.Detail = "the project has it, but it does not run in this clone"
		}

		c.Advice = "Run `agent-kernel git-hook install`, or `agent-kernel git-hook uninstall` to do without."
		if status.Manager != "" {
			c.Advice += fmt.Sprintf(" If %s has not yet written its hooks in this checkout, have it do so.", status.Manager)
		}
	default:
		return nil
	}
	return []Check{c}
}
