package jsonstore

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"agent-kernel/db"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/jsonstore/recordjson"
)

const maxEnvelopeMembers = 64

// fileReader finds the records of one file, whatever lists and wrappers hold them.
type fileReader struct {
	*walker
	r    *jsonfile.Reader
	form form
	// records and lists count what was found; inLines says that the last top-level value was a record.
	records, lists int
	inLines        bool
}

func (f *fileReader) read(like recordjson.Item) error {
	start := f.r.Position()
	broken := false
	for values := 0; ; values++ {
		more, err := f.r.More()
		if err != nil {
			return err
		}

		// The npm tool writes an empty file for a session without observations.
		if !more && values == 0 && f.form != lines {
			return f.r.Empty()
		}
		if !more {
			break
		}

		if err := f.top(like); err != nil {
			err = f.survive(like.Kind, err)
			if err != nil || f.Strict || !f.inLines || !f.r.SkipToNextLine() {
				return err
			}
			broken = true
		}
	}

	if f.records == 0 && !broken && (f.form == single || (f.lists == 0 && f.form != lines)) {
		return &jsonfile.Error{At: start, Err: errors.New("the file holds no records")}
	}
	return nil
}

func (f *fileReader) top(like recordjson.Item) error {
	oneOfMany := f.inLines || f.form == lines || f.r.NextLineOpensObject()
	kind, err := f.r.Peek()
	f.inLines = true
	if err != nil {
		return err
	}
	if like.Kind == db.KindConfig || kind.Scalar() {
		return f.record(like)
	}

	if kind == jsonfile.Array {
		f.inLines = false
		return f.list(like)
	}

	// In JSON Lines an object is a record, so that one without its id and text is not taken for an empty wrapper.
	if oneOfMany {
		return f.record(like)
	}

	shape, config := f.look()
	switch {
	case like.Kind == "" && config != "":
		return f.record(recordjson.Item{Kind: db.KindConfig, Place: config})
	case shape == isEmpty && like.Kind != "" && f.form != single:
		f.lists++
	case shape != isWrapper:
		return f.record(like)
	}
	f.inLines = false
	return f.wrapper(like, "")
}

type shape uint8

const (
	isEmpty shape = iota
	isPlain       // neither a record's fields nor anything that could hold records
	isWrapper
	isRecord
)

// look tells from its keys what the next object is, and which config if it is one.
func (f *fileReader) look() (s shape, config string) {
	f.r.PeekMembers(func(key string, kind jsonfile.Kind) bool {
		s = max(s, isPlain)
		switch recordjson.FoldKey(key) {
		case "id", "text", "content", "errorsignature", "rootcause", "sourcehash", "agentid", "projectid", "sessionid":
			if kind.Scalar() {
				s = isRecord
			}
		case "denycommands", "secretpatterns", "forbiddencontentpatterns", "denywritepaths":
			config = db.ConfigPolicies
		case "memorywritepolicy", "synctargets", "episodicmemory":
			config = db.ConfigSettings
		case "sources":
			config = db.ConfigEpisodeSources
		}

		if !kind.Scalar() {
			s = max(s, isWrapper)
		}
		return s != isRecord
	})
	if s == isRecord {
		config = ""
	}

	return s, config
}

func (f *fileReader) list(like recordjson.Item) error {
	f.lists++
	return f.r.Each(func(string) error { return f.record(like) })
}

// wrapper reads an object that holds records or lists of them. section is the key
// that it stands under, if that means something in a bundle.
func (f *fileReader) wrapper(like recordjson.Item, section string) error {
	envelope := jsonfile.Value{Kind: jsonfile.Object}
	outermost := f.r.Depth() == 0
	err := f.r.Each(func(key string) error {
		kind, err := f.r.Peek()
		if err != nil {
			return err
		}
		if !kind.Scalar() {
			return f.member(like, section, key, kind)
		}

		at := f.r.Position()
		v, err := f.r.Value()
		if len(envelope.Items) < maxEnvelopeMembers {
			envelope.Items = append(envelope.Items, v.Named(key))
		}
		if err == nil && outermost && like.Kind == "" {
			err = checkVersion(envelope, at)
		}
		return err
	})
	if (outermost && like.Kind == "") || (len(envelope.Items) > 0 &&
		(like.Kind == db.KindAgent || like.Kind == db.KindProject)) {
		f.Envelopes[like.Kind] = envelope
	}

	return err
}

