package foreign

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/db"
	"agent-kernel/ingest"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/text/lists"
)

// The store's table of synced versions remembers each imported item twice: under
// its key, to follow edits, and under its content, to know it in a copy with other ids.
// In these rows, the column for a digest holds the time of the version.
const (
	kindForeignKey     db.Kind = "foreign-key"
	kindForeignContent db.Kind = "foreign-content"
)

const (
	skipForgotten = "forgotten here"
	skipRejected  = "rejected here"
	skipRepeat    = "a repeat of another record"
	skipOlder     = "older than the version here"
)

// incoming is an item on its way in.
type incoming struct {
	Item
	to destination
	// key and content are hashes. earlier holds the versions that were imported under the key.
	key, content string
	earlier      []db.Synced
}

// isOutdated reports whether a later version of the item has been imported.
func (in *incoming) isOutdated() bool {
	isLater := func(v db.Synced) bool { return db.Time(v.Digest) > in.Updated }
	return in.Updated != 0 && slices.ContainsFunc(in.earlier, isLater)
}

// recordsMadeOf returns the ids of the records that were made of an item's versions, and not merely repeated by them.
func recordsMadeOf(versions []db.Synced) (ids []string) {
	for _, version := range versions {
		if version.Imported {
			ids = append(ids, version.RecordID)
		}
	}
	return lists.Distinct(ids)
}

// Add implements Sink.
func (im *importer) Add(item Item) error {
	gave, err := im.tx.GiveWay()
	if err != nil {
		return err
	}
	if gave {
		clear(im.places.known) // a project may have been merged or renamed
	}

	if item.Skip != "" && (!item.Withdrawn || item.Key == "") {
		im.count(item, skippedFor(item.Skip))
		return nil
	}

	if item.Skip != "" {
		return im.withdraw(item)
	}

	secrets, reason := im.redactItem(&item)
	if reason != "" {
		im.count(item, skippedFor(reason))
		return nil
	}

	before := im.result.Added + im.result.Updated
	for _, part := range im.fit(item) {
		outcome, err := im.take(part)
		if err == nil {
			err = im.keepPersonal(part, outcome)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", item.At, err)
		}
		im.count(part, outcome)
	}

	if im.result.Added+im.result.Updated > before {
		im.result.SecretsRemoved += secrets
	}
	return nil
}

func (im *importer) hash(parts ...string) string {
	return kernel.Digest(string(im.request.Format) + "\x00" + strings.Join(parts, "\x00"))[:24]
}

// hashAsInt shortens a hash to what a column of integers holds.
func hashAsInt(hash string) int64 {
	n, _ := strconv.ParseInt(hash[:15], 16, 64) // it is hexadecimal
	return n
}

// identify finds an item's project, its hashes and its earlier versions.
func (im *importer) identify(item Item) (in *incoming, err error) {
	in = &incoming{Item: item}
	if item.Kind != Synonym {
		if in.to, err = im.places.find(im.tx, item.Place); err != nil {
			return nil, err
		}
	}

	scope := ""
	if item.Local {
		scope = in.to.ProjectID()
	}

	in.content = im.hash(scope, item.Place.Name, item.Title, item.Text, item.Created.String(),
		strings.Join(item.Files, "\n"))
	in.key = in.content
	if item.Key != "" {
		in.key = im.hash(scope, item.Key)
	}
	in.earlier, err = im.tx.SyncedVersions(kindForeignKey, in.key)
	return in, err
}

// take saves an item, unless this version of it has been here before.
func (im *importer) take(item Item) (itemOutcome, error) {
	in, err := im.identify(item)
	if err != nil {
		return itemOutcome{}, err
	}

	seen, err := im.tx.SyncedVersions(kindForeignContent, in.content)
	if err != nil {
		return itemOutcome{}, err
	}
	if len(seen) > 0 {
		return im.takeAgain(in, seen[0])
	}

	if im.written[hashAsInt(in.key)] && in.Updated == 0 {
		// Two records have one id, and nothing says that one replaces the other.
		in.key = in.content
		in.earlier = nil
	}
	if in.isOutdated() {
		return skippedFor(skipOlder), nil
	}

	former, err := im.findFormer(in)
	if err != nil {
		return itemOutcome{}, err
	}
	if former != nil && former.settled {
		return former.outcome, nil
	}
	if former != nil {
		in.earlier = []db.Synced{former.Synced}
	}

	outcome, err := im.save(in)
	if err != nil || outcome.id == "" {
		return outcome, err
	}
	if outcome.kind == ingest.Added && in.to.unbound() {
		im.result.Unbound++
	}

	if err := im.noteVersion(in, outcome); err != nil {
		return outcome, err
	}
	return outcome, im.claimWordings(in, former, outcome.id)
}

