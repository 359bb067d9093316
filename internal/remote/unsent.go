package remote

import (
	"errors"
	"maps"
	"slices"

	"agent-kernel/db"
)

// unsent counts the records that differ from a commit's files, and gives put their new content, unless it is nil.
func (s *scope) unsent(
	r *db.Reader,
	repo *repository,
	files tree,
	put func(path string, content []byte) error,
) (counts Counts, err error) {
	send := func(count *int, k key, content []byte) error {
		*count++
		if put == nil {
			return nil
		}
		return put(k.path(), content)
	}

	absent := maps.Clone(files)
	for _, kind := range s.kinds() {
		err := r.Each(kind, db.Filter{}, func(record db.Record) error {
			k := key{kind, record.RecordID()}
			delete(absent, k.path())

			content, isNew, err := s.outgoing(repo, k, record, files[k.path()])
			switch {
			case err != nil || content == nil:
				return err
			case isNew:
				return send(&counts.Added, k, content)
			}
			return send(&counts.Changed, k, content)
		})
		if err != nil {
			return counts, err
		}
	}

	for _, name := range slices.Sorted(maps.Keys(absent)) {
		k, isRecord := keyOf(name)
		if !isRecord || !slices.Contains(s.kinds(), k.kind) {
			continue
		}

		ours, err := localVersion(r, k)
		if err != nil {
			return counts, err
		}
		if ours.deletedAt == 0 {
			continue
		}

		theirs, err := s.load(repo, k, files[name])
		if err == nil && s.owesDeletion(ours, theirs) {
			err = send(&counts.Deleted, k, ours.deletionFile().encode())
		}
		if err != nil && !errors.Is(err, errInvalid) {
			return counts, err
		}
	}

	return counts, nil
}

// outgoing returns the file to send for a record, or nil if there is nothing to send. blob is the id of the record's
// file on the branch, or "". isNew says that the branch does not hold the record.
func (s *scope) outgoing(
	repo *repository,
	k key,
	record db.Record,
	blob string,
) (content []byte, isNew bool, err error) {
	if !s.carries(record) {
		return nil, false, nil
	}
	record = s.view(record)
	if record == nil {
		return nil, false, nil
	}

	content, err = s.encode(record)
	if err != nil || blob == blobID(content) {
		return nil, false, err
	}

	// The files may differ and the records not, since each machine has its own word for the project.
	theirs, err := s.load(repo, k, blob)
	s.placeBeside(record, &theirs)
	switch {
	case errors.Is(err, errInvalid):
		return nil, false, nil
	case err != nil:
		return nil, false, err
	case theirs.record == nil:
		return content, true, nil
	case !s.carries(theirs.record):
		return nil, false, nil
	}

	theirView := s.view(theirs.record)
	record = withLaterRepair(record, theirView)
	if sameFields(withEvidenceOf(record, theirView), record) {
		return nil, false, nil
	}

	content, err = s.encode(record)
	return content, false, err
}
