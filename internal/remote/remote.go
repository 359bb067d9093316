package remote

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"agent-kernel/db"
)

// Remote is a branch that records travel through.
type Remote struct {
	Name   string `json:"name"`
	URL    string `json:"url"`
	Branch string `json:"branch"`
	// Project, if set, is the only project whose records travel. Otherwise all do that no other remote carries.
	Project  string `json:"project,omitempty"`
	Episodes bool   `json:"episodes"`

	SyncedAt db.Time `json:"syncedAt"`
	// Base is the last commit that was merged or is known to have been pushed, and Sent the commits made on top of it
	// since.
	Base string   `json:"-"`
	Sent []string `json:"-"`
	// Writer is the random name that this store signs its commits with.
	Writer string `json:"-"`
}

// stored is a Remote with all its fields, as the store keeps it.
type stored struct {
	Remote
	Base   string   `json:"base"`
	Sent   []string `json:"sent"`
	Writer string   `json:"writer"`
}

const setting = "remotes"

// List returns the remotes of a store.
func List(r *db.Reader) ([]Remote, error) {
	var all []stored
	value, err := r.Setting(setting)
	if err == nil && value != "" {
		err = json.Unmarshal([]byte(value), &all)
	}

	var remotes []Remote
	for _, s := range all {
		s.Remote.Base = s.Base
		s.Remote.Sent = s.Sent
		s.Remote.Writer = s.Writer
		if err == nil && s.Project != "" {
			var current string
			current, err = r.CurrentProjectID(s.Project) // it may have been renamed
			s.Project = cmp.Or(current, s.Project)
		}
		remotes = append(remotes, s.Remote)
	}

	return remotes, err
}

// Save replaces the remotes of a store.
func Save(tx *db.Tx, remotes []Remote) error {
	var all []stored
	for _, r := range remotes {
		all = append(all, stored{r, r.Base, r.Sent, cmp.Or(r.Writer, rand.Text())})
	}
	return tx.SetSetting(setting, encoded(all))
}

// Counts says what happened to the records on one side.
type Counts struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Deleted int `json:"deleted"`
}

// Total adds them up.
func (c Counts) Total() int { return c.Added + c.Changed + c.Deleted }

// Conflict is a record that was changed in two ways that cannot both hold.
type Conflict struct {
	Kind db.Kind `json:"kind"`
	ID   string  `json:"id"`
	// KeptAs is the record that holds this machine's version, if that is another.
	KeptAs  string `json:"keptAs,omitempty"`
	Outcome string `json:"outcome"`
}

// Report is what a sync did.
type Report struct {
	Remote    string     `json:"remote"`
	Received  Counts     `json:"received"`
	Sent      Counts     `json:"sent"`
	Conflicts []Conflict `json:"conflicts"`
	// Warnings name the files that were left alone, and why.
	Warnings []string `json:"warnings"`
	// Purged has the versions that were erased from the tables. They leave the store's files only when those are
	// compacted.
	Purged []db.Revision `json:"-"`
}

// Syncer syncs one remote of a store. Only one may be at work on a store at a time.
type Syncer struct {
	Store *db.Store
	Name  string
	// Cache is the folder of the local copy of the branch. It can be deleted at any time.
	Cache string
	SyncOptions

	// reached is called between the steps, so that tests can interrupt there or let another machine in.
	reached func(step string) error
}

// SyncOptions says how a sync is run.
type SyncOptions struct {
	// DryRun fetches and reports, and changes neither the store nor the branch.
	DryRun bool
	// MayAskForLogin lets git ask for a name and a password on the terminal.
	MayAskForLogin bool
}

// maxRounds bounds how often a sync starts again because another machine pushed first.
const maxRounds = 8

// Sync brings the store and the branch level. The report holds also beside an error, since what was received stays.
func (s *Syncer) Sync(ctx context.Context) (Report, error) {
	report := Report{Remote: s.Name, Conflicts: []Conflict{}, Warnings: []string{}}
	var remote Remote
	err := s.Store.View(ctx, func(r *db.Reader) error {
		scope, err := scopeOf(r, s.Name)
		if err == nil {
			remote = scope.Remote
		}
		return err
	})
	if err != nil {
		return report, err
	}

	repo := &repository{ctx: ctx, dir: s.Cache, remote: remote, mayAskForLogin: s.MayAskForLogin}
	defer repo.close()

	var refusedOn *string
	for range maxRounds {
		tip, history, fetchErr := repo.fetch()
		if fetchErr != nil {
			return report, fetchErr
		}
		if refusedOn != nil && *refusedOn == tip {
			return report, err // nobody else got in between, so the push itself is at fault
		}

		err = s.round(ctx, repo, tip, history, &report)
		if !errors.Is(err, errNotPushed) {
			return report, err
		}
		refusedOn = &tip
	}

	return report, fmt.Errorf("other machines kept pushing first, so run this again: %w", err)
}

