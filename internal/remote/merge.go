package remote

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/jsonstore/recordjson"
)

const actionSync = "sync"

// merger brings a commit's changes into the store.
type merger struct {
	tx     *db.Tx
	scope  *scope
	repo   *repository
	report *Report
	// rewound says that what has changed here since the base may be on the branch already.
	rewound bool
}

// receive merges the files that differ from the base commit's. One that was merely removed is no deletion, and is
// sent again.
func (m *merger) receive(base string, files tree) error {
	before, err := m.repo.files(base)
	if err != nil {
		return err
	}

	var added, changed []key
	for _, name := range slices.Sorted(maps.Keys(files)) {
		k, isRecord := keyOf(name)
		switch {
		case !isRecord || files[name] == before[name] || !slices.Contains(m.scope.kinds(), k.kind):
		case before[name] == "":
			added = append(added, k)
		default:
			changed = append(changed, k)
		}
	}

	// A file that the base lacks can be merged twice without harm, so those may be committed before the new base is.
	// The others add to counts, and must be committed with it.
	for _, k := range added {
		if err := m.giveWay(); err != nil {
			return err
		}
		if err := m.receiveIfValid(k, "", files); err != nil {
			return err
		}
	}
	for _, k := range changed {
		if err := m.receiveIfValid(k, before[k.path()], files); err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) giveWay() error {
	gave, err := m.tx.GiveWay()
	if gave {
		m.scope.projects, err = db.List[*db.Project](&m.tx.Reader, db.Filter{}) // another writer may have made one
	}
	return err
}

func (m *merger) receiveIfValid(k key, baseBlob string, files tree) error {
	err := m.receiveOne(k, baseBlob, files)
	if errors.Is(err, errInvalid) {
		m.report.Warnings = append(m.report.Warnings, err.Error())
	} else if err != nil {
		return fmt.Errorf("%s: %w", k.path(), err)
	}
	return nil
}

func (m *merger) receiveOne(k key, baseBlob string, files tree) error {
	theirs, err := m.scope.load(m.repo, k, files[k.path()])
	if err != nil {
		return err
	}
	ours, err := localVersion(&m.tx.Reader, k)
	if err != nil {
		return err
	}

	m.scope.placeBeside(ours.record, &theirs)
	for _, record := range []db.Record{theirs.record, ours.record} {
		if record != nil && !m.scope.carries(record) {
			return fmt.Errorf("%s %w of this remote: it belongs to another project, or to none", k.path(), errInvalid)
		}
	}
	if theirs.stranger != nil {
		if *projectOf(theirs.record), err = m.scope.adopt(m.tx, theirs.stranger); err != nil {
			return err
		}
	}

	base, err := m.scope.load(m.repo, k, baseBlob)
	if err != nil && !errors.Is(err, errInvalid) {
		return err
	}
	m.scope.placeBeside(ours.record, &base)

	// What may not be sent is not taken either, such as the proposals that an earlier release pushed to a team.
	for _, record := range []db.Record{theirs.record, ours.record} {
		if record != nil && m.scope.view(record) == nil {
			return nil
		}
	}

	switch {
	case theirs.record != nil && ours.record != nil:
		return m.combine(k, base, ours.record, theirs.record)
	case theirs.record != nil && ours.deletedAt == 0:
		m.report.Received.Added++
		return m.add(theirs.record, files)
	case theirs.record != nil:
		return m.receiveOfDeleted(k, base, ours, theirs.record)
	}
	return m.receiveDeletion(k, base, ours, theirs)
}

// merge is mergeFields. In a rewound store, what both sides have counted is taken to be the same events.
func (m *merger) merge(base, ours, theirs fields) (merged fields, clashes []string) {
	if m.rewound && base != nil {
		base = maps.Clone(base)
		for _, name := range counters {
			countedByBoth := min(decoded[int](ours[name]), decoded[int](theirs[name]))
			base[name] = encoded(max(decoded[int](base[name]), countedByBoth))
		}
	}
	return mergeFields(base, ours, theirs)
}

func (m *merger) audit(action string, k key, detail string) error {
	return m.tx.Audit(db.Decision{Action: action, Kind: k.kind, RecordID: k.id, Detail: detail})
}

func (m *merger) conflict(k key, keptAs, outcome string) error {
	m.report.Conflicts = append(m.report.Conflicts, Conflict{k.kind, k.id, keptAs, outcome})
	return m.audit("conflict", k, strings.TrimSpace(outcome+" "+keptAs))
}

// add saves a new record. A lesson takes in this machine's own on the same error, if that was never sent: so one
// error has one count.
func (m *merger) add(record db.Record, files tree) error {
	theirs, isLesson := record.(*db.Lesson)
	if !isLesson || theirs.Signature == "" {
		return m.tx.Put(record)
	}
	whole, err := m.unsentTwin(theirs, files)
	if err != nil {
		return err
	}
	if whole == nil {
		return m.tx.Put(record)
	}

	ourView := m.scope.view(whole)
	ours := fieldsOf(ourView)
	merged, clashes := m.merge(fields{}, ours, fieldsOf(withEvidenceOf(ourView, m.scope.view(theirs))))
	if record, err = m.keepBothRemedies(key{db.KindLesson, theirs.ID}, merged, ours, clashes); err != nil {
		return err
	}
	if record, err = m.scope.withWithheld(record, whole); err != nil {
		return err
	}

	if err := m.tx.Forget(db.KindLesson, whole.ID); err != nil {
		return err
	}
	if err := m.audit("merge", key{db.KindLesson, whole.ID}, theirs.ID); err != nil {
		return err
	}
	return m.tx.Put(record)
}

// unsentTwin returns this machine's lesson on the same error of the same command, if the branch does not have it, or
// nil.
func (m *merger) unsentTwin(theirs *db.Lesson, files tree) (*db.Lesson, error) {
	theirView := m.scope.view(theirs).(*db.Lesson)

	// Our signature is that of the whole output, and theirs may be that of its error lines alone.
	for _, filter := range []db.Filter{
		{Signature: theirs.Signature},
		{ErrorSignature: cmp.Or(theirs.ErrorSignature, theirs.Signature)},
	} {
		known, err := db.List[*db.Lesson](&m.tx.Reader, filter)
		if err != nil {
			return nil, err
		}

		for _, l := range known {
			sameProject := l.ProjectID == theirs.ProjectID && (l.ProjectID != "" || l.Project == theirs.Project)
			if !sameProject || files[key{db.KindLesson, l.ID}.path()] != "" {
				continue
			}
			ourView, mayTravel := m.scope.view(l).(*db.Lesson)
			if mayTravel && ourView.Signature == theirView.Signature &&
				slices.Equal(strings.Fields(ourView.Evidence.Command), strings.Fields(theirView.Evidence.Command)) {
				return l, nil
			}
		}
	}
	return nil, nil
}

// combine merges a record that both sides hold. whole is this machine's record, with what the remote may not have.
func (m *merger) combine(k key, base version, whole, theirRecord db.Record) (err error) {
	ourRecord := m.scope.view(whole)
	ours := fieldsOf(ourRecord)
	was := fieldsOf(withEvidenceOf(ourRecord, m.scope.view(base.record)))
	theirs := fieldsOf(withEvidenceOf(ourRecord, m.scope.view(theirRecord)))

	if was == nil && k.kind == db.KindMemory {
		was = uneditedSide(ours, theirs)
	}
	merged, clashes := m.merge(was, ours, theirs)

	var record db.Record
	switch {
	case k.kind == db.KindLesson:
		record, err = m.keepBothRemedies(k, merged, ours, clashes)
	case len(clashes) > 0:
		// Half of each version would be a rule that nobody wrote.
		for _, name := range substance {
			merged[name] = theirs[name]
		}
		record, err = merged.record(k.kind)
		if err == nil {
			err = m.keepCopy(k, ours)
		}
	default:
		record, err = merged.record(k.kind)
	}

	if err == nil && k.kind == db.KindProposal && decidedBothWays(was, ours, theirs) {
		err = m.conflict(k, "", "it was approved on one machine and rejected on another; "+
			"the memory stays until somebody forgets it")
	}
	if err != nil || sameFields(record, ourRecord) {
		return err
	}

	if record, err = m.scope.withWithheld(record, whole); err != nil {
		return err
	}
	m.report.Received.Changed++
	if k.kind == db.KindLesson && sameSubstance(merged, ours) && merged["repair"] == ours["repair"] {
		return m.tx.Put(record) // a count that rose is no new version
	}
	return m.tx.Revise(record, actionSync)
}

// uneditedSide returns the side that is still at its first version while the other is not, or nil.
// Stores that were filled from one source have no base, and that side can stand in for it.
func uneditedSide(ours, theirs fields) fields {
	ourVersion := decoded[int](ours["version"])
	theirVersion := decoded[int](theirs["version"])

	switch {
	case ourVersion <= 1 && theirVersion > 1:
		return ours
	case theirVersion <= 1 && ourVersion > 1:
		return theirs
	}
	return nil
}

// decidedBothWays reports whether one side approved a proposal and the other rejected it, ours since the base.
func decidedBothWays(base, ours, theirs fields) bool {
	decisions := []string{decoded[string](ours["status"]), decoded[string](theirs["status"])}
	return slices.Contains(decisions, db.StatusApproved) && slices.Contains(decisions, db.StatusRejected) &&
		base["status"] != ours["status"]
}

// keepBothRemedies lets a lesson hold both causes or fixes, since a copy of it would split its count.
func (m *merger) keepBothRemedies(k key, merged, ours fields, clashes []string) (db.Record, error) {
	for _, name := range clashes {
		switch name {
		case "fixRecipe":
			merged[name] = encoded(mergeSets(nil, decoded[[]string](ours[name]), decoded[[]string](merged[name])))
		case "rootCause", "preventionRule":
			both := decoded[string](merged[name]) + "\n" + decoded[string](ours[name])
			merged[name] = encoded(strings.TrimSpace(both))
		}
	}

	record, err := merged.record(k.kind)
	if err == nil && len(clashes) > 0 {
		err = m.conflict(k, "", "two machines gave it another "+strings.Join(clashes, " and ")+
			", and it now holds both")
	}
	return record, err
}

// keepCopy saves this machine's version under an id of its own. That of a memory waits in the inbox, to replace the
// other.
func (m *merger) keepCopy(k key, ours fields) error {
	kind := k.kind
	outcome := "the other machine's version took its id, and this one's is kept"
	if k.kind == db.KindMemory {
		kind = db.KindProposal
		outcome = "the other machine's version is in force, and this one's waits in the inbox"
	}

	copied := maps.Clone(ours)
	id := fmt.Sprintf("%s-conflict-%.4x", k.id, sha256.Sum256([]byte(encoded(ours))))
	copied["id"] = encoded(id)
	copied[carriedField] = ""
	record, err := copied.record(kind)
	if err != nil {
		return err
	}

	if k.kind == db.KindMemory {
		s := recordjson.StatementOf(record)
		s.Status = db.StatusPending
		s.Supersedes = k.id
		s.Reason = "Another version of " + k.id + ", from a sync."
	}
	if err := m.tx.Put(record); err != nil {
		return err
	}
	return m.conflict(k, id, outcome)
}
