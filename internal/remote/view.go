package remote

import (
	"maps"

	"agent-kernel/db"
	"agent-kernel/internal/audience"
)

// The branch holds only views of records: what the remote's audience may have of them. So records are compared and
// merged as views, and what a view leaves out is put back before the result is saved.

// view returns what this remote may have of a record, or nil.
func (s *scope) view(record db.Record) db.Record {
	if record == nil {
		return nil
	}

	to := audience.Audience{Circle: audience.PersonalRemote}
	if s.Project != "" {
		to.Circle = audience.Team
	}
	return to.View(record)
}

// withEvidenceOf returns their lesson with our evidence. Each machine keeps the output that it saw itself,
// and a difference in that is no change to send or to receive.
func withEvidenceOf(ours, theirs db.Record) db.Record {
	own, isLesson := ours.(*db.Lesson)
	if !isLesson || theirs == nil || own.Evidence.OutputExcerpt == "" {
		return theirs
	}

	lesson := *theirs.(*db.Lesson)
	lesson.Evidence = own.Evidence
	lesson.Symptoms = own.Symptoms
	lesson.Signature = own.Signature
	return &lesson
}

// withWithheld completes a merged view from this machine's whole record. A field that the merge left as it was in
// our view is as it was in the whole.
func (s *scope) withWithheld(merged, whole db.Record) (db.Record, error) {
	result := fieldsOf(merged)
	sent := fieldsOf(s.view(whole))
	kept := fieldsOf(whole)

	names := maps.Clone(kept)
	maps.Copy(names, sent)
	for name := range names {
		if result[name] == sent[name] {
			result[name] = kept[name]
		}
	}

	record, err := result.record(merged.Kind())
	if lesson, isLesson := record.(*db.Lesson); isLesson && err == nil && kept["repair"] != sent["repair"] {
		keepOwnRepair(lesson, whole.(*db.Lesson))
	}
	return record, err
}

// keepOwnRepair gives a merged lesson back the repair of which this machine alone has the whole, such as its diff.
// Another machine's repair is still told, by its summary among the fixes.
func keepOwnRepair(merged, own *db.Lesson) {
	repair := *own.Repair
	if merged.Repair != nil {
		repair.Worked = max(repair.Worked, merged.Repair.Worked)
	}
	merged.Repair = &repair

	if len(merged.FixRecipe) == 0 {
		merged.FixRecipe = own.FixRecipe
	}
}

// withLaterRepair returns our view of a lesson with the branch's repair, unless ours is later. Machines keep their own
// repairs, and would otherwise send them in turn for ever.
func withLaterRepair(ours, theirs db.Record) db.Record {
	own, isLesson := ours.(*db.Lesson)
	other, isOnBranch := theirs.(*db.Lesson)
	if !isLesson || !isOnBranch || own.Repair == nil || other.Repair == nil || own.Repair.At > other.Repair.At {
		return ours
	}

	lesson := *own
	lesson.Repair = other.Repair
	return &lesson
}
