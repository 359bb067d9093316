package capture

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/git/worktree"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/knowledge"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/memory/likeness"
	"agent-kernel/internal/session"
	"agent-kernel/internal/session/journal"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/redact"
)

// This file is the `capture` command. It says harvest, because to capture is here to save a failure.

const (
	// commandSetting is in the store and nowhere else, so that no repository can name the command.
	commandSetting = "capture"
	agentName      = "capture"
	// DefaultSeconds is how long the command may take.
	DefaultSeconds, maxSeconds = 120, 3600
	// A later session tries this many waiting diffs again, and each at most maxAttempts times.
	maxRetries, maxAttempts = 2, 3
)

var errOff = fault.Invalid("capture is off: turn it on with `agent-kernel capture enable --command COMMAND`")

func waitingFolder(home string) string { return filepath.Join(home, "journal", "capture-waiting") }

// waitingDiff is a diff that waits for a usable answer. It is free of secrets.
type waitingDiff struct {
	Root, Diff string
	// Agent made the changes. It is empty for a run by hand.
	Agent    string
	Attempts int
}

// Status is the setting, and what went wrong of late.
type Status struct {
	Enabled bool `json:"enabled"`
	Command
	// Waiting counts the diffs that have had no usable answer.
	Waiting int                `json:"waiting"`
	Errors  []kernel.HookError `json:"errors"`
}

func readCommand(r *db.Reader) (c Command, err error) {
	value, err := r.Setting(commandSetting)
	if err == nil && value != "" {
		err = json.Unmarshal([]byte(value), &c)
	}
	return c, err
}

// ReadStatus says whether sessions are captured.
func ReadStatus(ctx context.Context, k *kernel.Kernel) (Status, error) {
	c, err := kernel.View(ctx, k, readCommand)
	logged := slices.DeleteFunc(kernel.RecentHookErrors(k.Home(), k.Options.Clock().AddDate(0, 0, -7)),
		func(e kernel.HookError) bool {
			return e.Event != agentName
		})
	return Status{
		c.Line != "",
		c,
		len(journal.List(waitingFolder(k.Home()))),
		append([]kernel.HookError{}, lists.Last(logged, 5)...),
	}, err
}

// Enable sets the command that reads each session's changes.
func Enable(ctx context.Context, k *kernel.Kernel, c Command) (Status, error) {
	c.TimeoutSeconds = cmp.Or(c.TimeoutSeconds, DefaultSeconds)
	switch _, secrets := redact.Storable(c.Line); {
	case strings.TrimSpace(c.Line) == "":
		return Status{}, fault.Invalid("the command is empty: give one with --command, such as 'claude -p --model haiku'")
	case len(secrets) > 0:
		return Status{}, fault.Invalid("the command holds a secret, which is never stored: let it read a variable or a file instead")
	case c.TimeoutSeconds > maxSeconds:
		return Status{}, fault.Invalidf("the time-out is %d s, and the limit is %d", c.TimeoutSeconds, maxSeconds)
	}

	encoded, _ := json.Marshal(c) // a string and a number always encode
	return setCommand(ctx, k, "enable-capture", string(encoded))
}

// Disable stops capturing, also for the sessions that are under way. Diffs that wait stay.
func Disable(ctx context.Context, k *kernel.Kernel) (Status, error) {
	sweepBaselines(ctx, k, 0)
	return setCommand(ctx, k, "disable-capture", "")
}

func setCommand(ctx context.Context, k *kernel.Kernel, action, value string) (Status, error) {
	if err := k.Write(ctx, func(tx *db.Tx) error {
		return kernel.FirstError(tx.SetSetting(commandSetting, value),
			kernel.Audit(tx, action, &db.Config{ID: commandSetting}, value))
	}); err != nil {
		return Status{}, err
	}
	return ReadStatus(ctx, k)
}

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
	s := kernel.CheckoutAt(k.Options.Dir)
	if !s.HasGit {
		return "", fault.Invalidf("%s is in no git checkout: run this in the project", s.Dir)
	}

	now, err := snapshotOfWork(ctx, k, "")
	if err != nil {
		return "", err
	}

	before := &worktree.Snapshot{Head: now.Head}
	if since != "" {
		commit, err := gitcmd.Output(gitcmd.Command(ctx, s.Repository.Root, "rev-parse", "--verify", "--quiet",
			"--end-of-options", since+"^{commit}"))
		before.Head = strings.TrimSpace(commit)
		if err != nil {
			return "", fault.Invalidf("%q is no commit here: give a branch, a tag or an id", since)
		}
	}

	now.Mask(k.SecretsIn(s.Dir))
	changes, err := worktree.Compare(ctx, s.Repository.Root, before, now)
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

func enabledCommand(ctx context.Context, k *kernel.Kernel) (Command, error) {
	command, err := kernel.View(ctx, k, readCommand)
	if err == nil && command.Line == "" {
		err = errOff
	} else if Running() {
		err = fault.Invalid("capture cannot be run by its own command")
	}
	return command, err
}

