package ingest

import (
	"errors"
	"fmt"
	"slices"

	"agent-kernel/db"
	"agent-kernel/internal/jsonstore/recordjson"
)

const (
	actionImport  = "import"
	skipEarlier   = "an earlier version of a record did not replace the store's"
	skipForgotten = "a forgotten record was not brought back"
)

// lineage is what is known of an incoming record's past.
type lineage struct {
	// id is the record in the store that it is a version of.
	id string
	// versions are those that any source has held under its id in the file.
	versions []db.Synced
	// base is the version that this source held last time, if any.
	base *db.Synced
}

// isLatest reports whether a version is the one that this source held last time.
func (im *importer) isLatest(v db.Synced) bool { return v.Source == im.source && v.Latest }

// meet notes that this run has read the record that the store knows by id.
func (im *importer) meet(j *job, id string) {
	how := met
	if j.Flat {
		how = metInFlatFile
	}
	im.met.Set(j.Kind, id, how)
	if _, taken := im.projectIDs[j.fileID]; j.Kind == db.KindProject && !taken {
		im.projectIDs[j.fileID] = id
	}
}

func (im *importer) skip(j *job, why string) Outcome {
	im.report.warn(j.Kind, j.At, why)
	return Skipped
}

// passOver counts a record that has not changed in its file.
func (im *importer) passOver(j *job) error {
	im.meet(j, j.syncedAs)
	forgotten, err := im.tx.Forgotten(j.Kind, j.syncedAs)
	if forgotten && j.Kind != db.KindProject {
		im.report.Count(j.Kind, im.skip(j, skipForgotten))
	} else {
		im.report.Count(j.Kind, Unchanged)
	}
	return err
}

// merge brings one decoded record into the store, and remembers that the source held it.
func (im *importer) merge(j *job) (outcome Outcome, err error) {
	seen := db.Synced{
		Source:   im.source,
		Kind:     j.Kind,
		FileID:   j.fileID,
		RecordID: j.fileID,
		FileHash: j.fileHash,
		Digest:   j.digest,
	}

	fresh, err := im.isFresh(j)
	if err != nil {
		return outcome, err
	}

	if fresh {
		im.meet(j, j.fileID)
		seen.Imported = true
		im.unsaved = append(im.unsaved, seen)
		return Added, im.tx.AddPrepared(j.prepared)
	}

	if err := im.saveSynced(); err != nil {
		return outcome, err
	}

	versions, err := im.tx.SyncedVersions(j.Kind, j.fileID)
	if err != nil {
		return outcome, err
	}
	if leftover, err := im.isLeftover(j, versions); err != nil || leftover {
		return im.skip(j, "a record of the flat layout gave way to its successor in the current one"), err
	}

	isTwin := func(v db.Synced) bool {
		return im.isLatest(v) && v.Digest == j.digest && im.met.Get(j.Kind, v.RecordID) != unmet
	}
	if at := slices.IndexFunc(versions, isTwin); at >= 0 {
		im.report.warn(j.Kind, j.At, "a record is there twice with the same content; it is kept once")
		seen.RecordID = versions[at].RecordID
		seen.Imported = versions[at].Imported
		return Unchanged, im.tx.AddSynced(seen)
	}

	line, err := im.trace(j, versions)
	if err != nil {
		return outcome, err
	}

	im.meet(j, line.id)
	if line.id != j.fileID {
		// Other records refer to a project by its id, so an export must show the new one.
		options := recordjson.Options{ID: line.id, ExportFileID: j.Kind != db.KindProject}
		j.candidate, err = im.decode(j.Item, options, nil)
		if err != nil {
			return outcome, err
		}
	}

	if outcome, err = im.reconcile(j, line); err != nil {
		return outcome, err
	}

	seen.RecordID = line.id
	seen.Imported = outcome == Added || outcome == Updated
	return outcome, im.tx.PutSynced(seen)
}

