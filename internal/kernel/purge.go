package kernel

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/recordjson"
	"agent-kernel/internal/remote"
	"agent-kernel/internal/visible"
)

// Purged is a record whose text was erased, and the places that still have it.
type Purged struct {
	ID      string   `json:"id"`
	Kind    db.Kind  `json:"kind"`
	Holders []Holder `json:"stillHeldBy"`
	// These count the sessions and episodes from which its words, or the turn that led to it, were erased.
	ChangedSessions int `json:"changedSessions"`
	ChangedEpisodes int `json:"changedEpisodes"`
}

// Holder is a place that has a purged text. Its kind is backup, export, remote, file or database.
type Holder struct {
	Kind string `json:"kind"`
	Path string `json:"path"`
}

// Purge forgets a record, also one that is forgotten already, and erases all its versions from the database, the
// write-ahead log and both indexes. A memory takes its proposal along.
func (k *Kernel) Purge(ctx context.Context, kind db.Kind, id string) (p Purged, err error) {
	kinds := []db.Kind{kind}
	if kind == db.KindMemory {
		kinds = append(kinds, db.KindProposal)
	}
	if err := k.foldJournals(ctx, captureUnsaved); err != nil {
		return p, err
	}

	var samples []string
	err = k.write(ctx, func(tx *db.Tx) error {
		if p.ID, p.Kind, err = resolveAmong(&tx.Reader, kinds, strings.TrimSpace(id)); err != nil {
			return err
		} else if strings.HasPrefix(p.ID, db.RepositoryPrefix) {
			_, err := findOwn(&tx.Reader, p.ID) // the next read of its file would bring it back
			if !errors.Is(err, db.ErrNotFound) {
				return err
			}
		}

		var allVersions []db.Revision
		for _, kind := range kinds {
			if err := tx.Forget(kind, p.ID); err != nil && !errors.Is(err, db.ErrNotFound) {
				return err
			}
			versions, err := tx.History(kind, p.ID)
			for _, v := range versions {
				samples = append(samples, sampleOf(v.Record))
			}
			allVersions = append(allVersions, versions...)
			if err := firstError(err, tx.Purge(kind, p.ID)); err != nil {
				return err
			}
		}

		erased, err := purgeQuotes(tx, allVersions)
		if err != nil {
			return err
		}
		p.ChangedSessions = len(union(erased.sessions))
		p.ChangedEpisodes = len(union(erased.episodes))
		return tx.Audit(db.Decision{Action: "purge", Kind: p.Kind, RecordID: p.ID})
	})
	if err != nil {
		return p, err
	}
	if err := k.wipePurged(ctx); err != nil {
		return p, fmt.Errorf("%s is forgotten, but its text may still be in the store's files, so run this again: %w", p.ID, err)
	}
	p.Holders, err = k.holdersOf(ctx, p, union(samples))
	return p, err
}

// wipePurged removes from the database's files and the index what the tables no longer hold.
func (k *Kernel) wipePurged(ctx context.Context) error {
	return firstError(k.removeStaleCheckpoints(ctx), k.store.Compact(ctx), k.rebuildIndexAndWait(ctx))
}

func resolveAmong(r *db.Reader, kinds []db.Kind, part string) (id string, kind db.Kind, err error) {
	for _, kind = range kinds {
		if id, err = r.ResolveInHistory(kind, part); !errors.Is(err, db.ErrNotFound) {
			return id, kind, err
		}
	}
	_, err = r.ResolveInHistory(kinds[0], part)
	return "", kinds[0], withListHint(kinds[0], err)
}

// rebuildIndexAndWait is needed because an index only hides what was deleted from it, and another process may be copying the old one.
func (k *Kernel) rebuildIndexAndWait(ctx context.Context) error {
	for end := time.Now().Add(10 * time.Minute); k.index != nil; time.Sleep(100 * time.Millisecond) {
		if built, err := k.index.Refresh(ctx, k.store, true, nil); built || err != nil {
			return err
		} else if time.Now().After(end) {
			return errors.New("another process holds the search index")
		}
	}
	return nil
}

// sampleOf returns a piece of a record's text that every format spells the same way, or "" if none is long enough to tell it by.
func sampleOf(record db.Record) (longest string) {
	var text string
	switch r := record.(type) {
	case *db.Lesson:
		text = Headline(r)
	case *db.Episode:
		text = visible.Shorten(r.Text, 4000)
	default:
		text = recordjson.StatementOf(record).Text
	}
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < ' ' || strings.ContainsRune(`"\<>&@`, r) }) {
		if len(piece) > len(longest) && len(piece) >= 12 {
			longest = piece
		}
	}
	return longest[:min(len(longest), 120)]
}

func (k *Kernel) holdersOf(ctx context.Context, p Purged, samples []string) ([]Holder, error) {
	holders := []Holder{}
	backups, err := Backups(k.options)
	for _, b := range backups {
		// One that cannot be read may hold anything.
		if holds, err := db.HoldsTraceOf(ctx, b.Path, p.Kind, p.ID); holds || err != nil {
			holders = append(holders, Holder{"backup", b.Path})
		}
	}
	var remotes []remote.Remote
	var sources, bundles []string
	err = firstError(err, k.store.View(ctx, func(r *db.Reader) (err error) {
		if sources, bundles, err = r.SourcesOf(p.ID); err != nil {
			return err
		}
		if quoted, err := r.AnyHolds(samples); err != nil {
			return err
		} else if quoted {
			holders = append(holders, Holder{"database", k.store.Path()})
		}
		remotes, err = remote.List(r)
		return err
	}))
	for _, path := range union(sources, bundles) {
		if exists(path) && (slices.Contains(sources, path) || fileHolds(path, []string{p.ID})) {
			holders = append(holders, Holder{"export", path})
		}
	}
	for _, r := range remotes {
		if (r.Base != "" || r.SyncedAt != 0 || len(r.Sent) > 0) && (p.Kind != db.KindEpisode || r.Episodes) {
			holders = append(holders, Holder{"remote", r.URL})
			if cache := k.syncer(r.Name).Cache; exists(cache) {
				holders = append(holders, Holder{"remote", cache})
			}
		}
	}
	for _, folder := range []string{"dist", "journal", "manifests", "logs"} {
		_ = filepath.WalkDir(filepath.Join(k.Home(), folder), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && fileHolds(path, samples) {
				holders = append(holders, Holder{"file", path})
			}
			return nil
		})
	}
	return holders, err
}

// fileHolds reports whether a file has any of some short texts.
func fileHolds(path string, texts []string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const overlap = 256
	for window, at := make([]byte, 1<<20), int64(0); ; at += int64(len(window) - overlap) {
		n, err := file.ReadAt(window, at)
		if slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(window[:n], []byte(text)) }) {
			return true
		} else if err != nil {
			return !errors.Is(err, io.EOF)
		}
	}
}
