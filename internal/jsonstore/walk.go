package jsonstore

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/jsonstore/recordjson"
)

// Entry is one record of a source, not yet decoded.
type Entry struct {
	recordjson.Item
	At    jsonfile.Position
	Bytes int
	// Flat marks a record in a file of the flat layout.
	Flat bool
	// BodyFile is the SKILL.md that a skill's body came from.
	BodyFile string
}

// Visitor receives what Walk finds. Only Record must be set.
type Visitor struct {
	Record func(Entry) error
	// Broken receives a fault in a file. If it returns nil, the walk goes on at the
	// next line of JSON Lines, or else the next file. The default is to stop.
	Broken func(kind db.Kind, fault *jsonfile.Error) error
	// Strict says that any fault fails the whole, so that the next line is not looked for.
	Strict bool
	Warn   func(at jsonfile.Position, message string)
	// Progress counts kibibytes, roughly.
	Progress func(done, total int)
}

type walker struct {
	*Source
	Visitor
	projects bool
	done     int64
	skills   map[string]bool // the bodies that an index entry has claimed
}

// WalkProjects streams the projects, which other records refer to.
func (s *Source) WalkProjects(v Visitor) error {
	v.Progress = nil
	if !s.folder { // Walk meets the same faults
		v.Broken = func(db.Kind, *jsonfile.Error) error { return nil }
		v.Warn = nil
	}
	return (&walker{Source: s, Visitor: v, projects: true}).walk()
}

// PolicyPack returns the source's pack, or nil. Its patterns of secrets are needed before any other record is saved.
// Call it after WalkProjects, which has passed the pack of a single file, so that a large one is not read once more.
func (s *Source) PolicyPack() []byte {
	w := &walker{Source: s, projects: true}
	w.Record = func(Entry) error { return nil }
	for _, g := range s.groups {
		if !s.folder || g.like.Kind != db.KindConfig {
			continue
		}
		for _, name := range g.names {
			_ = w.file(g, name) // Walk reports the faults
		}
	}

	return s.policyPack
}

// Walk streams every record but the projects, in an order that depends only on the files.
func (s *Source) Walk(v Visitor) error {
	w := &walker{Source: s, Visitor: v, skills: map[string]bool{}}
	if err := w.walk(); err != nil || !s.folder {
		return err
	}
	w.checkIndex()
	return w.unlistedSkills()
}

func (w *walker) walk() error {
	for _, g := range w.groups {
		if w.folder && w.projects != (g.like.Kind == db.KindProject) {
			continue
		}
		for _, name := range g.names {
			if err := w.survive(g.like.Kind, w.file(g, name)); err != nil {
				return err
			}
			w.done += g.size(name)
		}
	}
	return nil
}

// stopped wraps a visitor's error, so that it is not taken for a fault of the file.
type stopped struct{ error }

func (s stopped) Unwrap() error { return s.error }

// survive passes a fault in a file to the visitor, and returns any other error.
func (w *walker) survive(kind db.Kind, err error) error {
	if errors.As(err, new(stopped)) {
		return err
	}

	fault, ok := errors.AsType[*jsonfile.Error](err)
	if failure, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		fault = &jsonfile.Error{At: jsonfile.Position{File: failure.Path}, Err: failure.Err}
		ok = true
	}

	if !ok {
		return err
	}
	if w.Broken == nil {
		return stopped{fault}
	}
	if err := w.Broken(kind, fault); err != nil {
		return stopped{err}
	}

	return nil
}

func (w *walker) warn(at jsonfile.Position, message string) {
	if w.Warn != nil {
		w.Warn(at, message)
	}
}

func (w *walker) file(g group, name string) error {
	r, err := jsonfile.Open(filepath.Join(g.dir, name))
	if err != nil {
		return err
	}
	defer r.Close()

	f := &fileReader{walker: w, r: r, form: g.form}
	like := g.like
	stem := strings.TrimSuffix(name, filepath.Ext(name))

	switch g.form {
	case single:
		like.Name = stem
	case bucket, lines, document:
		like.Place = cmp.Or(like.Place, stem)
	}

	if folder := filepath.Base(g.dir); !w.folder && filepath.Base(filepath.Dir(g.dir)) == InboxDir &&
		slices.Contains([]string{db.StatusPending, db.StatusApproved, db.StatusRejected}, folder) {
		like = recordjson.Item{Kind: db.KindProposal, Place: folder}
	}
	return f.read(like)
}

func (w *walker) emit(e Entry) error {
	if w.projects && e.Kind == db.KindConfig && e.Place == db.ConfigPolicies {
		w.policyPack = e.Value.AppendCompact(nil)
	}
	if w.projects != (e.Kind == db.KindProject) {
		return nil
	}

	if e.Kind == db.KindSkill && w.folder && e.Value.Kind == jsonfile.Object {
		if err := w.attachBody(&e); err != nil {
			return w.survive(e.Kind, err)
		}
	}

	if err := w.Record(e); err != nil {
		return stopped{err}
	}
	return nil
}

// attachBody adds a skill's SKILL.md to its entry, as the last member.
func (w *walker) attachBody(e *Entry) error {
	path := w.inside(SkillFile(e.ID()))
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && (!info.Mode().IsRegular() || info.Size() == 0)) {
		return nil
	}

	if err == nil && info.Size() > jsonfile.MaxBytes {
		return &jsonfile.Error{
			At:  jsonfile.Position{File: path},
			Err: fmt.Errorf("the file is larger than the limit of %d MiB", jsonfile.MaxBytes>>20),
		}
	}

	if w.skills[path] && !e.Flat {
		return nil // it belongs to an earlier skill with this id
	}

	w.skills[path] = true
	body, err := os.ReadFile(path)
	if err != nil {
		return err
	}

	e.Value = e.Value.Without("body")
	e.Value.Items = append(e.Value.Items, jsonfile.Text(strings.ToValidUTF8(string(body), "\uFFFD")).Named("body"))
	e.BodyFile = path
	e.Bytes += len(body)
	return nil
}

// unlistedSkills yields each SKILL.md that the skill index does not name.
func (w *walker) unlistedSkills() error {
	names, err := list(w.inside(SkillsDir))
	for _, name := range names {
		path := w.inside(SkillFile(name))
		if info, err := os.Stat(path); err != nil || info.Size() == 0 || w.skills[path] {
			continue
		}

		entry := jsonfile.Value{Kind: jsonfile.Object, Items: []jsonfile.Value{jsonfile.Text(name).Named("id")}}
		if err := w.emit(Entry{
			Item: recordjson.Item{Kind: db.KindSkill, Value: entry},
			At:   jsonfile.Position{File: path},
		}); err != nil {
			return err
		}
	}

	return err
}

// checkIndex warns of an episode index that has lost its whole archive. Otherwise
// the index is never read: it has no texts, and is often stale.
func (w *walker) checkIndex() {
	if slices.ContainsFunc(w.groups, func(g group) bool { return g.like.Kind == db.KindEpisode }) {
		return
	}

	r, err := jsonfile.Open(w.inside(IndexFile))
	if err != nil {
		return
	}
	defer r.Close()

	index, _ := r.Document()
	if listed, _ := index.Get("episodes"); len(listed.Items) > 0 {
		w.warn(jsonfile.Position{File: w.inside(IndexFile)},
			"the index lists episodes, but "+EpisodesDir+", which holds their texts, has none")
	}
}