// isFresh reports whether a record is sure to be new to the store, so that there is nothing to reconcile it with.
func (im *importer) isFresh(j *job) (bool, error) {
	fresh := im.fresh[j.Kind] && im.met.Get(j.Kind, j.fileID) == unmet && !j.Flat &&
		(j.Kind != db.KindMemory || im.fresh[db.KindProposal])
	if !fresh || !im.shared {
		return fresh, nil
	}

	held, err := wasEverHeld(im.tx, j.fileID, j.Kind)
	return !held, err
}

func (im *importer) saveSynced() error {
	versions := im.unsaved
	im.unsaved = im.unsaved[:0]
	return im.tx.AddSynced(versions...)
}

// isLeftover reports whether a record of a flat file lives on in the current layout.
func (im *importer) isLeftover(j *job, versions []db.Synced) (bool, error) {
	if !j.Flat || im.met.Get(j.Kind, j.fileID) == met {
		return j.Flat, nil
	}

	// The npm tool gave an id of its own to a memory that had none.
	memory, ok := j.record.(*db.Memory)
	if _, named := j.Value.Get("id"); !ok || named || len(versions) > 0 {
		return false, nil
	}
	same, err := db.List[*db.Memory](&im.tx.Reader, db.Filter{SameText: memory.Text})
	return slices.ContainsFunc(same, func(m *db.Memory) bool { return im.met.Get(db.KindMemory, m.ID) == met }), err
}

// trace finds the record in the store that an entry stands for. Of several entries
// with one id, each later one gets an id made from its content.
func (im *importer) trace(j *job, versions []db.Synced) (lineage, error) {
	line := lineage{versions: versions}
	free := func(id string) bool { return im.met.Get(j.Kind, id) == unmet }
	at := slices.IndexFunc(versions, func(v db.Synced) bool { return v.Digest == j.digest && free(v.RecordID) })
	if at < 0 {
		at = slices.IndexFunc(versions, func(v db.Synced) bool { return im.isLatest(v) && free(v.RecordID) })
	}

	if at >= 0 {
		line.id = versions[at].RecordID
	} else {
		taken, err := im.isOtherProject(j)
		if err != nil {
			return line, err
		}

		line.id = j.fileID
		for taken || !free(line.id) {
			taken = false
			line.id = fmt.Sprintf("%s-%08x", line.id, uint32(j.digest))
		}
		if line.id != j.fileID {
			im.report.warn(j.Kind, j.At, "two different records have one id; both were kept, the later with a suffix")
		}
	}

	isBase := func(v db.Synced) bool {
		return im.isLatest(v) && v.RecordID == line.id
	}
	if at := slices.IndexFunc(versions, isBase); at >= 0 {
		line.base = &versions[at]
	}
	return line, nil
}

// reconcile decides between the source's version of a record and the store's.
func (im *importer) reconcile(j *job, line lineage) (Outcome, error) {
	current, err := im.tx.Get(j.Kind, line.id)
	if errors.Is(err, db.ErrNotFound) {
		return im.add(j, line.id)
	}
	if err != nil {
		return 0, err
	}

	digest := recordjson.Digest(current)
	// untouched: the store still has what this source held last time.
	untouched := line.base != nil && line.base.Digest == digest
	switch {
	case digest == j.digest && (untouched || im.options.Mode == Replace) && respelled(current, j.record):
		return im.update(j, current)
	case digest == j.digest:
		return Unchanged, nil
	case im.options.Mode == Replace:
		return im.update(j, current)
	case line.base != nil && line.base.Digest == j.digest, j.Kind == db.KindProject && !untouched:
		return Unchanged, nil
	}

	earlier, err := im.isEarlier(j, line)
	if err != nil {
		return 0, err
	}

	// asImported: nobody has changed the record here since some source supplied it.
	asImported := slices.ContainsFunc(line.versions, func(v db.Synced) bool { return v.Imported && v.Digest == digest })
	stepsBack := undoes(j.record, current)
	switch {
	case earlier && (stepsBack || !untouched || !line.base.Imported):
		return im.skip(j, skipEarlier), nil
	case !stepsBack && (untouched || (line.base == nil && asImported && updatedAt(j.record) > updatedAt(current))):
		return im.update(j, current)
	case !recordjson.SameSubstance(j.record, current):
		return im.keepBoth(j, line.id)
	}

	return im.reconcileDecision(j, current)
}

