package kernel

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
	"agent-kernel/internal/gitcmd"
	"agent-kernel/internal/remote"
)

// DefaultRemoteBranch is one of our own, so that any repository can be a remote.
const DefaultRemoteBranch = "agent-kernel"

var errNoRemote = errors.New("there is no remote: add one with `agent-kernel remote add URL`")

func (k *Kernel) syncer(name string) *remote.Syncer {
	return &remote.Syncer{Store: k.store, Name: name, Cache: filepath.Join(k.Home(), "remotes", name+".git")}
}

// lockRemotes keeps two processes from syncing, or changing the remotes, at once.
func (k *Kernel) lockRemotes(ctx context.Context) (unlock func(), err error) {
	if k.store.ReadOnly() {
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

func (k *Kernel) changeRemotes(ctx context.Context, action string, r *remote.Remote, change func(*db.Tx, []remote.Remote) ([]remote.Remote, error)) error {
	unlock, err := k.lockRemotes(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return k.write(ctx, func(tx *db.Tx) error {
		remotes, err := remote.List(&tx.Reader)
		if err == nil {
			remotes, err = change(tx, remotes)
		}
		if err != nil {
			return err
		}
		return firstError(remote.Save(tx, remotes), tx.Audit(db.Decision{Action: action, RecordID: r.Name, Detail: r.URL}))
	})
}

// AddRemote saves a remote. It needs no network. Its project is an id, a name or a folder.
func (k *Kernel) AddRemote(ctx context.Context, r remote.Remote) (remote.Remote, error) {
	r.Name, r.Branch, r.URL = cmp.Or(r.Name, "origin"), cmp.Or(r.Branch, DefaultRemoteBranch), strings.TrimSpace(r.URL)
	if _, secrets := clean(r.URL); len(secrets) > 0 {
		return r, errors.New("the URL holds a password or a token: leave that to git's credential helper, or use SSH")
	} else if r.URL == "" || r.URL[0] == '-' || strings.ContainsAny(r.URL, "\n\x00") {
		return r, fmt.Errorf("%q is no git URL", r.URL)
	} else if gitcmd.Command(ctx, k.Home(), "check-ref-format", "refs/heads/"+r.Branch).Run() != nil {
		return r, fmt.Errorf("git does not take %q as the name of a branch", r.Branch)
	} else if err := checkID("remote's name", r.Name); err != nil {
		return r, err
	}
	// As for git, a colon before any slash makes it a host.
	if first, _, _ := strings.Cut(r.URL, "/"); !strings.Contains(first, ":") {
		r.URL = k.options.absolute(r.URL)
	}
	if given := r.Project; given != "" {
		err := k.writeFor(ctx, given, true, func(_ *db.Tx, here Workspace) error { r.Project = here.ProjectID(); return nil })
		if err != nil || r.Project == "" {
			return r, cmp.Or(err, fmt.Errorf("%q is neither a folder nor a project: `agent-kernel project list` shows the projects", given))
		}
	}
	err := k.changeRemotes(ctx, "remote-add", &r, func(_ *db.Tx, remotes []remote.Remote) ([]remote.Remote, error) {
		for _, other := range remotes {
			switch {
			case other.Name == r.Name && other.URL == r.URL && other.Branch == r.Branch && other.Project == r.Project && other.Episodes == r.Episodes:
				r = other
				return remotes, nil
			case strings.EqualFold(other.Name, r.Name):
				return nil, fmt.Errorf("there is another remote called %s: choose another name, or remove it first", other.Name)
			case other.URL == r.URL && other.Branch == r.Branch:
				return nil, fmt.Errorf("the remote %s uses that branch already: choose another with --branch", other.Name)
			case other.Project == r.Project:
				return nil, fmt.Errorf("the remote %s carries these records already, and a record travels by only one: remove it, or narrow this one with --project", other.Name)
			}
		}
		return append(remotes, r), nil
	})
	return r, err
}

// RemoveRemote forgets a remote. The records stay, here and there. Those of a project's own remote then travel by none.
func (k *Kernel) RemoveRemote(ctx context.Context, name string) (removed remote.Remote, err error) {
	err = k.changeRemotes(ctx, "remote-remove", &removed, func(tx *db.Tx, remotes []remote.Remote) ([]remote.Remote, error) {
		chosen, err := chooseRemotes(remotes, name)
		if err != nil {
			return nil, err
		}
		removed = chosen[0]
		if removed.Project != "" {
			if err := remote.KeepSeparate(tx, removed.Project); err != nil {
				return nil, err
			}
		}
		return slices.DeleteFunc(remotes, func(r remote.Remote) bool { return r.Name == name }), os.RemoveAll(k.syncer(name).Cache)
	})
	return removed, err
}

// chooseRemotes returns the one that is named, or else all, by name.
func chooseRemotes(remotes []remote.Remote, name string) ([]remote.Remote, error) {
	chosen := slices.DeleteFunc(slices.Clone(remotes), func(r remote.Remote) bool { return name != "" && r.Name != name })
	if len(remotes) == 0 {
		return nil, errNoRemote
	} else if len(chosen) == 0 {
		return nil, fmt.Errorf("there is no remote %q: `agent-kernel remote status` lists them", name)
	}
	slices.SortFunc(chosen, func(a, b remote.Remote) int { return cmp.Compare(a.Name, b.Name) })
	return chosen, nil
}

// RemoteSync is what a sync of one remote did, and why it stopped if it did.
type RemoteSync struct {
	remote.Report
	Error string `json:"error,omitempty"`
}

// SyncRemotes syncs one remote, or all. One that fails does not keep the others from it.
func (k *Kernel) SyncRemotes(ctx context.Context, name string, dryRun bool) (results []RemoteSync, err error) {
	unlock, err := k.lockRemotes(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	remotes, err := view(ctx, k, remote.List)
	if err == nil {
		remotes, err = chooseRemotes(remotes, name)
	}
	for _, r := range remotes {
		syncer := k.syncer(r.Name)
		syncer.DryRun = dryRun
		report, failure := syncer.Sync(ctx)
		if len(report.Purged) > 0 && !dryRun {
			purge := func(tx *db.Tx) error {
				_, err := purgeQuotes(tx, report.Purged)
				return err
			}
			failure = errors.Join(failure, k.foldJournals(ctx, captureUnsaved), k.write(ctx, purge), k.wipePurged(ctx))
		}
		results = append(results, RemoteSync{report, strings.Join(messages(failure), "")})
	}
	return results, err
}

// RemoteStatus is a remote, and what has changed here since its last sync. Unsent is nil if only a sync can tell.
type RemoteStatus struct {
	remote.Remote
	Unsent *remote.Counts `json:"unsent"`
}

// RemoteStatuses describes one remote, or all, without the network.
func (k *Kernel) RemoteStatuses(ctx context.Context, name string) ([]RemoteStatus, error) {
	statuses := []RemoteStatus{}
	remotes, err := view(ctx, k, remote.List)
	if err == nil && (name != "" || len(remotes) > 0) {
		remotes, err = chooseRemotes(remotes, name)
	}
	for _, r := range remotes {
		unsent, failure := k.syncer(r.Name).Unsent(ctx)
		statuses, err = append(statuses, RemoteStatus{r, unsent}), cmp.Or(err, failure)
	}
	return statuses, err
}
