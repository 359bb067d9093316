package foreign

import (
	"cmp"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/ingest"
	"agent-kernel/internal/memory"
	"agent-kernel/internal/text/analysis"
	"agent-kernel/internal/text/lists"
	"agent-kernel/internal/text/visible"
)

// importedID is the same on every machine, so that two imports of one store do not double when they are synced.
func importedID(prefix, hash string) string { return prefix + "_" + hash[:16] }

// vacancy reports whether a new record can have an id. If not, another machine imported the item first, and the
// outcome says whether its record is still here or was forgotten.
func (im *importer) vacancy(id string, kinds ...db.Kind) (outcome itemOutcome, free bool, err error) {
	if gone, err := im.forgotten(id); err != nil || gone {
		return skippedFor(skipForgotten), false, err
	}
	if held, err := ingest.IsHeld(im.tx, id, kinds...); err != nil || held {
		return unchangedAs(id), false, err
	}
	return itemOutcome{}, true, nil
}

// earlierRecord returns the record of a kind that an item's earlier version became. gone says that it was forgotten.
func earlierRecord[T interface {
	db.Record
	comparable
}](im *importer, in *incoming) (record T, gone bool, err error) {
	var none T
	for _, id := range recordsMadeOf(in.earlier) {
		gone, err = im.forgotten(id)
		if err != nil || gone {
			return none, gone, err
		}
		record, err = ingest.Held[T](im.tx, id)
		if err != nil || record != none {
			break
		}
	}

	return record, false, err
}

func (im *importer) saveEpisode(in *incoming) (itemOutcome, error) {
	e := &db.Episode{
		ID:         importedID("episode", in.key),
		Title:      cmp.Or(in.Title, strings.TrimSuffix(visible.Shorten(visible.FirstLine(in.Text), 90), "…")),
		Agent:      cmp.Or(in.Agent, string(im.request.Format)),
		Project:    in.to.name,
		ProjectID:  in.to.ProjectID(),
		SourceHash: in.content,
		Text:       paragraphs(in.Text, in.Detail),
		Tags:       in.Tags,
		Files:      in.to.paths(in.Files),
		Version:    1,
	}

	e.CreatedAt, e.UpdatedAt = im.times(in)
	old, gone, err := earlierRecord[*db.Episode](im, in)
	if err != nil || gone {
		return skippedFor(skipForgotten), err
	}

	if old != nil {
		e.ID = old.ID
		e.Project = old.Project
		e.ProjectID = old.ProjectID
		e.CreatedAt = old.CreatedAt
		e.Tags = lists.Distinct(old.Tags, e.Tags)
		e.Version = old.Version + 1
		return updatedAs(e.ID), im.tx.Revise(e, "import")
	}

	if taken, free, err := im.vacancy(e.ID, db.KindEpisode); !free {
		return taken, err
	}
	return addedAs(e.ID), im.tx.Put(e)
}

func paragraphs(first, second string) string { return strings.TrimSpace(first + "\n\n" + second) }

func (im *importer) saveSynonym(in *incoming) (itemOutcome, error) {
	s := db.Synonym{Word: analysis.Fold(in.Title), Meaning: analysis.Fold(in.Text)}
	word := memory.TermsOf(s.Word)
	meaning := memory.TermsOf(s.Meaning)
	if len(word) == 0 || len(meaning) == 0 || slices.Equal(word, meaning) {
		return skippedFor("not two different words"), nil
	}

	reversed := db.Synonym{Word: s.Meaning, Meaning: s.Word}
	if err := im.tx.DeleteSynonym(reversed); err != nil {
		return itemOutcome{}, err
	}
	return addedAs(importedID("synonym", in.key)), im.tx.PutSynonym(s)
}