// reconcileDecision settles two versions that say the same, but may have been decided differently.
func (im *importer) reconcileDecision(j *job, current db.Record) (Outcome, error) {
	theirs, ok := j.record.(*db.Proposal)
	if !ok || theirs.Status == db.StatusPending || theirs.Status == current.(*db.Proposal).Status {
		return Unchanged, nil
	}
	if current.(*db.Proposal).Status == db.StatusPending {
		return im.update(j, current)
	}
	return im.conflict(j, current.RecordID(), "")
}

func (im *importer) add(j *job, id string) (Outcome, error) {
	forgotten, err := im.tx.Forgotten(j.Kind, id)
	switch {
	case err != nil:
		return 0, err
	case forgotten && j.Kind == db.KindProject:
		return Unchanged, nil // it was renamed or merged, and its id is an alias now
	case im.options.Mode == Replace:
		if purged, err := im.tx.Purged(j.Kind, id); err != nil || purged {
			return im.skip(j, "a purged record was not brought back"), err
		}
	case forgotten:
		return im.skip(j, skipForgotten), nil
	case j.Kind == db.KindMemory && im.met.Get(db.KindProposal, id) == unmet:
		proposal, err := Held[*db.Proposal](im.tx, id)
		if err != nil {
			return 0, err
		}
		if proposal != nil && proposal.Status == db.StatusRejected {
			return im.keepBoth(j, id) // approved there, rejected here
		}
	}

	return Added, im.tx.PutPrepared(j.prepared)
}

func (im *importer) update(j *job, current db.Record) (Outcome, error) {
	was := recordjson.BindingOf(current)
	now := recordjson.BindingOf(j.record)
	if was.ProjectID != nil && now.ProjectID != nil && *now.ProjectID == "" && was.Hint == now.Hint {
		*now.ProjectID = *was.ProjectID
	}
	im.report.SecretsRemoved += j.prepared.Redacted() // Revise finds them gone already
	return Updated, im.tx.Revise(j.record, actionImport)
}

// isEarlier reports whether the store or any source has held this very version before.
func (im *importer) isEarlier(j *job, line lineage) (bool, error) {
	isSame := func(v db.Synced) bool {
		return v.Digest == j.digest && v.RecordID == line.id
	}
	if slices.ContainsFunc(line.versions, isSame) {
		return true, nil
	}
	history, err := im.tx.History(j.Kind, line.id)
	return slices.ContainsFunc(history, func(v db.Revision) bool {
		return recordjson.Digest(v.Record) == j.digest
	}), err
}

// respelled reports whether a version that says the same is written otherwise, or names another project.
func respelled(current, incoming db.Record) bool {
	was := recordjson.BindingOf(current)
	now := recordjson.BindingOf(incoming)
	if was.ProjectID != nil && now.ProjectID != nil && *now.ProjectID != "" && *now.ProjectID != *was.ProjectID {
		return true
	}

	ours := recordjson.Encode(current).Value.Without("projectId")
	theirs := recordjson.Encode(incoming).Value.Without("projectId")
	return !ours.Equal(theirs)
}

// undoes reports whether incoming would take back a count or a decision.
func undoes(incoming, current db.Record) bool {
	switch now := current.(type) {
	case *db.Lesson:
		return incoming.(*db.Lesson).Occurrences < now.Occurrences
	case *db.Proposal:
		return now.Status != db.StatusPending && incoming.(*db.Proposal).Status != now.Status
	}
	return false
}

func updatedAt(record db.Record) db.Time {
	switch r := record.(type) {
	case *db.Lesson:
		return r.UpdatedAt
	case *db.Episode:
		return r.UpdatedAt
	case *db.Session:
		return r.UpdatedAt
	}

	if s := recordjson.StatementOf(record); s != nil {
		return s.UpdatedAt
	}
	return 0
}
