package kernel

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
	"agent-kernel/internal/capture"
	"agent-kernel/internal/gitcmd"
	"agent-kernel/internal/journal"
	"agent-kernel/internal/likeness"
	"agent-kernel/internal/worktree"
)

// This file is the `capture` command. It says harvest, because to capture is here to save a failure.

const (
	// harvestSetting is in the store and nowhere else, so that no repository can name the command.
	harvestSetting = "capture"
	harvester      = "capture"
	// DefaultHarvestSeconds is how long the command may take.
	DefaultHarvestSeconds, maxHarvestSeconds = 120, 3600
	// A later session tries this many waiting diffs again, and each at most maxHarvestAttempts times.
	maxHarvestRetries, maxHarvestAttempts = 2, 3
)

var errHarvestOff = errors.New("capture is off: turn it on with `agent-kernel capture enable --command COMMAND`")

func harvestJobs(home string) string { return filepath.Join(home, "journal", "capture-waiting") }

// harvestJob is a diff that waits for a usable answer. It is free of secrets.
type harvestJob struct {
	Root, Diff string
	// Agent made the changes. It is empty for a run by hand.
	Agent    string
	Attempts int
}

// HarvestStatus is the setting, and what went wrong of late.
type HarvestStatus struct {
	Enabled bool `json:"enabled"`
	capture.Command
	// Waiting counts the diffs that have had no usable answer.
	Waiting int         `json:"waiting"`
	Errors  []HookError `json:"errors"`
}

func readHarvestCommand(r *db.Reader) (c capture.Command, err error) {
	value, err := r.Setting(harvestSetting)
	if err == nil && value != "" {
		err = json.Unmarshal([]byte(value), &c)
	}
	return c, err
}

// HarvestStatus says whether sessions are captured.
func (k *Kernel) HarvestStatus(ctx context.Context) (HarvestStatus, error) {
	c, err := view(ctx, k, readHarvestCommand)
	logged := slices.DeleteFunc(RecentHookErrors(k.Home(), k.options.now().AddDate(0, 0, -7)), func(e HookError) bool { return e.Event != harvester })
	return HarvestStatus{c.Line != "", c, len(journal.List(harvestJobs(k.Home()))), append([]HookError{}, lastOf(logged, 5)...)}, err
}

// EnableHarvest sets the command that reads each session's changes.
func (k *Kernel) EnableHarvest(ctx context.Context, c capture.Command) (HarvestStatus, error) {
	c.TimeoutSeconds = cmp.Or(c.TimeoutSeconds, DefaultHarvestSeconds)
	switch _, secrets := clean(c.Line); {
	case strings.TrimSpace(c.Line) == "":
		return HarvestStatus{}, errors.New("the command is empty: give one with --command, such as 'claude -p --model haiku'")
	case len(secrets) > 0:
		return HarvestStatus{}, errors.New("the command holds a secret, which is never stored: let it read a variable or a file instead")
	case c.TimeoutSeconds > maxHarvestSeconds:
		return HarvestStatus{}, fmt.Errorf("the time-out is %d s, and the limit is %d", c.TimeoutSeconds, maxHarvestSeconds)
	}
	encoded, _ := json.Marshal(c) // a string and a number always encode
	return k.setHarvest(ctx, "enable-capture", string(encoded))
}

// DisableHarvest stops capturing, also for the sessions that are under way. Diffs that wait stay.
func (k *Kernel) DisableHarvest(ctx context.Context) (HarvestStatus, error) {
	k.sweepBaselines(ctx, 0)
	return k.setHarvest(ctx, "disable-capture", "")
}

func (k *Kernel) setHarvest(ctx context.Context, action, value string) (HarvestStatus, error) {
	if err := k.write(ctx, func(tx *db.Tx) error {
		return firstError(tx.SetSetting(harvestSetting, value), audit(tx, action, &db.Config{ID: harvestSetting}, value))
	}); err != nil {
		return HarvestStatus{}, err
	}
	return k.HarvestStatus(ctx)
}

// Harvest is what came of one or more diffs.
type Harvest struct {
	Diffs     int            `json:"diffs"`
	Proposals []*db.Proposal `json:"proposals"`
	// Repeats counts the items that were known already, and Invalid says why others were left out.
	Repeats int      `json:"repeats"`
	Invalid []string `json:"invalid"`
}

func newHarvest() Harvest { return Harvest{Proposals: []*db.Proposal{}, Invalid: []string{}} }

// HarvestDiff returns the working folder's changes since a commit, by default the last, as the command would get them.
func (k *Kernel) HarvestDiff(ctx context.Context, since string) (string, error) {
	s := siteOf(k.options.Dir)
	if !s.git {
		return "", fmt.Errorf("%s is in no git checkout: run this in the project", s.dir)
	}
	now, err := k.snapshotOfWork(ctx, "")
	if err != nil {
		return "", err
	}
	before := &worktree.Snapshot{Head: now.Head}
	if since != "" {
		commit, err := gitcmd.Output(gitcmd.Command(ctx, s.checkout.Root, "rev-parse", "--verify", "--quiet", "--end-of-options", since+"^{commit}"))
		if before.Head = strings.TrimSpace(commit); err != nil {
			return "", fmt.Errorf("%q is no commit here: give a branch, a tag or an id", since)
		}
	}
	now.Mask(k.secretsIn(s.dir))
	changes, err := worktree.Compare(ctx, s.checkout.Root, before, now)
	return capture.Diff(changes), err
}

