package cli

import (
	"errors"

	urfave "github.com/urfave/cli/v2"

	"agent-kernel/db"
	"agent-kernel/internal/backup"
	"agent-kernel/internal/kernel"
	"agent-kernel/search/vectors"
)

func reindexCommand() *command {
	return &command{
		name: "reindex", summary: "Rebuild the search indexes from the records",
		about: "The indexes keep themselves up to date, and searches are right without them. " +
			"Run this when `doctor` says so.",
		examples:         []string{"reindex"},
		flags:            []urfave.Flag{&urfave.BoolFlag{Name: "refresh", Hidden: true}},
		skipsIndexUpkeep: true,
		run:              reindex,
	}
}

func reindex(c *call) error {
	if c.flags.Bool("refresh") {
		return refreshIndex(c)
	}
	return use(c, func(k *kernel.Kernel) (kernel.IndexState, error) {
		bar := c.progress("Indexing")
		defer bar.finish()
		return k.Reindex(c.ctx, bar.report)
	}, func(state kernel.IndexState) { c.printf("Rebuilt the search index: documents=%d\n", state.Documents) })
}

// refreshIndex is the background process, which also makes the automatic backup of a large store.
// Its store may have been deleted since it was started, and must stay so.
func refreshIndex(c *call) error {
	home, err := storeHome()
	if err != nil {
		return err
	}

	k, err := kernel.Open(c.ctx, kernel.Options{Home: home, Dir: home, Index: c.options.Index, LoadModel: c.options.LoadModel})
	if errors.Is(err, db.ErrNeedsUpgrade) {
		return nil
	}
	if err != nil {
		return err
	}
	defer k.Close()

	refreshErr := k.RefreshIndex(c.ctx, nil)
	backup.BackUpIfDue(c.ctx, k)

	// This comes last, since it can take many minutes.
	err = k.Vectors.CatchUp(c.ctx, vectors.InBackground, nil)
	if errors.Is(err, vectors.ErrOff) {
		return refreshErr
	}
	return errors.Join(refreshErr, err)
}
