package userfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"agent-kernel/internal/file/jsonfile"
)

// Path leads from a JSON file's top object to a value, by keys and by the indexes that At adds.
type Path []string

// Key returns the path of a member.
func (p Path) Key(key string) Path { return append(slices.Clip(p), key) }

// At returns the path of an element.
func (p Path) At(index int) Path { return p.Key(strconv.Itoa(index)) }

func (p Path) parent() Path   { return p[:len(p)-1] }
func (p Path) String() string { return "/" + strings.Join(p, "/") }

// JSON edits a file of JSON, in which comments and trailing commas may stand.
// Each edit splices the text, so every other byte stays.
type JSON struct {
	file *File
	root hujson.Value
}

// JSON parses the file. A missing or blank one counts as an empty object.
func (f *File) JSON() (*JSON, error) {
	j := &JSON{file: f}
	return j, j.parse()
}

func (j *JSON) parse() (err error) {
	if isBlank(j.file.text) {
		j.root = hujson.Value{Value: new(hujson.Object)}
		return nil
	}
	// The parser wants a line comment to end, even at the end of the file.
	text := []byte(j.file.text + "\n")
	err = jsonfile.CheckLimits(text)
	if _, isSyntax := errors.AsType[*jsonfile.SyntaxError](err); err != nil && !isSyntax {
		return j.file.refuse("cannot be read (%v)", err)
	}

	if err == nil {
		j.root, err = hujson.Parse(text)
	}
	if err != nil {
		return j.file.refuse("is not valid JSON (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if j.root.Value.Kind() != '{' {
		return j.file.refuse("does not hold a JSON object")
	}
	return nil
}

// item is a member or an element. start is the offset of a member's key.
type item struct {
	key   string
	start int
	value *hujson.Value
}

func itemsOf(container *hujson.Value) (items []item) {
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i, m := range c.Members {
			items = append(items, item{m.Name.Value.(hujson.Literal).String(), m.Name.StartOffset, &c.Members[i].Value})
		}
	case *hujson.Array:
		for i, e := range c.Elements {
			items = append(items, item{strconv.Itoa(i), e.StartOffset, &c.Elements[i]})
		}
	}
	return items
}

// indexOf finds the last item with a key, which is the one that agents read, or -1.
func indexOf(items []item, key string) int {
	for i, it := range slices.Backward(items) {
		if it.key == key {
			return i
		}
	}
	return -1
}

func (j *JSON) find(path Path) *hujson.Value {
	value := &j.root
	for _, key := range path {
		items := itemsOf(value)
		i := indexOf(items, key)
		if i < 0 {
			return nil
		}
		value = items[i].value
	}

	return value
}

// Keys lists an object's keys or an array's indexes, and nothing for any other value.
func (j *JSON) Keys(path Path) (keys []string) {
	if value := j.find(path); value != nil {
		for _, it := range itemsOf(value) {
			keys = append(keys, it.key)
		}
	}
	return keys
}

// Has reports whether there is a value at a path.
func (j *JSON) Has(path Path) bool { return j.find(path) != nil }

// Get decodes a value, and reports whether there is one that fits.
func (j *JSON) Get(path Path, into any) bool {
	value := j.find(path)
	if value == nil {
		return false
	}
	plain := value.Clone()
	plain.Minimize()
	return json.Unmarshal(plain.Pack(), into) == nil
}

// Equals reports whether a value means the same as want, however it is laid out.
func (j *JSON) Equals(path Path, want any) bool {
	var have, wanted any
	encoded, err := json.Marshal(want)
	return err == nil && json.Unmarshal(encoded, &wanted) == nil && j.Get(path, &have) &&
		reflect.DeepEqual(have, wanted)
}

// Set replaces a value, or adds a member with the objects that lead to it. An equal value is left as it is written.
func (j *JSON) Set(path Path, value any) error {
	old := j.find(path)
	switch {
	case old == nil && j.Has(path.parent()):
		return j.insert(path.parent(), '{', path[len(path)-1], value)
	case old == nil:
		return j.Set(path.parent(), map[string]any{path[len(path)-1]: value})
	case j.Equals(path, value):
		return nil
	}

	text := j.file.text
	encoded, err := j.encode(value, indentAt(text, old.StartOffset), j.isSpread(j.find(path.parent())))
	if err != nil {
		return err
	}
	return j.write(text[:old.StartOffset] + encoded + text[old.EndOffset:])
}

// Append adds an element to an array, which it makes if need be.
func (j *JSON) Append(path Path, value any) error {
	if !j.Has(path) {
		return j.Set(path, []any{value})
	}
	return j.insert(path, '[', "", value)
}

// Remove takes out a value, and then each container that this leaves empty, unless it was empty before.
func (j *JSON) Remove(path Path) error {
	if !j.Has(path) {
		return nil
	}

	parent := path.parent()
	if err := j.write(cut(j.file.text, j.find(parent), path[len(path)-1])); err != nil || len(j.Keys(parent)) > 0 {
		return err
	}

	container := j.find(parent)
	text := j.file.text
	closing := container.EndOffset - 1
	opened := strings.TrimRight(text[:closing], whiteSpace)

	if space, kept := j.file.ledger.kept(j.file.target, parent.String()); kept {
		if endsInLineComment(opened[container.StartOffset+1:]) && !strings.Contains(space, "\n") {
			return nil
		}
		return j.write(opened + space + text[closing:])
	}

	switch {
	case len(opened) > container.StartOffset+1: // the user's comment is in it
		return nil
	case len(parent) > 0:
		return j.Remove(parent)
	case isBlank(text[:container.StartOffset] + text[container.EndOffset:]):
		j.file.end()
	}
	return j.parse()
}

// Scaffold sets a top-level key that a file of this kind needs, such as its version, if the file has no keys yet.
func (j *JSON) Scaffold(key string, value any) error {
	switch keys := j.Keys(nil); {
	case len(keys) == 0:
		return j.Set(Path{key}, value)
	case slices.Equal(keys, []string{key}):
		j.file.ledger.keep(j.file.target, "key "+key, "")
	}
	return nil
}

// RemoveScaffold is the inverse of Scaffold. The key stays while the file has others.
func (j *JSON) RemoveScaffold(key string) error {
	if !slices.Equal(j.Keys(nil), []string{key}) {
		return nil
	}
	if _, kept := j.file.ledger.kept(j.file.target, "key "+key); kept {
		return nil
	}
	return j.Remove(Path{key})
}

func (j *JSON) write(text string) error {
	j.file.set(text, Update)
	return j.parse()
}

func (j *JSON) encode(value any, indent string, spread bool) (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if spread {
		encoder.SetIndent(indent, j.indentUnit())
	}
	if err := encoder.Encode(value); err != nil {
		return "", fmt.Errorf("encode a value for %s: %w", j.file.path, err)
	}

	return j.file.withLineEndings(strings.TrimSuffix(out.String(), "\n")), nil
}
