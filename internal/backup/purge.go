package backup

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

	"agent-kernel/db"
	"agent-kernel/internal/failure"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/jsonstore/recordjson"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/remote"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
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
func Purge(ctx context.Context, k *kernel.Kernel, kind db.Kind, id string) (p Purged, err error) {
	kinds := []db.Kind{kind}
	if kind == db.KindMemory {
		kinds = append(kinds, db.KindProposal)
	}
	if err := session.FoldJournals(ctx, k, failure.SaveWaiting); err != nil {
		return p, err
	}

	var samples []string
	err = k.Write(ctx, func(tx *db.Tx) error {
		if p.ID, p.Kind, err = resolveAmong(&tx.Reader, kinds, strings.TrimSpace(id)); err != nil {
			return err
		}
		if strings.HasPrefix(p.ID, db.RepositoryPrefix) {
			_, err := memory.FindOwn(&tx.Reader, p.ID) // the next read of its file would bring it back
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
			if err != nil {
				return err
			}
			for _, v := range versions {
				samples = append(samples, sampleOf(v.Record))
			}
			allVersions = append(allVersions, versions...)

			if err := tx.Purge(kind, p.ID); err != nil {
				return err
			}
		}

		erased, err := session.PurgeQuotes(tx, allVersions)
		if err != nil {
			return err
		}
		p.ChangedSessions = len(lists.Distinct(erased.Sessions))
		p.ChangedEpisodes = len(lists.Distinct(erased.Episodes))
		return tx.Audit(db.Decision{Action: "purge", Kind: p.Kind, RecordID: p.ID})
	})
	if err != nil {
		return p, err
	}

	if err := session.WipePurged(ctx, k); err != nil {
		return p, fmt.Errorf("%s is forgotten, but its text may still be in the store's files, so run this again: %w",
			p.ID, err)
	}
	p.Holders, err = holdersOf(ctx, k, p, lists.Distinct(samples))
	return p, err
}

// resolveAmong returns the id and kind of the first present or forgotten record that part names.
func resolveAmong(r *db.Reader, kinds []db.Kind, part string) (id string, kind db.Kind, err error) {
	for _, kind = range kinds {
		id, err = r.ResolveInHistory(kind, part)
		if !errors.Is(err, db.ErrNotFound) {
			return id, kind, err
		}
	}
	_, err = r.ResolveInHistory(kinds[0], part)
	return "", kinds[0], kernel.WithListHint(kinds[0], err)
}

// sampleOf returns a piece of a record's text that every format spells the same way, or "" if none is long enough to
// tell it by.
func sampleOf(record db.Record) (longest string) {
	var text string
	switch r := record.(type) {
	case *db.Lesson:
		text = db.Headline(r)
	case *db.Episode:
		text = visible.Shorten(r.Text, 4000)
	default:
		text = recordjson.StatementOf(record).Text
	}

	mayBeEscaped := func(r rune) bool { return r < ' ' || strings.ContainsRune(`"\<>&@`, r) }
	for piece := range strings.FieldsFuncSeq(text, mayBeEscaped) {
		if len(piece) > len(longest) && len(piece) >= 12 {
			longest = piece
		}
	}
	return longest[:min(len(longest), 120)]
}

// backupsHolding returns the store's backups that have a record, or an earlier version of it. It is never nil.
func backupsHolding(ctx context.Context, k *kernel.Kernel, kind db.Kind, id string) ([]Holder, error) {
	holders := []Holder{}
	backups, err := List(k.Options)
	for _, b := range backups {
		// One that cannot be read may hold anything.
		if holds, err := db.HoldsTraceOf(ctx, b.Path, kind, id); holds || err != nil {
			holders = append(holders, Holder{"backup", b.Path})
		}
	}
	return holders, err
}

// holdersOf returns the places that may still have a purged text. It lists what it can, also beside an error.
func holdersOf(ctx context.Context, k *kernel.Kernel, p Purged, samples []string) ([]Holder, error) {
	holders, listErr := backupsHolding(ctx, k, p.Kind, p.ID)

	var remotes []remote.Remote
	var sources, bundles []string
	readErr := k.Store.View(ctx, func(r *db.Reader) (err error) {
		if sources, bundles, err = r.SourcesOf(p.ID); err != nil {
			return err
		}

		quoted, err := r.AnyHolds(samples)
		if err != nil {
			return err
		}
		if quoted {
			holders = append(holders, Holder{"database", k.Store.Path()})
		}
		remotes, err = remote.List(r)
		return err
	})

	for _, path := range lists.Distinct(sources, bundles) {
		if fspath.Exists(path) && (slices.Contains(sources, path) || fileHolds(path, []string{p.ID})) {
			holders = append(holders, Holder{"export", path})
		}
	}

	for _, r := range remotes {
		wasUsed := r.Base != "" || r.SyncedAt != 0 || len(r.Sent) > 0
		if wasUsed && (p.Kind != db.KindEpisode || r.Episodes) {
			holders = append(holders, Holder{"remote", r.URL})
			if cache := remote.SyncerOf(k, r.Name).Cache; fspath.Exists(cache) {
				holders = append(holders, Holder{"remote", cache})
			}
		}
	}

	for _, folder := range []string{"dist", "journal", "manifests", "logs", "discarded"} {
		_ = filepath.WalkDir(filepath.Join(k.Home(), folder), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && fileHolds(path, samples) {
				holders = append(holders, Holder{"file", path})
			}
			return nil
		})
	}
	return holders, kernel.FirstError(listErr, readErr)
}

// fileHolds reports whether a file has any of some short texts.
func fileHolds(path string, texts []string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()

	// The windows overlap, so that a text which one of them cuts is whole in the next.
	const overlap = 256
	window := make([]byte, 1<<20)

	for at := int64(0); ; at += int64(len(window) - overlap) {
		n, err := file.ReadAt(window, at)
		if slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(window[:n], []byte(text)) }) {
			return true
		}
		if err != nil {
			return !errors.Is(err, io.EOF)
		}
	}
}
