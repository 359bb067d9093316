package kernel

import (
	"context"
	"database/sql"
	"path/filepath"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/text/markdown"
	"agent-kernel/search"
	"agent-kernel/search/vectors"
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
	// LoadModel opens the model for search by meaning. Without it, words serve every search.
	LoadModel vectors.Loader
	// Markdown reads a repository's rule files. Without it, the knowledge stays as it was last read.
	// The lean hook program has none, because starting the parser would add a sixth to its time.
	Markdown markdown.Parser
	// RefreshInBackground starts a detached process that calls RefreshIndex, and catches the vectors up.
	RefreshInBackground func() error
	// Notify receives warnings and notices for the user, one sentence each.
	Notify      func(message string)
	BusyTimeout time.Duration
	Now         func() time.Time
}

// Kernel is an open store, seen from one working folder.
type Kernel struct {
	Options     Options
	Store       *db.Store
	SearchIndex Index
	Vectors     *vectors.Index
	Engine      *search.Engine
	// KnownCheckout, if set, is a folder that this short process has looked at already.
	KnownCheckout *Checkout
	// lastSecrets spares reading the patterns again for each text.
	lastSecrets *folderSecrets
}

// Open opens the store, creating it if it is missing.
func Open(ctx context.Context, options Options) (*Kernel, error) {
	store, err := db.Open(ctx, StoreOptions(options))
	if err != nil {
		return nil, err
	}
	return NewKernel(options, store), nil
}

// NewKernel is Open for a store that is open already.
func NewKernel(options Options, store *db.Store) *Kernel {
	k := &Kernel{Options: options, Store: store}
	k.openIndex()
	return k
}

// Close releases the store.
func (k *Kernel) Close() error { return k.Store.Close() }

// Home returns the folder that holds the store.
func (k *Kernel) Home() string { return k.Store.Home() }

// Notify passes a warning or a notice to the user, if the front end shows any.
func (k *Kernel) Notify(message string) {
	if k.Options.Notify != nil {
		k.Options.Notify(message)
	}
}

// Clock returns the present time, or what Now says in its place.
func (o Options) Clock() time.Time {
	if o.Now != nil {
		return o.Now()
	}
	return time.Now()
}

// Absolute returns a path as seen from the working folder.
func (o Options) Absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(o.Dir, path)
}

// SeenFrom returns the same store, seen from another working folder.
func (k *Kernel) SeenFrom(dir string) *Kernel {
	moved := *k
	moved.Options.Dir = dir
	return &moved
}

// StoreOptions returns those of the options that concern the database.
func StoreOptions(options Options) db.Options {
	return db.Options{Home: options.Home, Upgrade: options.Upgrade, BusyTimeout: options.BusyTimeout, Now: options.Now}
}
