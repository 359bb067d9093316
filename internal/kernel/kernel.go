// Package kernel holds the use cases. The command line and every other front
// end call these, so they cannot disagree.
package kernel

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/markdown"
	"agent-kernel/search"
)

// Options is what a front end and its main package supply.
type Options struct {
	// Home holds the store. Dir is the folder that the user or agent works in.
	Home, Dir string
	// Channel names the front end in the records that it saves, such as "cli".
	Channel string
	// Upgrade applies the migrations.
	Upgrade func(context.Context, *sql.DB) error
	// Index returns the Bleve index kept in a folder. Without it, FTS5 serves every search.
	Index func(dir string) Index
	// Markdown reads a repository's rule files. Without it, the knowledge stays as it was last read.
	// The lean hook program has none, because starting the parser would add a sixth to its time.
	Markdown markdown.Parser
	// RefreshInBackground starts a detached process that calls RefreshIndex.
	RefreshInBackground func() error
	// Notify receives warnings and notices for the user, one sentence each.
	Notify      func(message string)
	BusyTimeout time.Duration
	Now         func() time.Time
}

// Kernel is an open store, seen from one working folder.
type Kernel struct {
	options Options
	store   *db.Store
	index   Index
	engine  *search.Engine
	// seen, if set, is a folder that this short process has looked at already.
	seen *site
	// lastSecrets spares reading the patterns again for each text.
	lastSecrets *folderSecrets
}

// Open opens the store, creating it if it is missing.
func Open(ctx context.Context, options Options) (*Kernel, error) {
	store, err := db.Open(ctx, storeOptions(options))
	if err != nil {
		return nil, err
	}
	return newKernel(options, store), nil
}

func newKernel(options Options, store *db.Store) *Kernel {
	k := &Kernel{options: options, store: store}
	k.openIndex()
	return k
}

// Close releases the store.
func (k *Kernel) Close() error { return k.store.Close() }

func (k *Kernel) notify(message string) {
	if k.options.Notify != nil {
		k.options.Notify(message)
	}
}

func (o Options) now() time.Time {
	if o.Now != nil {
		return o.Now()
	}
	return time.Now()
}

func (o Options) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(o.Dir, path)
}

// seenFrom returns the same store, seen from another working folder.
func (k *Kernel) seenFrom(dir string) *Kernel {
	moved := *k
	moved.options.Dir = dir
	return &moved
}

// surviving runs work, and turns a panic in it into an error.
func surviving(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}
