package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/git/gitcmd"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/redact"
)

// DefaultRemoteBranch is one of our own, so that any repository can be a remote.
const DefaultRemoteBranch = "agent-kernel"

var errNoRemote = fault.Invalid("there is no remote: add one with `agent-kernel remote add URL`")

// SyncerOf returns the syncer of the remote with a name.
func SyncerOf(k *kernel.Kernel, name string) *Syncer {
	return &Syncer{Store: k.Store, Name: name, Cache: filepath.Join(k.Home(), "remotes", name+".git")}
}

// lockRemotes keeps two processes from syncing, or changing the remotes, at once.
func lockRemotes(ctx context.Context, k *kernel.Kernel) (unlock func(), err error) {
	if k.Store.ReadOnly() {
		return nil, fmt.Errorf("%w: run this outside the sandbox", db.ErrReadOnly)
	}

	lock := flock.New(filepath.Join(k.Home(), "remotes.lock"), flock.SetPermissions(0o600))
	waiting, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()

	if _, err := lock.TryLockContext(waiting, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("another sync is still at work, so try again later: %w", err)
	}
	return func() { lock.Close() }, nil
}

// changeRemotes saves the list of remotes as change leaves it, and notes the action on r in the audit table.
func changeRemotes(
	ctx context.Context,
	k *kernel.Kernel,
	action string,
	r *Remote,
	change func(*db.Tx, []Remote) ([]Remote, error),
) error {
	unlock, err := lockRemotes(ctx, k)
	if err != nil {
		return err
	}
	defer unlock()

	return k.Write(ctx, func(tx *db.Tx) error {
		remotes, err := List(&tx.Reader)
		if err != nil {
			return err
		}
		if remotes, err = change(tx, remotes); err != nil {
			return err
		}

		if err := Save(tx, remotes); err != nil {
			return err
		}
		return tx.Audit(db.Decision{Action: action, RecordID: r.Name, Detail: r.URL})
	})
}

// Add saves a remote. It needs no network. Its project is an id, a name or a folder.
func Add(ctx context.Context, k *kernel.Kernel, r Remote) (Remote, error) {
	r.Name = cmp.Or(r.Name, "origin")
	r.Branch = cmp.Or(r.Branch, DefaultRemoteBranch)
	r.URL = strings.TrimSpace(r.URL)
	if _, secrets := redact.Storable(r.URL); len(secrets) > 0 {
		return r, fault.Invalid("the URL holds a password or a token: " +
			"leave that to git's credential helper, or use SSH")
	}
	if r.URL == "" || r.URL[0] == '-' || strings.ContainsAny(r.URL, "\n\x00") {
		return r, fault.Invalidf("%q is no git URL", r.URL)
	}
	if err := gitcmd.Command(ctx, k.Home(), "check-ref-format", "refs/heads/"+r.Branch).Run(); err != nil {
		return r, fault.Invalidf("git does not take %q as the name of a branch", r.Branch)
	}

	if err := kernel.CheckID("remote's name", r.Name); err != nil {
		return r, err
	}

	// As for git, a colon before any slash makes it a host.
	if first, _, _ := strings.Cut(r.URL, "/"); !strings.Contains(first, ":") {
		r.URL = k.Options.Absolute(r.URL)
	}

	if given := r.Project; given != "" {
		err := k.WriteFor(ctx, given, true, func(_ *db.Tx, here kernel.Workspace) error {
			r.Project = here.ProjectID()
			return nil
		})
		if err != nil {
			return r, err
		}
		if r.Project == "" {
			return r, fault.Invalidf("%q is neither a folder nor a project: "+
				"`agent-kernel project list` shows the projects", given)
		}
	}

	err := changeRemotes(ctx, k, "remote-add", &r, func(_ *db.Tx, remotes []Remote) ([]Remote, error) {
		for _, other := range remotes {
			switch {
			case other.Name == r.Name && other.URL == r.URL && other.Branch == r.Branch &&
				other.Project == r.Project && other.Episodes == r.Episodes:
				r = other
				return remotes, nil
			case strings.EqualFold(other.Name, r.Name):
				return nil, fault.Invalidf("there is another remote called %s: choose another name, or remove it first",
					other.Name)
			case other.URL == r.URL && other.Branch == r.Branch:
				return nil, fault.Invalidf("the remote %s uses that branch already: choose another with --branch",
					other.Name)
			case other.Project == r.Project:
				return nil, fault.Invalidf("the remote %s carries these records already, "+
					"and a record travels by only one: remove it, or narrow this one with --project", other.Name)
			}
		}
		return append(remotes, r), nil
	})

	return r, err
}

