package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/file/textfile"
)

const (
	maxManifestBytes = 1 << 20
	maxFaults        = 50
)

// Faults is the error for a file that could be read, but is no valid manifest.
type Faults []textfile.Fault

func (faults Faults) Error() string {
	var lines []string
	for _, f := range faults {
		lines = append(lines, f.Error())
	}
	return strings.Join(lines, "\n")
}

// Read reads and checks the manifest at an absolute path.
func (r Repo) Read(path string) (*Manifest, error) {
	name := r.Name(path)
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".yaml" || ext == ".yml" {
		return nil, Faults{{File: name, Cause: "manifests are JSON: convert this one, as with `yq -o json`"}}
	}

	content, err := readRegular(path, maxManifestBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist: `agent-kernel manifest latest` names the newest manifest", name)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return r.Parse(name, content)
}

// Parse checks a manifest's content. Its error is of type Faults.
func (r Repo) Parse(name string, content []byte) (*Manifest, error) {
	m := &Manifest{Path: name, SHA256: hashOf(content)}
	d := &decoder{reader: jsonfile.NewReader(name, bytes.NewReader(content)), places: map[string]jsonfile.Position{}}
	whole, err := jsonfile.NewReader(name, bytes.NewReader(content)).Document()
	schema, _ := whole.Get("schema")
	var document any
	m.Schema = schema.Text

	switch m.Schema {
	case CheckpointSchema:
		document = &m.Checkpoint
	case HandoffSchema:
		document = &m.Handoff
	case RetrospectiveSchema:
		document = &m.Retrospective
	case ReceiptSchema:
		document = &m.Receipt
	default:
		document = new(struct {
			Schema string `json:"schema" oneof:"kernel.checkpoint/v1 kernel.handoff/v1 kernel.retrospective-result/v1 kernel.context-receipt/v1"`
		})
		d.lenient = true
	}

	if err == nil {
		err = d.value(reflect.ValueOf(document).Elem(), "", "")
	}
	if syntax, ok := errors.AsType[*jsonfile.Error](err); ok {
		return nil, Faults{{File: name, Line: syntax.At.Line, Column: syntax.At.Column, Cause: syntax.Err.Error()}}
	}
	if err != nil {
		return nil, Faults{{File: name, Cause: err.Error()}}
	}
	if len(d.faults) == 0 {
		checker{d, r}.manifest(m)
	}

	if len(d.faults) > 0 {
		slices.SortStableFunc(d.faults, func(a, b textfile.Fault) int { return a.Line - b.Line })
		return nil, d.faults
	}
	return m, nil
}

// decoder fills the types of schema.go. Unlike encoding/json it finds every fault, and knows where each value stands.
type decoder struct {
	reader *jsonfile.Reader
	places map[string]jsonfile.Position
	faults Faults
	// lenient lets unknown keys pass.
	lenient bool
}

// fault is placed at a field or, if that is absent, at the nearest one around it.
func (d *decoder) fault(field, format string, args ...any) {
	around := field
	for d.places[around].Line == 0 && around != "" {
		around = around[:max(strings.LastIndexAny(around, ".["), 0)]
	}
	if at := d.places[around]; len(d.faults) < maxFaults {
		d.faults = append(d.faults, textfile.Fault{
			File: at.File, Line: at.Line, Column: at.Column, Field: field, Cause: fmt.Sprintf(format, args...),
		})
	}
}

func (d *decoder) value(into reflect.Value, field string, tag reflect.StructTag) error {
	kind, err := d.reader.Peek()
	if err != nil {
		return err
	}

	d.places[field] = d.reader.Position()
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}

	switch wanted := kindFor(into.Kind()); {
	case kind != wanted:
		d.fault(field, "expected %s, found %s", wanted, kind)
		_, err := d.reader.Value()
		return err
	case kind == jsonfile.Object:
		return d.object(into, field)
	case kind == jsonfile.Array:
		into.Set(reflect.MakeSlice(into.Type(), 0, 0))
		return d.reader.Each(func(string) error {
			last := into.Len()
			into.Set(reflect.Append(into, reflect.Zero(into.Type().Elem())))
			return d.value(into.Index(last), item(field, last), "")
		})
	}

	scalar, err := d.reader.Value()
	if err == nil {
		d.scalar(into, scalar.Text, field, tag)
	}
	return err
}

func kindFor(kind reflect.Kind) jsonfile.Kind {
	switch kind {
	case reflect.Struct:
		return jsonfile.Object
	case reflect.Slice:
		return jsonfile.Array
	case reflect.Int:
		return jsonfile.Number
	case reflect.Bool:
		return jsonfile.Bool
	}
	return jsonfile.String
}

func item(list string, index int) string { return list + "[" + strconv.Itoa(index) + "]" }

func (d *decoder) scalar(into reflect.Value, text, field string, tag reflect.StructTag) {
	switch into.Kind() {
	case reflect.Bool:
		into.SetBool(text == "true")
	case reflect.Int:
		var least, most int64
		number, err := strconv.ParseInt(text, 10, 32)
		bounds, _ := fmt.Sscan(tag.Get("range"), &least, &most)
		into.SetInt(number)

		switch {
		case err != nil:
			d.fault(field, "expected a whole number of up to nine digits and no point, found %.30s", text)
		case bounds > 0 && number < least:
			d.fault(field, "must be %d or more, not %d", least, number)
		case bounds > 1 && number > most:
			d.fault(field, "must be %d or less, not %d", most, number)
		}
	default:
		into.SetString(text)
		if allowed := strings.Fields(tag.Get("oneof")); len(allowed) > 0 && !slices.Contains(allowed, text) {
			d.fault(field, "unknown value %.60q: use %s", text, strings.Join(allowed, ", "))
		}
	}
}

func (d *decoder) object(into reflect.Value, field string) error {
	members := slices.DeleteFunc(reflect.VisibleFields(into.Type()), func(f reflect.StructField) bool {
		return f.Anonymous
	})
	var keys []string
	for _, member := range members {
		key, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		keys = append(keys, key)
	}

	seen := make([]bool, len(keys))
	err := d.reader.Each(func(key string) error {
		inner := strings.TrimPrefix(fmt.Sprintf("%s.%.60s", field, key), ".")
		i := slices.Index(keys, key)
		if i >= 0 && !seen[i] {
			seen[i] = true
			return d.value(into.FieldByIndex(members[i].Index), inner, members[i].Tag)
		}

		if _, err := d.reader.Peek(); err != nil {
			return err
		}

		d.places[inner] = d.reader.Position()
		if i >= 0 {
			d.fault(inner, "this key is given twice: keep one")
		} else if !d.lenient {
			d.fault(inner, "unknown key: the keys here are %s", strings.Join(keys, ", "))
		}
		_, err := d.reader.Value()
		return err
	})

	for i, member := range members {
		if !seen[i] && !strings.Contains(member.Tag.Get("json"), ",omit") {
			d.fault(field, "the key %q is missing", keys[i])
		}
	}
	return err
}
