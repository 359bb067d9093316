package ingest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/git/project"
	"agent-kernel/internal/jsonstore/recordjson"
)

// keepBoth leaves the store's version in force, and saves the source's under an
// id of its own. An approved memory comes in as a proposal to replace the other.
func (im *importer) keepBoth(j *job, id string) (Outcome, error) {
	copyID := fmt.Sprintf("%s-conflict-%08x", id, uint32(j.digest))
	var other candidate
	var err error

	if memory, ok := j.record.(*db.Memory); ok && memory.Status == db.StatusApproved {
		other, err = im.proposal(j, copyID, id, "Another version of "+id+", from "+filepath.Base(j.At.File)+".")
	} else {
		other, err = im.decode(j.Item, recordjson.Options{ID: copyID}, func(record db.Record) {
			if agent, ok := record.(*db.Agent); ok {
				agent.Aliases = nil // or the copy would lend its trust to the other's names
			}
		})
	}

	if err != nil {
		return 0, err
	}

	taken, err := wasEverHeld(im.tx, copyID, other.record.Kind())
	if err != nil {
		return 0, err
	}
	if !taken {
		im.fresh[other.record.Kind()] = false
		if err := im.tx.PutPrepared(other.prepared); err != nil {
			return 0, err
		}
	}
	return im.conflict(j, id, copyID)
}

func (im *importer) conflict(j *job, id, keptAs string) (Outcome, error) {
	im.listConflict(j, id, keptAs)
	return Conflicted, im.tx.Audit(db.Decision{Action: "conflict", Kind: j.Kind, RecordID: id, Detail: keptAs})
}

func (im *importer) listConflict(j *job, id, keptAs string) {
	c := Conflict{Kind: j.Kind, ID: id, At: j.At.String(), KeptAs: keptAs}
	if memory, ok := j.record.(*db.Memory); ok {
		c.Bucket = memory.Bucket
	}
	im.report.Conflicts = listed(im.report.Conflicts, c)
}

// proposal makes a pending proposal of a memory. If the store has the memory rival, approving retires that.
func (im *importer) proposal(j *job, id, rival, reason string) (candidate, error) {
	replaces, err := im.tx.Has(db.KindMemory, rival)
	if err != nil {
		return candidate{}, err
	}

	item := j.Item
	item.Kind = db.KindProposal
	item.Place = db.StatusPending
	item.Foreign = true
	item.Value = item.Value.Without("status", "approvedAt", "enforcement", "supersededBy", "supersedes", "decidedAt",
		"decisionReason")

	return im.decode(item, recordjson.Options{ID: id}, func(record db.Record) {
		p := record.(*db.Proposal)
		p.Reason = strings.TrimSpace(reason + " " + p.Reason)
		p.Source.Channel = "import"
		p.Supersedes = ""
		if replaces {
			p.Supersedes = rival
		}
		p.CreatedAt = cmp.Or(p.CreatedAt, im.tx.Now())
		p.UpdatedAt = im.tx.Now()
	})
}

// review is merge for a bundle that is not trusted.
func (im *importer) review(j *job) (Outcome, error) {
	switch record := j.record.(type) {
	case *db.Config, *db.Agent, *db.Skill, *db.Proposal:
		const why = "left out, as it would take effect without review; `migrate json` or `import --replace` takes it"
		return im.skip(j, why), nil
	case *db.Memory:
		return im.propose(j, record)
	}
	return im.merge(j)
}

// propose puts a memory in the inbox, unless its text has been seen here or it was forgotten.
func (im *importer) propose(j *job, memory *db.Memory) (Outcome, error) {
	if memory.Status != db.StatusApproved && memory.Status != db.StatusPending {
		return im.skip(j, "a memory that is not in force was left out"), nil
	}
	if forgotten, err := im.tx.Forgotten(db.KindMemory, j.fileID); err != nil || forgotten {
		return im.skip(j, skipForgotten), err
	}

	earlier, err := im.tx.History(db.KindMemory, j.fileID)
	if err != nil {
		return 0, err
	}
	if current, err := im.tx.Get(db.KindMemory, j.fileID); err == nil && current.(*db.Memory).Text != memory.Text &&
		slices.ContainsFunc(earlier, func(v db.Revision) bool { return v.Record.(*db.Memory).Text == memory.Text }) {
		return im.skip(j, skipEarlier), nil
	}

	id := j.fileID
	clashes, err := wasEverHeld(im.tx, id, db.KindMemory, db.KindProposal)
	if err != nil {
		return 0, err
	}
	if clashes {
		id = fmt.Sprintf("%s-import-%08x", j.fileID, uint32(j.digest))
	}

	repeat, err := im.isRepeat(memory)
	if err != nil {
		return 0, err
	}

	taken, err := wasEverHeld(im.tx, id, db.KindProposal)
	if err != nil || repeat || taken || strings.TrimSpace(memory.Text) == "" {
		im.listConflict(j, j.fileID, "")
		return Unchanged, err
	}

	proposal, err := im.proposal(j, id, j.fileID, "Imported from "+filepath.Base(j.At.File)+".")
	if err != nil {
		return 0, err
	}
	if id != j.fileID {
		im.listConflict(j, j.fileID, id)
	}
	im.report.Proposed = append(im.report.Proposed, id)
	return Added, im.tx.PutPrepared(proposal.prepared)
}

// isRepeat reports whether a memory or proposal has the same text, and is not of another project.
func (im *importer) isRepeat(memory *db.Memory) (bool, error) {
	repeat := false
	for _, kind := range []db.Kind{db.KindMemory, db.KindProposal} {
		err := im.tx.Each(kind, db.Filter{SameText: memory.Text}, func(record db.Record) error {
			known := recordjson.StatementOf(record)
			if known.ProjectID == "" || memory.ProjectID == "" || known.ProjectID == memory.ProjectID {
				repeat = true
			}
			return nil
		})
		if err != nil {
			return false, err
		}
	}
	return repeat, nil
}

// isOtherProject reports whether the store's project with an incoming project's id is a different one.
func (im *importer) isOtherProject(j *job) (bool, error) {
	theirs, ok := j.record.(*db.Project)
	if !ok {
		return false, nil
	}

	ours, err := Held[*db.Project](im.tx, j.fileID)
	if err != nil || ours == nil {
		return false, err
	}

	theirRemote := project.NormalizeRemote(theirs.Remote)
	ourRemote := project.NormalizeRemote(ours.Remote)
	bothHaveCommits := theirs.RootCommit != "" && ours.RootCommit != ""
	bothHaveRemotes := theirRemote != "" && ourRemote != ""

	switch {
	case theirs.Root == ours.Root,
		bothHaveCommits && theirs.RootCommit == ours.RootCommit,
		bothHaveRemotes && theirRemote == ourRemote:
		return false, nil
	case bothHaveCommits || bothHaveRemotes:
		return true, nil
	}

	// With nothing to compare, two folders that are both here are two projects.
	return isReachable(theirs.Root) && isReachable(ours.Root), nil
}

// isReachable is unlike fspath.Exists in that a broken link does not count.
func isReachable(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