// takeAgain handles an item whose very content was imported before, as the version seen.
func (im *importer) takeAgain(in *incoming, seen db.Synced) (itemOutcome, error) {
	if len(in.earlier) == 0 {
		// It is the same record under another key, whose edits are to be followed too.
		seen.Kind = kindForeignKey
		seen.FileID = in.key
		if err := im.tx.AddSynced(seen); err != nil {
			return itemOutcome{}, err
		}
	}
	if im.written[hashAsInt(in.content)] {
		return skippedFor(skipRepeat), nil
	}

	// The run that saved it may have been interrupted before a second record with this key. Marking the key, as that
	// run did, keeps the second from passing for an edit.
	if in.key != in.content {
		im.written[hashAsInt(in.key)] = true
	}

	outcome, err := im.revisit(in, seen.RecordID)
	outcome.repeats = !seen.Imported
	return outcome, err
}

// noteVersion remembers a saved item under its key and under its content.
func (im *importer) noteVersion(in *incoming, outcome itemOutcome) error {
	im.written[hashAsInt(in.key)] = true
	im.written[hashAsInt(in.content)] = true

	byKey := db.Synced{
		Source:   im.source,
		Kind:     kindForeignKey,
		FileID:   in.key,
		RecordID: outcome.id,
		FileHash: hashAsInt(in.content),
		Digest:   int64(in.Updated),
		Imported: !outcome.repeats,
	}
	byContent := byKey
	byContent.Kind = kindForeignContent
	byContent.FileID = in.content
	return im.tx.AddSynced(byKey, byContent)
}

func (im *importer) save(in *incoming) (itemOutcome, error) {
	switch in.Kind {
	case Statement:
		return im.saveStatement(in)
	case History:
		return im.saveEpisode(in)
	case Synonym:
		return im.saveSynonym(in)
	}
	return im.saveLesson(in)
}

// revisit says what has become of an item that was imported before, and approves it if that is asked for now.
func (im *importer) revisit(in *incoming, id string) (itemOutcome, error) {
	if gone, err := im.forgotten(id); err != nil || gone {
		return skippedFor(skipForgotten), err
	}

	proposal, err := ingest.Held[*db.Proposal](im.tx, id)
	if err != nil || proposal == nil {
		return unchangedAs(id), err
	}

	switch {
	case proposal.Status == db.StatusRejected:
		return skippedFor(skipRejected), nil
	case proposal.Status == db.StatusPending && im.request.Approve && proposal.Text == in.Text:
		approved, err := im.approve(in, proposal)
		if err != nil || approved {
			return updatedAs(id), err
		}
	}
	return unchangedAs(id), nil
}

// forgotten reports whether an id has a tombstone, whatever kind of record it was.
func (im *importer) forgotten(id string) (bool, error) {
	return ingest.WasForgotten(im.tx, id, db.SearchableKinds()...)
}

// withdraw forgets what earlier imports made of a record that its tool now keeps from agents.
func (im *importer) withdraw(item Item) error {
	outcome := skippedFor(item.Skip)
	for part := range maxParts {
		versions, err := im.tx.SyncedVersions(kindForeignKey, im.hash("", partKey(item.Key, part)))
		if err != nil {
			return err
		}
		if len(versions) == 0 {
			break
		}

		for _, id := range recordsMadeOf(versions) {
			removed, err := im.forget(id, item.Skip)
			if err != nil {
				return err
			}
			if removed {
				outcome = itemOutcome{kind: ingest.Removed}
			}
		}
	}

	im.count(item, outcome)
	if item.Updated == 0 {
		return nil
	}

	// An older copy that is read later must not bring it in.
	return im.tx.AddSynced(db.Synced{
		Source: im.source,
		Kind:   kindForeignKey,
		FileID: im.hash("", item.Key),
		Digest: int64(item.Updated),
	})
}

// forget forgets the record with an id, whatever its kind, and reports whether there was one.
func (im *importer) forget(id, reason string) (removed bool, err error) {
	for _, kind := range db.SearchableKinds() {
		held, err := im.tx.Has(kind, id)
		if err != nil {
			return false, err
		}
		if !held {
			continue
		}

		if err := im.tx.Forget(kind, id); err != nil {
			return false, err
		}
		detail := fmt.Sprintf("in %s: %s", im.request.Format, reason)
		if err := im.tx.Audit(db.Decision{Action: "forget", Kind: kind, RecordID: id, Detail: detail}); err != nil {
			return false, err
		}
		removed = true
	}
	return removed, nil
}

// times returns when an item was made and last changed, as well as is known.
func (im *importer) times(in *incoming) (created, updated db.Time) {
	created = cmp.Or(in.Created, in.Updated, im.tx.Now())
	return created, max(created, in.Updated)
}