// HarvestChanges captures what HarvestDiff returns. It keeps nothing if that fails, since git still has it all.
func (k *Kernel) HarvestChanges(ctx context.Context, since string) (Harvest, error) {
	result := newHarvest()
	command, err := k.harvestCommand(ctx)
	if err != nil {
		return result, err
	}
	diff, err := k.HarvestDiff(ctx, since)
	if err == nil && diff != "" {
		err = k.harvest(ctx, command, harvestJob{Root: siteOf(k.options.Dir).checkout.Root, Diff: diff}, &result)
	}
	return result, err
}

func (k *Kernel) harvestCommand(ctx context.Context) (capture.Command, error) {
	command, err := view(ctx, k, readHarvestCommand)
	if err == nil && command.Line == "" {
		err = errHarvestOff
	} else if capture.Running() {
		err = errors.New("capture cannot be run by its own command")
	}
	return command, err
}

// RetryHarvest gives every waiting diff to the command again, or with discard drops them.
func (k *Kernel) RetryHarvest(ctx context.Context, discard bool) (Harvest, error) {
	result := newHarvest()
	command, err := k.harvestCommand(ctx)
	if err != nil && !discard {
		return result, err
	}
	var errs []error
	for _, waiting := range journal.List(harvestJobs(k.Home())) {
		errs = append(errs, withJob(ctx, waiting.Dir, func(job harvestJob) error {
			if discard {
				result.Diffs++
				return nil
			}
			return k.harvest(ctx, command, job, &result)
		}))
	}
	return result, errors.Join(errs...)
}

// errNotTried leaves a job as it is.
var errNotTried = errors.New("not tried")

// withJob runs work on a waiting diff, which goes only if that succeeds. One that another process has is skipped.
func withJob(ctx context.Context, dir string, work func(harvestJob) error) error {
	j, err := journal.Open[harvestJob](ctx, dir, 0)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	} else if err != nil {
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

// harvest asks about one diff, and proposes what is new.
func (k *Kernel) harvest(ctx context.Context, command capture.Command, job harvestJob, result *Harvest) error {
	here, err := k.workspaceAt(ctx, job.Root)
	if err != nil {
		return err
	} else if !isFolder(job.Root) {
		return errors.New("the checkout is gone")
	}
	k.following(ctx, here)
	// The marker keeps the command's own conversation out of the episodes.
	answer, err := command.Ask(ctx, ExclusionMarker+"\n"+capture.Prompt(job.Diff))
	if err != nil {
		return err
	}
	items, faults, err := capture.Parse(answer)
	if err != nil {
		return err
	}
	usable := 0
	for _, it := range items {
		d := Draft{Text: it.Text, Reason: it.Reason, Type: it.Type.MemoryType(), Scope: db.ScopeProject, Tags: []string{string(it.Type)},
			Files: slices.DeleteFunc(it.Files, func(name string) bool { return !exists(filepath.Join(job.Root, name)) })}
		if err := firstError(k.checkDraft(&d, MaxProposalText), needText(d.Text, MinProposalText)); err != nil {
			faults = append(faults, err.Error())
			continue
		}
		usable++
		if proposal, err := k.proposeHarvested(ctx, d, job); err != nil {
			return err
		} else if proposal == nil {
			result.Repeats++
		} else {
			result.Proposals = append(result.Proposals, proposal)
		}
	}
	if usable == 0 && len(faults) > 0 {
		return errors.New("no item of the answer is valid: " + strings.Join(faults, "; "))
	}
	result.Diffs, result.Invalid = result.Diffs+1, append(result.Invalid, faults...)
	return nil
}

// proposeHarvested saves a proposal that no mode approves. It returns nil for one that repeats what is known.
func (k *Kernel) proposeHarvested(ctx context.Context, d Draft, job harvestJob) (saved *db.Proposal, err error) {
	here, err := k.workspaceAt(ctx, job.Root)
	if err != nil {
		return nil, err
	}
	similar := k.lookalikes(ctx, &db.Statement{Text: d.Text, ProjectID: cmp.Or(here.ProjectID(), job.Root), Source: db.Source{Cwd: job.Root}})
	if slices.ContainsFunc(similar, func(l Lookalike) bool { return l.Relation == likeness.Duplicate }) {
		return nil, nil
	}
	err = k.writeAt(ctx, job.Root, true, func(tx *db.Tx, here Workspace) error {
		s, err := k.newStatement(tx, d, here)
		if err != nil {
			return err
		}
		if repeat, err := repeatOf(&tx.Reader, &s); err != nil || repeat.Outcome != "" {
			return err
		}
		if s.ID, err = tx.NewID(db.KindProposal, "proposal"); err != nil {
			return err
		}
		s.Status, s.Reason = db.StatusPending, cmp.Or(s.Reason, noReason)
		s.Source.Channel, s.Source.ProposedBy, s.Source.CreatedBy = harvester, harvester, cmp.Or(job.Agent, harvester)
		tx.Actor, saved = harvester, &db.Proposal{Statement: s}
		return firstError(tx.Put(saved), audit(tx, "propose", saved, ""))
	})
	return saved, err
}

// logHarvest notes what went wrong where nobody is watching. `doctor` shows it.
func (k *Kernel) logHarvest(err error) {
	if err != nil {
		LogHookError(k.Home(), HookError{Time: time.Now().UTC(), Event: harvester, Message: err.Error()})
	}
}
