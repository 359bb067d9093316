package setup

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/fault"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/remote"
	"agent-kernel/internal/session"
)

// Split is a checkout that has become a project of its own.
type Split struct {
	kernel.ProjectInfo
	// From is the id of the project that it was part of.
	From string `json:"from"`
	// Moved counts the records that went with it, by kind.
	Moved map[db.Kind]int `json:"moved"`
}

// SplitProject makes a checkout, with its worktrees and the records that were saved from them, a project of its own.
// change.Project is its folder.
func SplitProject(ctx context.Context, k *kernel.Kernel, change kernel.ProjectChange) (split Split, err error) {
	if err := k.CheckProjectChange(&change); err != nil {
		return split, err
	}
	folder := k.Options.Absolute(cmp.Or(change.Project, "."))
	if !fspath.IsFolder(folder) {
		return split, fault.Invalidf("%s is no folder: name the checkout that should become a project of its own",
			folder)
	}

	leaving := kernel.CheckoutAt(folder)
	leaving.LearnRootCommit(ctx)

	// The sessions tell which checkout has met a lesson.
	if err := session.FoldJournals(ctx, k, failure.SaveWaiting); err != nil {
		return split, err
	}

	var id string
	var alreadySent []remote.Remote
	err = k.WriteAt(ctx, folder, false, func(tx *db.Tx, here kernel.Workspace) error {
		projects, err := kernel.ReadProjectRegistry(&tx.Reader)
		if err != nil {
			return err
		}
		old, row := projects.Known(leaving)
		if old == nil || len(projects.CheckoutsOf(old)) < 2 {
			return fault.Invalidf("%s shares its project with no other checkout, so there is nothing to split", folder)
		}

		own, err := separate(projects, tx, old, row, leaving, change)
		if err != nil {
			return err
		}
		id = own.ID
		split.From = old.ID

		split.Moved, err = tx.MoveRecords(old.ID, own, func(recorded string) bool { return holds(row, recorded) })
		if err != nil {
			return err
		}
		if alreadySent, err = remotesHolding(&tx.Reader, old, own); err != nil {
			return err
		}

		parted := partedProjects{old: old, own: own, leaving: row}
		if err := parted.shareLessons(tx); err != nil {
			return err
		}
		return kernel.Audit(tx, "split", old, own.ID)
	})
	if err != nil {
		return split, err
	}

	for _, r := range alreadySent {
		k.Notify(fmt.Sprintf("Some of the moved records were already sent to the remote %q (%s), and are still there.",
			r.Name, r.URL))
	}

	split.ProjectInfo, err = k.Project(ctx, id)
	return split, err
}

// remotesHolding returns the old project's remotes that were synced while it had some record that is now own's.
func remotesHolding(r *db.Reader, old, own *db.Project) ([]remote.Remote, error) {
	remotes, err := remote.List(r)
	if err != nil {
		return nil, err
	}

	team := audience.Audience{Circle: audience.Team}
	var holding []remote.Remote
	for _, candidate := range remotes {
		if candidate.Project != old.ID || candidate.SyncedAt == 0 {
			continue
		}

		wasSent := false
		for _, kind := range []db.Kind{db.KindMemory, db.KindLesson, db.KindEpisode} {
			err := r.Each(kind, db.Filter{Project: own.ID}, func(record db.Record) error {
				var created db.Time
				switch moved := record.(type) {
				case *db.Memory:
					created = moved.CreatedAt
				case *db.Lesson:
					created = moved.CreatedAt
				case *db.Episode:
					if !candidate.Episodes {
						return nil
					}
					created = moved.CreatedAt
				}

				wasSent = wasSent || (team.Allows(record) && created <= candidate.SyncedAt)
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
		if wasSent {
			holding = append(holding, candidate)
		}
	}
	return holding, nil
}

// separate makes the new project, gives it the checkout, and leaves nothing of that checkout on the old one.
func separate(
	projects *kernel.ProjectRegistry,
	tx *db.Tx,
	old *db.Project,
	row db.Checkout,
	leaving *kernel.Checkout,
	change kernel.ProjectChange,
) (*db.Project, error) {
	own, err := projects.Create(tx, leaving)
	if err != nil {
		return nil, err
	}
	own.Name = cmp.Or(change.Name, own.Name)
	// The old project may have this checkout's fingerprint, and other machines know it by that.
	own.Fingerprint = kernel.RandomHex(8)
	if err := tx.Put(own); err != nil {
		return nil, err
	}
	if change.ID != "" {
		if err := tx.SetProjectID(own.ID, change.ID); err != nil {
			return nil, err
		}
		own.ID = change.ID
	}

	row.ProjectID = own.ID
	if err := tx.PutCheckout(row); err != nil {
		return nil, err
	}

	if holds(row, old.Root) {
		staying := slices.DeleteFunc(projects.CheckoutsOf(old), func(c db.Checkout) bool { return c.Path == row.Path })
		old.Root = staying[0].Root
		old.Remote = kernel.CheckoutAt(old.Root).Remote()
		old.UpdatedAt = tx.Now()
		if err := tx.Put(old); err != nil {
			return nil, err
		}
	}

	// What its .agents/ folder says is read again, for the new project.
	mirrors, err := tx.Mirrors()
	if err != nil {
		return nil, err
	}
	for root := range mirrors {
		if !holds(row, root) {
			continue
		}
		if err := tx.PutMirror(root, db.Mirror{}); err != nil {
			return nil, err
		}
	}
	return own, nil
}

// holds reports whether a recorded folder lies in a checkout or in one of its worktrees.
func holds(checkout db.Checkout, folder string) bool {
	if !fspath.IsFolder(folder) {
		return fspath.Within(checkout.Root, folder)
	}

	there := kernel.CheckoutAt(folder)
	if there.HasGit {
		return there.Repository.CommonDir == checkout.Path
	}
	return fspath.Within(checkout.Root, there.Dir)
}
