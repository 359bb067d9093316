package reader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent-kernel/db"
	"agent-kernel/ingest/foreign"
	"agent-kernel/internal/file/jsonfile"
	"agent-kernel/internal/jsonstore/recordjson"
	"agent-kernel/internal/text/markdown"
)

// row is a record from a database table or a JSON list. Tools add and rename
// columns, so one that is missing reads as empty.
type row struct {
	fields jsonfile.Value
	at     string
}

// value returns the first of the named fields that is not empty, however the name is cased.
func (r row) value(names ...string) jsonfile.Value {
	for _, name := range names {
		field, found := r.fields.Get(name)
		for i := 0; !found && i < len(r.fields.Items); i++ {
			found = sameName(r.fields.Items[i].Key, name)
			if found {
				field = r.fields.Items[i]
			}
		}

		if (field.Kind != jsonfile.Null && strings.TrimSpace(field.Text) != "") || len(field.Items) > 0 {
			return field
		}
	}
	return jsonfile.Value{}
}

// sameName compares names as created_at and createdAt. It allocates nothing, since it runs for every absent field.
func sameName(a, b string) bool {
	for {
		a = strings.TrimLeft(a, "_- ")
		b = strings.TrimLeft(b, "_- ")
		if a == "" || b == "" || a[0]|0x20 != b[0]|0x20 {
			return a == b
		}
		a = a[1:]
		b = b[1:]
	}
}

func (r row) text(names ...string) string {
	return strings.TrimSpace(prose(r.value(names...)))
}

// word is text for a value out of a fixed set.
func (r row) word(names ...string) string { return strings.ToLower(r.text(names...)) }

func (r row) object(name string) row { return row{structured(r.value(name)), r.at} }

// list reads an array, one that is stored as JSON text, or a text with commas.
func (r row) list(names ...string) (items []string) {
	v := structured(r.value(names...))
	if v.Kind.Scalar() {
		return markdown.SplitCommas(v.Text)
	}

	for _, item := range v.Items {
		if text := strings.TrimSpace(prose(item)); text != "" {
			items = append(items, text)
		}
	}
	return items
}

// time reads a date, and warns of one that cannot be used.
func (r row) time(to foreign.Sink, names ...string) db.Time {
	text := r.text(names...)
	t, ok := recordjson.ParseTime(text)
	if !ok && text != "" {
		to.Warn(r.at, "a date is unreadable or ambiguous, and was not used")
	}
	return t
}

// labelled lists the named fields, each after its name.
func (r row) labelled(names ...string) string {
	var fields jsonfile.Value
	for _, name := range names {
		fields.Items = append(fields.Items, structured(r.value(name)).Named(name))
	}
	fields.Kind = jsonfile.Object
	return prose(fields)
}

// structured parses a text that holds a JSON array or object. Any other value is returned as it is.
func structured(v jsonfile.Value) jsonfile.Value {
	if text := strings.TrimSpace(v.Text); strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		if parsed, err := jsonfile.Parse(text); err == nil {
			return parsed
		}
	}
	return v
}

// prose writes a value for people to read, without its empty members.
func prose(v jsonfile.Value) string {
	if v.Kind == jsonfile.Null {
		return ""
	}
	if v.Kind.Scalar() {
		return v.Text
	}

	var lines []string
	for _, item := range v.Items {
		text := strings.TrimSpace(prose(item))
		label := strings.ReplaceAll(item.Key, "_", " ")
		switch {
		case text == "":
		case v.Kind == jsonfile.Array:
			lines = append(lines, "- "+text)
		case item.Kind.Scalar():
			lines = append(lines, label+": "+text)
		default:
			lines = append(lines, label+":\n"+text)
		}
	}

	return strings.Join(lines, "\n")
}

// keyOf joins the parts of a key. Without its first part, a record has none.
func keyOf(table string, parts ...string) string {
	if parts[0] == "" {
		return ""
	}
	return table + "\n" + strings.Join(parts, "\n")
}

// timeKey spells a time for a key, so that a database and its export agree.
func timeKey(t db.Time) string { return fmt.Sprint(int64(t)) }

func paragraphs(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n\n")
}

// recorded is the place of a record that may name no project, and then counts for all.
func recorded(folder, name string) foreign.Place {
	return foreign.Place{Folder: folder, Name: name, Global: cmp.Or(folder, name) == ""}
}

// has reports whether a field is there, even if it is empty.
func (r row) has(name string) bool {
	return slices.ContainsFunc(r.fields.Items, func(field jsonfile.Value) bool { return sameName(field.Key, name) })
}
