// Package recordjson converts between records and the JSON of the npm tool.
//
// Decode understands loose spellings, and leaves in the record's Carried whatever
// its fields do not reproduce. Encode uses that to give back each untouched field
// exactly as it came.
package recordjson

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/text/redact"
)

const maxIDBytes = 1024

// Item is a record as it lies in a file.
type Item struct {
	Kind  db.Kind
	Value jsonfile.Value
	// Place is what the record's location says: a memory's bucket, a proposal's
	// inbox folder, an observation's session, or the id of a config.
	Place string
	// Name is the id of a record that has none: its file's name, or its key.
	Name string
	// Type is the type of a memory that has none.
	Type string
	// Foreign marks a record from outside the npm tool's current layout. It is
	// given the usual keys and the missing fields, so that the tool can read it.
	Foreign bool
}

// Options is what Decode needs beyond the record's own file.
type Options struct {
	// ID replaces the record's id. With ExportFileID, exports still show the file's.
	ID           string
	ExportFileID bool
	// Projects maps the project ids of the file to those of the store. Others bind nothing.
	Projects map[string]string
	// DecidedAt gives the times of decisions by proposal id.
	DecidedAt map[string]db.Time
	// Warn receives each oddity that was kept, in words that do not name the record.
	Warn func(string)
}

type decoder struct {
	Item
	options Options
}

// Decode returns the record that an item holds.
func Decode(item Item, options Options) (db.Record, error) {
	d := decoder{item, options}
	if item.Value.Kind != jsonfile.Object {
		return nil, fmt.Errorf("expected an object, found %s", item.Value.Kind)
	}
	record := item.Kind.New()
	if record == nil {
		return nil, errors.New("cannot tell what kind of record this is: " +
			"it has no text, errorSignature or other known field")
	}
	id := item.ID()
	if len(id) > maxIDBytes {
		return nil, fmt.Errorf("the id is longer than the limit of %d bytes", maxIDBytes)
	}
	if options.ID != "" {
		id = options.ID
	}
	if config, ok := record.(*db.Config); ok {
		config.ID = id
		config.Body = item.Value.AppendCompact(nil)
		return config, nil
	}
	s, l := open(record)
	if err := d.fill(s, l, item.Value, ""); err != nil {
		return nil, err
	}
	s.FieldByIndex(l.fields[0].index).SetString(id)
	if err := d.settle(record); err != nil {
		return nil, err
	}
	db.Derive(record)

	r := l.compare(item.Value, render(record), item.Foreign)
	if lesson, ok := record.(*db.Lesson); ok {
		r.NoFingerprint = lesson.Fingerprint == ""
	}
	// A record that came without an id leaves with ours, or it could not be recognised after an edit.
	if (options.ID != "" && !options.ExportFileID) || item.ownID() == "" {
		delete(r.Spelled, l.fields[0].key)
		delete(r.While, l.fields[0].key)
	}
	if b := BindingOf(record); b.ProjectID != nil && *b.ProjectID != "" {
		delete(r.Spelled, "projectId") // the project may have another id here
	} else if b.Hint != "" {
		r.Loose = b.revision
	}
	s.FieldByIndex(l.carried).SetString(r.String())
	return record, nil
}

func (d decoder) warn(format string, args ...any) {
	if d.options.Warn != nil {
		d.options.Warn(fmt.Sprintf(format, args...))
	}
}

// quote shows a file's own words in a message: briefly, and without secrets.
func quote(text string) string {
	redacted, _ := redact.Text(text)
	return fmt.Sprintf("%.40q", redacted)
}

func (d decoder) fill(s reflect.Value, l *layout, object jsonfile.Value, path string) error {
	var unknown map[string]bool
	for i, index := range l.match(object) {
		member := object.Items[i]
		if index < 0 {
			known, ok := l.byKey[member.Key]
			if (ok && l.fields[known].key == member.Key) || unknown[member.Key] {
				return fmt.Errorf("the key %s appears twice: remove one", quote(path+member.Key))
			}
			set(&unknown, member.Key, true)
			d.warn("unknown field %s was kept", quote(path+member.Key))
			continue
		}

		if member.Kind == jsonfile.Null || (member.Kind == jsonfile.String && member.Text == "") {
			continue
		}

		f := l.fields[index]
		wanted := "an object"
		to := s.FieldByIndex(f.index)

		if f.nested == nil {
			wanted = assign(to, member)
		} else if member.Kind == jsonfile.Object {
			if to.Kind() == reflect.Pointer {
				to.Set(reflect.New(to.Type().Elem()))
			}
			if err := d.fill(reflect.Indirect(to), f.nested, member, path+f.key+"."); err != nil {
				return err
			}
			continue
		}

		if wanted != "" {
			d.warn("%s is not %s; it was kept for export but is not used", path+f.key, wanted)
		}
	}

	return nil
}