// round merges the branch as it is at tip into the store, and then sends what still differs.
func (s *Syncer) round(ctx context.Context, repo *repository, tip string, history []string, report *Report) error {
	files, err := repo.files(tip)
	if err != nil {
		return err
	}
	if err := checkFormat(repo, files); err != nil {
		return err
	}

	var received Report
	err = s.change(ctx, func(tx *db.Tx, scope *scope) error {
		received = *report // a dry run may start again
		if !s.DryRun {
			tx.Manner = db.CommitSoFar
		}

		base := scope.baseIn(history)
		if base == "" && scope.Base != "" {
			received.Warnings = append(received.Warnings,
				"the branch's history was replaced, so both sides were merged as at a first sync")
		}

		rewound, err := repo.signedSince(base, tip, scope.Writer)
		if err != nil {
			return err
		}
		if rewound {
			scope.Writer = rand.Text() // the store that this was copied from may still be in use
		}
		if rewound && base != "" {
			received.Warnings = append(received.Warnings,
				"this store was restored or copied, so where both sides have counted an error the higher count stays")
		}

		m := &merger{tx: tx, scope: scope, repo: repo, report: &received, rewound: rewound}
		if err := m.receive(base, files); err != nil {
			return err
		}

		repo.remote.Writer = scope.Writer
		if s.DryRun {
			received.Sent, err = scope.unsent(&tx.Reader, repo, files, nil)
			return err
		}

		// A push that was given up on can still arrive, for as long as the tip has not moved.
		if tip != scope.Base {
			scope.Sent = nil
		}
		scope.Base = tip
		return nil
	})
	if err != nil {
		return err
	}

	*report = received
	if s.DryRun {
		return nil
	}
	if err := s.reach("merged"); err != nil {
		return err
	}
	return s.send(ctx, repo, tip, files, report)
}

// send commits what differs from the branch's files, and pushes that.
func (s *Syncer) send(ctx context.Context, repo *repository, tip string, files tree, report *Report) error {
	var counts Counts
	commit, err := repo.commit(tip, func(put func(path string, content []byte) error) error {
		return s.Store.View(ctx, func(r *db.Reader) error {
			scope, err := scopeOf(r, s.Name)
			if err == nil {
				counts, err = scope.unsent(r, repo, files, put)
			}
			if err == nil && counts.Total() > 0 && files[formatFile] == "" {
				err = put(formatFile, []byte(formatText))
			}
			return err
		})
	})
	if err != nil {
		return err
	}

	if commit != tip {
		if err := s.noteAndPush(ctx, repo, commit); err != nil {
			return err
		}
		report.Sent = counts
		if err := s.reach("pushed"); err != nil {
			return err
		}
	}

	return s.change(ctx, func(tx *db.Tx, scope *scope) error {
		scope.SyncedAt = tx.Now()
		if commit != tip {
			scope.Base = commit
			scope.Sent = nil
		}
		return nil
	})
}

// noteAndPush notes a commit first, so that after an interruption the next sync knows it if it did arrive.
func (s *Syncer) noteAndPush(ctx context.Context, repo *repository, commit string) error {
	err := s.change(ctx, func(_ *db.Tx, scope *scope) error {
		scope.Sent = append(scope.Sent, commit)
		return nil
	})
	if err != nil {
		return err
	}

	if err := s.reach("noted"); err != nil {
		return err
	}
	return repo.push(commit)
}

func (s *Syncer) reach(step string) error {
	if s.reached == nil {
		return nil
	}
	return s.reached(step)
}

// change runs one transaction, and saves with it what work makes of the remote's state.
func (s *Syncer) change(ctx context.Context, work func(*db.Tx, *scope) error) error {
	update := s.Store.Update
	if s.DryRun {
		update = s.Store.Rehearse
	}

	return update(ctx, func(tx *db.Tx) error {
		tx.Actor = "remote " + s.Name
		scope, err := scopeOf(&tx.Reader, s.Name)
		if err == nil {
			err = work(tx, scope)
		}
		if err != nil {
			return err
		}
		return Save(tx, append(scope.others, scope.Remote))
	})
}

// baseIn returns the newest commit of a history whose content the store has held, or "".
func (r Remote) baseIn(history []string) string {
	for _, commit := range history {
		if commit == r.Base || slices.Contains(r.Sent, commit) {
			return commit
		}
	}
	return ""
}

// Unsent counts what has changed here since the last sync, without the network. It is nil if the cache cannot tell.
func (s *Syncer) Unsent(ctx context.Context) (counts *Counts, err error) {
	err = s.Store.View(ctx, func(r *db.Reader) error {
		scope, err := scopeOf(r, s.Name)
		if err != nil {
			return err
		}

		repo := &repository{ctx: ctx, dir: s.Cache}
		defer repo.close()

		if files, err := repo.files(scope.Base); err == nil {
			if found, err := scope.unsent(r, repo, files, nil); err == nil {
				counts = &found
			}
		}
		return nil
	})
	return counts, err
}
