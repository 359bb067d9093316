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
	// settled says that the item is not to be saved, with this fate.
	settled bool
	fate    outcome
}

// findFormer returns the record that an item's former wording has, or nil if the item is new.
func (im *importer) findFormer(a *incoming) (first *formerRecord, err error) {
	for i, wording := range a.Formerly {
		former, err := im.recordOfWording(a.Item, wording)
		if err != nil {
			return nil, err
		}
		if former == nil {
			continue
		}

		former.fate, err = im.revisit(a, former.RecordID)
		if err != nil {
			return nil, err
		}
		if former.fate.kind == ingest.Skipped { // a person turned it down
			former.settled = true
			return former, nil
		}

		if i == 0 && !a.SharesFormer {
			// A record that the item only repeated is not its to change, and an episode is no rule.
			former.settled = !former.Imported || a.Kind != Statement
			first = former
		} else if first != nil && strings.HasPrefix(a.Text, a.Formerly[0]) {
			first.settled = true // its paragraphs are all here, one by one, and lack no condition
		}
	}
	return first, nil
}

// recordOfWording returns the record that an earlier release made of a wording, here or on a machine that shares this
// store.
func (im *importer) recordOfWording(item Item, wording string) (*formerRecord, error) {
	item.Text = wording
	a, err := im.identify(item)
	if err != nil {
		return nil, err
	}

	claimed, err := im.tx.SyncedVersions(kindForeignWording, a.content)
	if err != nil || len(claimed) > 0 {
		return nil, err
	}

	seen, err := im.tx.SyncedVersions(kindForeignContent, a.content)
	if err != nil {
		return nil, err
	}
	if len(seen) > 0 {
		return &formerRecord{Synced: seen[0], content: a.content}, nil
	}

	id := importedID(a.Type, a.content)
	if _, free, err := im.vacancy(id, db.KindProposal, db.KindMemory); err != nil || free {
		return nil, err
	}
	return &formerRecord{Synced: db.Synced{RecordID: id, Imported: true}, content: a.content}, nil
}

// claimWordings notes that an item's wording, and the former one whose record it took over, now belong to a record.
func (im *importer) claimWordings(a *incoming, former *formerRecord, id string) error {
	if len(a.Formerly) == 0 {
		return nil
	}

	claims := []db.Synced{{Source: im.source, Kind: kindForeignWording, FileID: a.content, RecordID: id}}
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