// render returns all of a record's fields as the npm tool spells them.
func render(record db.Record) jsonfile.Value {
	s, l := open(record)
	rendered := l.render(s)
	if record.Kind() == db.KindProposal {
		rendered.Items[l.byKey["status"]].Text = db.StatusPending // its folder holds the state
	}
	return rendered
}

// Encode returns a record as a file holds it.
func Encode(record db.Record) Item {
	item := Item{Kind: record.Kind(), Place: placeOf(record), Name: record.RecordID()}
	if config, ok := record.(*db.Config); ok {
		item.Value, _ = jsonfile.Parse(string(config.Body)) // the store holds only valid JSON
		return item
	}

	_, l := open(record)
	r := parseResidual(Carried(record))
	var omit []string
	if r.Loose != "" && r.Loose == BindingOf(record).revision {
		omit = append(omit, "projectId") // binding is no edit, and follows from the hints again
	}

	rendered := render(record)
	if r.NoFingerprint {
		rendered.Items[l.byKey["fingerprint"]].Text = "" // whoever reads it computes the same
	}
	item.Value = l.restore(rendered, r, omit...)
	return item
}

func placeOf(record db.Record) string {
	switch r := record.(type) {
	case *db.Memory:
		return r.Bucket
	case *db.Proposal:
		return r.Status
	case *db.Observation:
		return r.SessionID
	case *db.Config:
		return r.ID
	}
	return ""
}

// member returns an object's member under any spelling of key.
func member(object jsonfile.Value, key string) (jsonfile.Value, bool) {
	if v, ok := object.Get(key); ok {
		return v, true
	}

	key = FoldKey(key)
	for _, v := range object.Items {
		if FoldKey(v.Key) == key {
			return v, true
		}
	}
	return jsonfile.Value{}, false
}

// ownID returns the id that an item states, or "".
func (item Item) ownID() string {
	key := "id"
	switch item.Kind {
	case db.KindConfig:
		return item.Place
	case db.KindProject:
		key = "projectId"
	case db.KindAgent:
		key = "agentId"
	}

	if id, _ := member(item.Value, key); strings.TrimSpace(id.Text) != "" {
		return id.Text
	}
	return ""
}

// ID returns the id that an item has in its file. One without gets the same id on every reading.
func (item Item) ID() string {
	if id := cmp.Or(item.ownID(), item.Name); id != "" {
		return id
	}

	identity := item.Value
	if text, ok := member(item.Value, "text"); ok && item.Kind != db.KindObservation {
		identity = text
	}

	prefix := string(item.Kind)
	if item.Kind == db.KindLesson {
		prefix = "failure_lesson"
	}
	return fmt.Sprintf("%s_%016x", prefix, uint64(hashOf("", identity)))
}

// Binding is how a record belongs to a project.
type Binding struct {
	// ProjectID is the record's own field, or nil for a kind that is not bound.
	ProjectID *string
	// Hint is the folder and name from which the project can be inferred, if any.
	Hint     string
	revision string
}

// BindingOf returns how a record belongs to a project.
func BindingOf(record db.Record) Binding {
	bind := func(id *string, hint string, version int, updated db.Time) Binding {
		return Binding{id, hint, fmt.Sprint(version, "@", int64(updated))}
	}
	switch r := record.(type) {
	case *db.Lesson:
		return bind(&r.ProjectID, r.Evidence.Cwd+r.Project, r.Version, r.UpdatedAt)
	case *db.Episode:
		return bind(&r.ProjectID, r.Project, r.Version, r.UpdatedAt)
	}

	if s := StatementOf(record); s != nil && s.Scope == db.ScopeProject {
		return bind(&s.ProjectID, s.Source.Cwd, s.Version, s.UpdatedAt)
	}
	return Binding{}
}

// StatementOf returns the statement of a memory or proposal, or nil.
func StatementOf(record db.Record) *db.Statement {
	switch r := record.(type) {
	case *db.Memory:
		return &r.Statement
	case *db.Proposal:
		return &r.Statement
	}
	return nil
}

// IsCheckoutDraft reports whether a record comes and goes with a file of one checkout. Such a one is neither exported
// nor synced.
func IsCheckoutDraft(record db.Record) bool {
	p, isProposal := record.(*db.Proposal)
	return isProposal && p.Status == db.StatusPending && strings.HasPrefix(p.ID, db.DraftPrefix)
}
