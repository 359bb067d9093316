package export

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/jsonstore"
	"agent-kernel/internal/jsonstore/recordjson"
)

// ErrNotImported means that the destination has changes which an export would lose.
var ErrNotImported = errors.New("has changes that were not imported")

// inventory is what a destination held before the export.
type inventory struct {
	// ids counts the records with each id, and versions marks each id with a hash.
	ids      jsonstore.IDs[int32]
	versions jsonstore.IDs[bool]
	// records counts by kind those that have not been written again.
	records map[db.Kind]int
	// ours says of each file whether the store knows every record in it, so that it may be removed.
	ours      map[string]bool
	decisions map[string]db.Time

	edits     []string // the first few
	editCount int
}

func newInventory() *inventory {
	return &inventory{
		ids:      jsonstore.NewIDs[int32](),
		versions: jsonstore.NewIDs[bool](),
		records:  map[db.Kind]int{},
		ours:     map[string]bool{},
	}
}

func versionKey(id string, hash int64) string { return id + "\x00" + strconv.FormatInt(hash, 36) }

// take says how to count a version that is being written.
func (held *inventory) take(v db.Synced) func(*Counts) {
	left := held.ids.Get(v.Kind, v.FileID)
	if left == 0 {
		return func(c *Counts) { c.Added++ }
	}

	held.ids.Set(v.Kind, v.FileID, left-1)
	held.records[v.Kind]--
	if held.versions.Get(v.Kind, versionKey(v.FileID, v.FileHash)) {
		return func(c *Counts) { c.Unchanged++ }
	}
	return func(c *Counts) { c.Updated++ }
}

func (held *inventory) edited(what string) {
	held.editCount++
	if len(held.edits) < 5 {
		held.edits = append(held.edits, what)
	}
}

// survey reads what the destination holds. Unless force is set, it fails if the store has not seen all of that.
func (e *exporter) survey(path string, force bool) error {
	files, err := jsonstore.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}

	held := e.held
	held.decisions = files.Decisions(func(jsonfile.Position, string) {})
	visitor := jsonstore.Visitor{Record: e.inspect, Broken: func(_ db.Kind, fault *jsonfile.Error) error {
		held.ours[fault.At.File] = false
		held.edited(fault.Error())
		return nil
	}}

	if err := errors.Join(files.WalkProjects(visitor),
		files.Walk(visitor)); err != nil || force || held.editCount == 0 {
		return err
	}
	if more := held.editCount - len(held.edits); more > 0 {
		held.edits = append(held.edits, fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("%s %w:\n  %s", path, ErrNotImported, strings.Join(held.edits, "\n  "))
}

func (e *exporter) inspect(entry jsonstore.Entry) error {
	if entry.Flat || entry.Kind == "" { // flat files are never written
		return nil
	}

	held := e.held
	id := entry.ID()
	hash := entry.Hash()
	versions, err := e.r.SyncedVersions(entry.Kind, id)
	if err != nil {
		return err
	}

	seen := slices.ContainsFunc(versions, func(v db.Synced) bool { return v.FileHash == hash })
	if !seen { // an export from a read-only store leaves no trace in it
		record, err := e.r.Get(entry.Kind, id)
		if err != nil && !errors.Is(err, db.ErrNotFound) {
			return err
		}
		seen = err == nil && itemInFolder(record).Hash() == hash
	}

	if !seen {
		held.edited(fmt.Sprintf("%s: a new or changed %s", entry.At, entry.Kind))
	}

	for _, file := range []string{entry.At.File, entry.BodyFile} {
		if ours, listed := held.ours[file]; file != "" && (ours || !listed) {
			held.ours[file] = seen || len(versions) > 0
		}
	}

	if key := versionKey(id, hash); !held.versions.Get(entry.Kind, key) && (seen || len(versions) > 0) {
		held.versions.Set(entry.Kind, key, true)
		held.ids.Set(entry.Kind, id, held.ids.Get(entry.Kind, id)+1)
		held.records[entry.Kind]++
	}
	return e.ctx.Err()
}

// itemInFolder returns a record as reading a store folder would give it: a skill's body comes last, from its own file.
func itemInFolder(record db.Record) recordjson.Item {
	item := recordjson.Encode(record)
	if skill, ok := record.(*db.Skill); ok && skill.Body != "" {
		item.Value = item.Value.Without("body")
		item.Value.Items = append(item.Value.Items, jsonfile.Text(skill.Body).Named("body"))
	}
	return item
}
