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

// own returns the ids of the records that were made of the item's earlier versions.
func (a *incoming) own() (ids []string) {
	for _, version := range a.earlier {
		if version.Imported {
			ids = append(ids, version.RecordID)
		}
	}
	return lists.Distinct(ids)
}

// Add implements foreign.Sink.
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

	secrets, reason := im.tidy(&item)
	if reason != "" {
		im.count(item, skippedFor(reason))
		return nil
	}

	before := im.result.Added + im.result.Updated
	for _, part := range im.fit(item) {
		f, err := im.take(part)
		if err == nil {
			err = im.keepPersonal(part, f)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", item.At, err)
		}
		im.count(part, f)
	}

	if im.result.Added+im.result.Updated > before {
		im.result.SecretsRemoved += secrets
	}
	return nil
}

func (im *importer) hash(parts ...string) string {
	return kernel.Digest(string(im.request.Format) + "\x00" + strings.Join(parts, "\x00"))[:24]
}

// number shortens a hash to what a column of integers holds.
func number(hash string) int64 {
	n, _ := strconv.ParseInt(hash[:15], 16, 64) // it is hexadecimal
	return n
}

// identify finds an item's project, its hashes and its earlier versions.
func (im *importer) identify(item Item) (a *incoming, err error) {
	a = &incoming{Item: item}
	if item.Kind != Synonym {
		if a.to, err = im.places.find(im.tx, item.Place); err != nil {
			return nil, err
		}
	}

	scope := ""
	if item.Local {
		scope = a.to.ProjectID()
	}

	a.content = im.hash(scope, item.Place.Name, item.Title, item.Text, item.Created.String(),
		strings.Join(item.Files, "\n"))
	a.key = a.content
	if item.Key != "" {
		a.key = im.hash(scope, item.Key)
	}
	a.earlier, err = im.tx.SyncedVersions(kindForeignKey, a.key)
	return a, err
}

// take saves an item, unless this version of it has been here before.
func (im *importer) take(item Item) (outcome, error) {
	a, err := im.identify(item)
	if err != nil {
		return outcome{}, err
	}
	seen, err := im.tx.SyncedVersions(kindForeignContent, a.content)
	if err != nil {
		return outcome{}, err
	}
	if len(seen) > 0 {
		if len(a.earlier) == 0 { // the same record under another id, whose edits are followed too
			seen[0].Kind, seen[0].FileID = kindForeignKey, a.key
			err = im.tx.AddSynced(seen[0])
		}

		if im.written[number(a.content)] || err != nil {
			return skippedFor(skipRepeat), err
		}

		// As in the run that saved it, which may have been interrupted before a record with the same id.
		if a.key != a.content {
			im.written[number(a.key)] = true
		}

		f, err := im.revisit(a, seen[0].RecordID)
		f.repeats = !seen[0].Imported
		return f, err
	}
	if im.written[number(a.key)] && a.Updated == 0 {
		a.key = a.content
		a.earlier = nil // two records with one id, and nothing to say that one replaces the other
	}
	// The column for a digest holds the time of the version.
	if slices.ContainsFunc(a.earlier, func(v db.Synced) bool {
		return a.Updated != 0 && db.Time(v.Digest) > a.Updated
	}) {
		return skippedFor(skipOlder), nil
	}

	former, err := im.findFormer(a)
	if err != nil {
		return outcome{}, err
	}
	if former != nil && former.settled {
		return former.fate, nil
	}
	if former != nil {
		a.earlier = []db.Synced{former.Synced}
	}

	f, err := im.save(a)
	if err != nil || f.id == "" {
		return f, err
	}
	if f.kind == ingest.Added && a.to.unbound() {
		im.result.Unbound++
	}
	im.written[number(a.key)], im.written[number(a.content)] = true, true
	byKey := db.Synced{
		Source:   im.source,
		Kind:     kindForeignKey,
		FileID:   a.key,
		RecordID: f.id,
		FileHash: number(a.content),
		Digest:   int64(a.Updated),
		Imported: !f.repeats,
	}
	byContent := byKey
	byContent.Kind = kindForeignContent
	byContent.FileID = a.content
	return f, kernel.FirstError(im.tx.AddSynced(byKey, byContent), im.claimWordings(a, former, f.id))
}

func (im *importer) save(a *incoming) (outcome, error) {
	switch a.Kind {
	case Statement:
		return im.saveStatement(a)
	case History:
		return im.saveEpisode(a)
	case Synonym:
		return im.saveSynonym(a)
	}
	return im.saveLesson(a)
}

// revisit says what has become of an item that was imported before, and approves it if that is asked for now.
func (im *importer) revisit(a *incoming, id string) (outcome, error) {
	if gone, err := im.forgotten(id); err != nil || gone {
		return skippedFor(skipForgotten), err
	}

	proposal, err := ingest.Held[*db.Proposal](im.tx, id)
	switch {
	case err != nil || proposal == nil:
	case proposal.Status == db.StatusRejected:
		return skippedFor(skipRejected), nil
	case proposal.Status == db.StatusPending && im.request.Approve && proposal.Text == a.Text:
		if approved, err := im.approve(a, proposal); err != nil || approved {
			return updatedAs(id), err
		}
	}

	return unchangedAs(id), err
}

// forgotten reports whether an id has a tombstone, whatever kind of record it was.
func (im *importer) forgotten(id string) (bool, error) {
	return ingest.WasForgotten(im.tx, id, db.SearchableKinds()...)
}

// withdraw forgets what earlier imports made of a record that its tool now keeps from agents.
func (im *importer) withdraw(item Item) error {
	f := skippedFor(item.Skip)
	for part := range maxParts {
		versions, err := im.tx.SyncedVersions(kindForeignKey, im.hash("", partKey(item.Key, part)))
		if err != nil {
			return err
		}
		if len(versions) == 0 {
			break
		}

		for _, id := range (&incoming{earlier: versions}).own() {
			for _, kind := range db.SearchableKinds() {
				held, err := im.tx.Has(kind, id)
				if err != nil {
					return err
				}
				if !held {
					continue
				}

				f = outcome{kind: ingest.Removed}
				decision := db.Decision{
					Action:   "forget",
					Kind:     kind,
					RecordID: id,
					Detail:   fmt.Sprintf("in %s: %s", im.request.Format, item.Skip),
				}

				if err := kernel.FirstError(im.tx.Forget(kind, id), im.tx.Audit(decision)); err != nil {
					return err
				}
			}
		}
	}

	im.count(item, f)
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

// times returns when an item was made and last changed, as well as is known.
func (im *importer) times(a *incoming) (created, updated db.Time) {
	created = cmp.Or(a.Created, a.Updated, im.tx.Now())
	return created, max(created, a.Updated)
}
