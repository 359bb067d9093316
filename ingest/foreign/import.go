package foreign

import (
	"context"
	"errors"
	"fmt"

	"agent-kernel/db"
	"agent-kernel/ingest"
	"agent-kernel/internal/file/fspath"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/session"
	"agent-kernel/internal/text/redact"
)

// Request asks for another tool's data to be imported.
type Request struct {
	Source
	// Project is an id, name or folder. It takes every record, whichever project that names.
	Project string
	// Approve makes memories of the statements, instead of proposals.
	Approve, DryRun bool
	// Progress is told how many records have been read. Their total is not known beforehand.
	Progress func(done int)
	// IndexProgress follows the refresh of the search index.
	IndexProgress func(done, total int)
}

// Result is what such an import did, or would do.
type Result struct {
	OK bool `json:"ok"`
	Location
	DryRun bool `json:"dryRun"`
	ingest.Tally
	// Skips gives the reasons for all that was skipped.
	Skips          []ingest.Warning `json:"skips"`
	Warnings       []ingest.Warning `json:"warnings"`
	SecretsRemoved int              `json:"secretsRemoved"`
	// Unbound counts the saved records whose project is not on this machine.
	Unbound int `json:"unbound"`
}

// Import reads another tool's data into the store. Bad input changes nothing.
func Import(ctx context.Context, k *kernel.Kernel, request Request) (Result, error) {
	places, err := newPlacer(ctx, k, request)
	if err != nil {
		return Result{}, err
	}

	ignored, err := findIgnoredFiles(ctx, request.Source)
	if err != nil {
		return Result{}, err
	}

	var im *importer
	err = ingest.TakeTurns(ctx, k, ingest.LongImport{
		DryRun:   request.DryRun,
		Patience: ingest.ImportPatience,
		Check:    func() error { return request.Read(ctx, discardingSink{}) },
		Write: func(tx *db.Tx) error {
			im = newImporter(request, places, ignored)
			return im.run(ctx, tx)
		},
	})
	if errors.Is(err, ingest.ErrPartlyImported) {
		return Result{}, err
	}
	if err != nil {
		return Result{}, fmt.Errorf("%w\nNothing was imported", err)
	}

	if im.result.Changed() && !request.DryRun {
		k.ReportRefresh(k.RefreshIndex(ctx, request.IndexProgress))
	}
	return im.result, nil
}

// NotImported returns the locations that no import has read yet.
func NotImported(ctx context.Context, k *kernel.Kernel, found []Location) ([]Location, error) {
	return kernel.View(ctx, k, func(r *db.Reader) ([]Location, error) {
		waiting := []Location{}
		for _, at := range found {
			source, err := r.Source(sourceName(at))
			if err != nil {
				return nil, err
			}
			if source == 0 {
				waiting = append(waiting, at)
			}
		}

		return waiting, nil
	})
}

func sourceName(at Location) string { return string(at.Format) + ":" + fspath.Real(at.Path) }

// importer is the sink of one import.
type importer struct {
	request Request
	result  Result
	places  *placer
	ignored ignoredFiles
	tx      *db.Tx
	source  int64
	// markers are the texts that keep whatever holds them out of the store.
	markers []string
	secrets redact.Patterns
	// written holds a hash of each key that this run has saved a record for.
	written map[int64]bool
	// elsewhere holds the errors whose lesson another machine's import of this source has made.
	elsewhere map[string]*countedElsewhere
}

func newImporter(request Request, places *placer, ignored ignoredFiles) *importer {
	clear(places.known) // the projects that an earlier attempt made were rolled back

	im := &importer{
		request:   request,
		places:    places,
		ignored:   ignored,
		written:   map[int64]bool{},
		elsewhere: map[string]*countedElsewhere{},
	}
	im.result = Result{
		OK:       true,
		Location: request.Location,
		DryRun:   request.DryRun,
		Tally:    ingest.NewTally(),
		Skips:    []ingest.Warning{},
		Warnings: []ingest.Warning{},
	}
	if places.confined {
		im.Warn("", "it is committed to a repository, so all of it goes to that project: "+
			"if it is your own, and for others too, import a copy from outside the checkout")
	}
	return im
}

// discardingSink lets a source be read for its faults alone.
type discardingSink struct{}

func (discardingSink) Add(Item) error      { return nil }
func (discardingSink) Warn(string, string) {}

func (im *importer) run(ctx context.Context, tx *db.Tx) (err error) {
	im.tx = tx
	if im.source, err = tx.AddSource(sourceName(im.request.Location)); err != nil {
		return err
	}
	if im.markers, err = session.ExclusionMarkers(&tx.Reader); err != nil {
		return err
	}

	patterns, err := tx.SecretPatterns()
	if err != nil {
		return err
	}

	im.secrets = redact.Compile(patterns)
	if err := tx.Bulk(func() error { return im.request.Read(ctx, im) }); err != nil {
		return err
	}

	im.result.SecretsRemoved += len(tx.Redacted())
	if r := im.result; r.Changed() {
		return tx.Audit(db.Decision{
			Action: "import",
			Detail: fmt.Sprintf("%s from %s: %d added, %d updated, %d removed",
				r.Path, r.Format, r.Added, r.Updated, r.Removed),
		})
	}
	return nil
}

// Warn implements Sink. The readers' messages quote no data, so there are few, and the list needs no bound.
func (im *importer) Warn(at, message string) {
	im.result.Warnings = ingest.CountWarning(im.result.Warnings, "", at, message)
}
