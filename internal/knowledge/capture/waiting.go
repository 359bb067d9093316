package capture

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session/journal"
)

// waitingDiff is a diff that waits for a usable answer. It is free of secrets.
type waitingDiff struct {
	Root, Diff string
	// Agent made the changes. It is empty for a run by hand.
	Agent    string
	Attempts int
}

func waitingFolder(home string) string { return filepath.Join(home, "journal", "capture-waiting") }

// Retry gives every waiting diff to the command again, or with discard drops them.
func Retry(ctx context.Context, k *kernel.Kernel, discard bool) (Result, error) {
	result := newResult()
	command, err := enabledCommand(ctx, k)
	if err != nil && !discard {
		return result, err
	}

	var errs []error
	for _, entry := range journal.List(waitingFolder(k.Home())) {
		err := withWaitingDiff(ctx, entry.Dir, func(waiting waitingDiff) error {
			if discard {
				result.Diffs++
				return nil
			}
			return proposeFrom(ctx, k, command, waiting, &result)
		})
		errs = append(errs, err)
	}

	return result, errors.Join(errs...)
}

// errNotTried leaves a waiting diff as it is.
var errNotTried = errors.New("not tried")

// withWaitingDiff runs work on a waiting diff, which goes only if that succeeds.
// One that another process has is skipped.
func withWaitingDiff(ctx context.Context, dir string, work func(waitingDiff) error) error {
	j, err := journal.Open[waitingDiff](ctx, dir, 0)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	if err != nil {
		return err
	}
	if j.State.Diff != "" {
		err = work(j.State)
	}

	switch {
	case err == nil:
		j.Remove()
	case errors.Is(err, errNotTried):
		err = nil
	default:
		j.State.Attempts++
		err = fmt.Errorf("%w. The changes in %s are kept for `agent-kernel capture retry`", err, j.State.Root)
	}

	return errors.Join(err, j.Close())
}
