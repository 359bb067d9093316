package foreign

import (
	"strings"

	"agent-kernel/db"
	"agent-kernel/ingest"
)

// kindForeignWording marks the content that no reworded item may claim: this release imported it, or has handed its
// record on.
const kindForeignWording db.Kind = "foreign-wording"

// formerRecord is what an earlier release made of an item, under another wording.
type formerRecord struct {
	db.Synced
	// content is the hash of that wording.
	content string
	// settled says that the item is not to be saved, with this outcome.
	settled bool
	outcome itemOutcome
}

// findFormer returns the record that an item's former wording has, or nil if the item is new.
func (im *importer) findFormer(in *incoming) (first *formerRecord, err error) {
	for i, wording := range in.Formerly {
		former, err := im.recordOfWording(in.Item, wording)
		if err != nil {
			return nil, err
		}
		if former == nil {
			continue
		}

		former.outcome, err = im.revisit(in, former.RecordID)
		if err != nil {
			return nil, err
		}
		if former.outcome.kind == ingest.Skipped { // a person turned it down
			former.settled = true
			return former, nil
		}

		if i == 0 && !in.SharesFormer {
			// A record that the item only repeated is not its to change, and an episode is no rule.
			former.settled = !former.Imported || in.Kind != Statement
			first = former
		} else if first != nil && strings.HasPrefix(in.Text, in.Formerly[0]) {
			first.settled = true // its paragraphs are all here, one by one, and lack no condition
		}
	}
	return first, nil
}

// recordOfWording returns the record that an earlier release made of a wording, here or on a machine that shares this
// store.
func (im *importer) recordOfWording(item Item, wording string) (*formerRecord, error) {
	item.Text = wording
	in, err := im.identify(item)
	if err != nil {
		return nil, err
	}

	claimed, err := im.tx.SyncedVersions(kindForeignWording, in.content)
	if err != nil || len(claimed) > 0 {
		return nil, err
	}

	seen, err := im.tx.SyncedVersions(kindForeignContent, in.content)
	if err != nil {
		return nil, err
	}
	if len(seen) > 0 {
		return &formerRecord{Synced: seen[0], content: in.content}, nil
	}

	id := importedID(in.Type, in.content)
	if _, free, err := im.vacancy(id, db.KindProposal, db.KindMemory); err != nil || free {
		return nil, err
	}
	return &formerRecord{Synced: db.Synced{RecordID: id, Imported: true}, content: in.content}, nil
}

// claimWordings notes that an item's wording, and the former one whose record it took over, now belong to a record.
func (im *importer) claimWordings(in *incoming, former *formerRecord, id string) error {
	if len(in.Formerly) == 0 {
		return nil
	}

	claims := []db.Synced{{Source: im.source, Kind: kindForeignWording, FileID: in.content, RecordID: id}}
	if former != nil {
		claims = append(claims, db.Synced{
			Source:   im.source,
			Kind:     kindForeignWording,
			FileID:   former.content,
			RecordID: id,
		})
	}
	return im.tx.AddSynced(claims...)
}
