package capture

import (
	"context"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/kernel"
)

const (
	// commandSetting is in the store and nowhere else, so that no repository can name the command.
	commandSetting = "capture"
	agentName      = "capture"
	// DefaultSeconds is how long the command may take, unless the user says otherwise.
	DefaultSeconds = 120
	maxSeconds     = 3600
	// A later session tries maxRetries waiting diffs again, and each at most maxAttempts times.
	maxRetries  = 2
	maxAttempts = 3
)

// Result is what came of one or more diffs.
type Result struct {
	Diffs     int            `json:"diffs"`
	Proposals []*db.Proposal `json:"proposals"`
	// Repeats counts the items that were known already, and Invalid says why others were left out.
	Repeats int      `json:"repeats"`
	Invalid []string `json:"invalid"`
}

func newResult() Result { return Result{Proposals: []*db.Proposal{}, Invalid: []string{}} }

// PendingDiff returns the working folder's changes since a commit, by default the last, as the command would get them.
func PendingDiff(ctx context.Context, k *kernel.Kernel, since string) (string, error) {
	checkout := kernel.CheckoutAt(k.Options.Dir)
	if !checkout.HasGit {
		return "", fault.Invalidf("%s is in no git checkout: run this in the project", checkout.Dir)
	}

	now, err := snapshotOfWork(ctx, k, "")
	if err != nil {
		return "", err
	}

	before := &worktree.Snapshot{Head: now.Head}
	if since != "" {
		commit, err := gitcmd.Output(gitcmd.Command(ctx, checkout.Repository.Root, "rev-parse", "--verify", "--quiet",
			"--end-of-options", since+"^{commit}"))
		before.Head = strings.TrimSpace(commit)
		if err != nil {
			return "", fault.Invalidf("%q is no commit here: give a branch, a tag or an id", since)
		}
	}

	now.Mask(k.SecretsIn(checkout.Dir))
	changes, err := worktree.Compare(ctx, checkout.Repository.Root, before, now)
	return Diff(changes), err
}

// Changes captures what PendingDiff returns. It keeps nothing if that fails, since git still has it all.
func Changes(ctx context.Context, k *kernel.Kernel, since string) (Result, error) {
	result := newResult()
	command, err := enabledCommand(ctx, k)
	if err != nil {
		return result, err
	}

	diff, err := PendingDiff(ctx, k, since)
	if err == nil && diff != "" {
		err = proposeFrom(ctx, k, command, waitingDiff{
			Root: kernel.CheckoutAt(k.Options.Dir).Repository.Root,
			Diff: diff,
		}, &result)
	}
	return result, err
}

// logError notes what went wrong where nobody is watching. `doctor` shows it.
func logError(k *kernel.Kernel, err error) {
	if err != nil {
		kernel.LogHookError(k.Home(), kernel.HookError{Time: time.Now().UTC(), Event: agentName, Message: err.Error()})
	}
}