// Remove forgets a remote. The records stay, here and there. Those of a project's own remote then travel by none.
func Remove(ctx context.Context, k *kernel.Kernel, name string) (removed Remote, err error) {
	err = changeRemotes(ctx, k, "remote-remove", &removed, func(tx *db.Tx, remotes []Remote) ([]Remote, error) {
		chosen, err := chooseRemotes(remotes, name)
		if err != nil {
			return nil, err
		}

		removed = chosen[0]
		if removed.Project != "" {
			if err := keepSeparate(tx, removed.Project); err != nil {
				return nil, err
			}
		}
		if err := os.RemoveAll(SyncerOf(k, name).Cache); err != nil {
			return nil, err
		}
		return slices.DeleteFunc(remotes, func(r Remote) bool { return r.Name == name }), nil
	})
	return removed, err
}

// chooseRemotes returns the one that is named, or else all, by name.
func chooseRemotes(remotes []Remote, name string) ([]Remote, error) {
	chosen := slices.DeleteFunc(slices.Clone(remotes), func(r Remote) bool { return name != "" && r.Name != name })
	if len(remotes) == 0 {
		return nil, errNoRemote
	}
	if len(chosen) == 0 {
		return nil, fault.Invalidf("there is no remote %q: `agent-kernel remote status` lists them", name)
	}
	slices.SortFunc(chosen, func(a, b Remote) int { return cmp.Compare(a.Name, b.Name) })
	return chosen, nil
}

// SyncResult is what a sync of one remote did, and why it stopped if it did.
type SyncResult struct {
	Report
	Error string `json:"error,omitempty"`
}

// SyncAll syncs one remote, or all. One that fails does not keep the others from it.
func SyncAll(ctx context.Context, k *kernel.Kernel, name string, how SyncOptions) (results []SyncResult, err error) {
	unlock, err := lockRemotes(ctx, k)
	if err != nil {
		return nil, err
	}
	defer unlock()

	remotes, err := kernel.View(ctx, k, List)
	if err == nil {
		remotes, err = chooseRemotes(remotes, name)
	}

	for _, r := range remotes {
		syncer := SyncerOf(k, r.Name)
		syncer.SyncOptions = how
		report, syncErr := syncer.Sync(ctx)

		if len(report.Purged) > 0 && !how.DryRun {
			syncErr = errors.Join(syncErr, finishPurges(ctx, k, report.Purged))
		}

		result := SyncResult{Report: report}
		if syncErr != nil {
			result.Error = syncErr.Error()
		}
		results = append(results, result)
	}

	return results, err
}

// finishPurges erases what a sync has purged from the sessions that quote it, and from the store's files.
// Every step runs even if an earlier one fails, so that as little as possible stays.
func finishPurges(ctx context.Context, k *kernel.Kernel, purged []db.Revision) error {
	foldErr := session.FoldJournals(ctx, k, failure.SaveWaiting)
	quotesErr := k.Write(ctx, func(tx *db.Tx) error {
		_, err := session.PurgeQuotes(tx, purged)
		return err
	})
	wipeErr := session.WipePurged(ctx, k)
	return errors.Join(foldErr, quotesErr, wipeErr)
}

// Status is a remote, and what has changed here since its last sync. Unsent is nil if only a sync can tell.
type Status struct {
	Remote
	Unsent *Counts `json:"unsent"`
}

// Statuses describes one remote, or all, without the network.
func Statuses(ctx context.Context, k *kernel.Kernel, name string) ([]Status, error) {
	statuses := []Status{}
	remotes, err := kernel.View(ctx, k, List)
	if err == nil && (name != "" || len(remotes) > 0) {
		remotes, err = chooseRemotes(remotes, name)
	}

	for _, r := range remotes {
		unsent, unsentErr := SyncerOf(k, r.Name).Unsent(ctx)
		statuses = append(statuses, Status{r, unsent})
		err = cmp.Or(err, unsentErr)
	}
	return statuses, err
}