func checkVersion(envelope jsonfile.Value, at jsonfile.Position) error {
	format, _ := envelope.Get("format")
	if version, ok := envelope.Get("schemaVersion"); ok && format.Text == BundleFormat {
		if n, _ := strconv.ParseFloat(version.Text, 64); n != BundleVersion {
			return stopped{fmt.Errorf("%s: the bundle has schemaVersion %.20q, and this program reads %d", at,
				version.Text, BundleVersion)}
		}
	}
	return nil
}

// member reads a list or object that a wrapper holds.
func (f *fileReader) member(like recordjson.Item, section, key string, kind jsonfile.Kind) error {
	name := recordjson.FoldKey(key)
	if kind == jsonfile.Object && like.Kind == "" && section == "" {
		if id := bundledConfig(name); id != "" {
			return f.record(recordjson.Item{Kind: db.KindConfig, Place: id})
		}
	}

	if kind == jsonfile.Object {
		switch shape, _ := f.look(); shape {
		case isRecord:
			like.Name = key
			return f.record(like)
		case isPlain:
			f.warn(f.r.Position(), "an object that is no record was passed over")
			_, err := f.r.Value()
			return err
		}
	}

	switch {
	case section == "observations":
		like.Place = key
	case section != "" && name == "skills" && kind == jsonfile.Array:
		like = recordjson.Item{Kind: db.KindSkill}
	case section != "" && kind == jsonfile.Array:
		like = recordjson.Item{Kind: db.KindMemory, Place: key}
	case like.Kind == "" && sectionKind(name) != "":
		like = recordjson.Item{Kind: sectionKind(name)}
	case kind == jsonfile.Array && like.Kind == "" && name == "exclusions":
		_, err := f.r.Value()
		return err
	}

	if kind == jsonfile.Array {
		return f.list(like)
	}
	if f.folder || (name != "memories" && name != "superseded" && name != "observations") {
		return f.wrapper(like, "")
	}

	f.lists++
	f.buckets = f.buckets || name == "memories"
	return f.wrapper(like, name)
}

func bundledConfig(key string) string {
	switch key {
	case "policies":
		return db.ConfigPolicies
	case "commitlinks":
		return ConfigCommitLinks
	}
	return ""
}

func sectionKind(key string) db.Kind {
	switch key {
	case "failures", "lessons":
		return db.KindLesson
	case "episodes", "sessions", "observations", "agents", "projects", "skills", "proposals":
		return db.Kind(strings.TrimSuffix(key, "s"))
	}
	return ""
}

func (f *fileReader) record(item recordjson.Item) error {
	if _, err := f.r.Peek(); err != nil {
		return err
	}

	at := f.r.Position()
	start := f.r.Offset()
	v, err := f.r.Value()
	if err != nil {
		return err
	}

	f.records++
	if f.r.Repaired() {
		f.warn(at, "half of a surrogate pair, left where a text was cut, became U+FFFD")
	}
	if f.Progress != nil {
		f.Progress(int(min(f.done+start, f.total)>>10), int(f.total>>10)+1)
	}
	if item.Kind == db.KindConfig && !f.folder && v.Kind == jsonfile.Object && saysNothing(v) {
		return nil // a bundle has these even when the store had no such file
	}

	item.Value = v
	if item.Kind == "" {
		item.Kind = recordjson.Detect(v)
	}
	return f.emit(Entry{Item: item, At: at, Bytes: int(f.r.Offset() - start), Flat: f.form == flat})
}

func saysNothing(config jsonfile.Value) bool {
	commits, _ := config.Get("commits")
	return len(commits.Items) == 0 && len(config.Without("version", "commits").Items) == 0
}