// Retry gives every waiting diff to the command again, or with discard drops them.
func Retry(ctx context.Context, k *kernel.Kernel, discard bool) (Result, error) {
	result := newResult()
	command, err := enabledCommand(ctx, k)
	if err != nil && !discard {
		return result, err
	}

	var errs []error
	for _, waiting := range journal.List(waitingFolder(k.Home())) {
		errs = append(errs, withJob(ctx, waiting.Dir, func(job waitingDiff) error {
			if discard {
				result.Diffs++
				return nil
			}
			return proposeFrom(ctx, k, command, job, &result)
		}))
	}

	return result, errors.Join(errs...)
}

// errNotTried leaves a job as it is.
var errNotTried = errors.New("not tried")

// withJob runs work on a waiting diff, which goes only if that succeeds. One that another process has is skipped.
func withJob(ctx context.Context, dir string, work func(waitingDiff) error) error {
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

// proposeFrom asks about one diff, and proposes what is new.
func proposeFrom(ctx context.Context, k *kernel.Kernel, command Command, job waitingDiff, result *Result) error {
	here, err := k.WorkspaceAt(ctx, job.Root)
	if err != nil {
		return err
	}
	if !fspath.IsFolder(job.Root) {
		return errors.New("the checkout is gone")
	}

	knowledge.Refresh(ctx, k, here)
	// The marker keeps the command's own conversation out of the episodes.
	answer, err := command.Ask(ctx, session.ExclusionMarker+"\n"+Prompt(job.Diff))
	if err != nil {
		return err
	}

	items, faults, err := Parse(answer)
	if err != nil {
		return err
	}

	usable := 0
	for _, it := range items {
		d := memory.Draft{
			Text:   it.Text,
			Reason: it.Reason,
			Type:   it.Type.MemoryType(),
			Scope:  db.ScopeProject,
			Tags:   []string{string(it.Type)},
			Files: slices.DeleteFunc(it.Files, func(name string) bool {
				return !fspath.Exists(filepath.Join(job.Root, name))
			}),
		}

		if err := kernel.FirstError(memory.CheckDraft(k, &d, memory.MaxProposalText),
			memory.NeedText(d.Text, memory.MinProposalText)); err != nil {
			faults = append(faults, err.Error())
			continue
		}

		usable++
		proposal, err := proposeHarvested(ctx, k, d, job)
		if err != nil {
			return err
		}

		if proposal == nil {
			result.Repeats++
		} else {
			result.Proposals = append(result.Proposals, proposal)
		}
	}

	if usable == 0 && len(faults) > 0 {
		return errors.New("no item of the answer is valid: " + strings.Join(faults, "; "))
	}

	result.Diffs = result.Diffs + 1
	result.Invalid = append(result.Invalid, faults...)
	return nil
}

// proposeHarvested saves a proposal that no mode approves. It returns nil for one that repeats what is known.
func proposeHarvested(
	ctx context.Context,
	k *kernel.Kernel,
	d memory.Draft,
	job waitingDiff,
) (saved *db.Proposal, err error) {
	here, err := k.WorkspaceAt(ctx, job.Root)
	if err != nil {
		return nil, err
	}

	similar := memory.Lookalikes(ctx, k, &db.Statement{
		Text:      d.Text,
		ProjectID: cmp.Or(here.ProjectID(), job.Root),
		Source:    db.Source{Cwd: job.Root},
	})
	if slices.ContainsFunc(similar, func(l memory.Lookalike) bool { return l.Relation == likeness.Duplicate }) {
		return nil, nil
	}

	err = k.WriteAt(ctx, job.Root, true, func(tx *db.Tx, here kernel.Workspace) error {
		s, err := memory.NewStatement(k, tx, d, here)
		if err != nil {
			return err
		}
		if repeat, err := memory.RepeatOf(&tx.Reader, &s); err != nil || repeat.Outcome != "" {
			return err
		}
		if s.ID, err = tx.NewID(db.KindProposal, "proposal"); err != nil {
			return err
		}

		s.Status = db.StatusPending
		s.Reason = cmp.Or(s.Reason, memory.NoReason)
		s.Source.Channel = agentName
		s.Source.ProposedBy = agentName
		s.Source.CreatedBy = cmp.Or(job.Agent, agentName)
		tx.Actor = agentName
		saved = &db.Proposal{Statement: s}
		return kernel.FirstError(tx.Put(saved), kernel.Audit(tx, "propose", saved, ""))
	})

	return saved, err
}

// logError notes what went wrong where nobody is watching. `doctor` shows it.
func logError(k *kernel.Kernel, err error) {
	if err != nil {
		kernel.LogHookError(k.Home(), kernel.HookError{Time: time.Now().UTC(), Event: agentName, Message: err.Error()})
	}
}
