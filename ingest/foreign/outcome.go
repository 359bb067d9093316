package foreign

import (
	"agent-kernel/db"
	"agent-kernel/ingest"
	"agent-kernel/internal/memory"
)

// itemOutcome is what became of an item.
type itemOutcome struct {
	kind ingest.Outcome
	// reason says why it was skipped.
	reason string
	// id is the record that holds it, and repeats says that this record is not the item's own.
	id      string
	repeats bool
}

func addedAs(id string) itemOutcome     { return itemOutcome{kind: ingest.Added, id: id} }
func updatedAs(id string) itemOutcome   { return itemOutcome{kind: ingest.Updated, id: id} }
func unchangedAs(id string) itemOutcome { return itemOutcome{kind: ingest.Unchanged, id: id} }

func skippedFor(reason string) itemOutcome { return itemOutcome{kind: ingest.Skipped, reason: reason} }

// count adds an item's outcome to the result.
func (im *importer) count(item Item, outcome itemOutcome) {
	im.result.Count(im.recordKind(item), outcome.kind)
	if outcome.reason != "" {
		im.result.Skips = ingest.CountWarning(im.result.Skips, "", item.At, outcome.reason)
	}

	if im.request.Progress != nil {
		im.request.Progress(im.result.Total())
	}
}

// recordKind returns the kind of record that an item becomes.
func (im *importer) recordKind(item Item) db.Kind {
	switch item.Kind {
	case History:
		return db.KindEpisode
	case Failure, Fix:
		return db.KindLesson
	case Synonym:
		return memory.KindSynonym
	}

	if im.request.Approve {
		return db.KindMemory
	}
	return db.KindProposal
}
